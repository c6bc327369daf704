"""A piece of the graph, shaped for the script that draws it and for the plain lists beside it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from governance.reports import graph
from governance.reports.graph import Edge, Graph, Node
from memory.models import LinkKind
from memory.text.hidden import hidden_positions

# Each type's icon, which is a name in Unfold's icon font.
ICONS = {
    "project": "folder",
    "note": "sticky_note_2",
    "episode": "monitoring",
    "source": "article",
    "proposal": "inbox",
    "action": "bolt",
    "reflection": "psychology",
    "session": "forum",
    "task": "task_alt",
    "document": "description",
    "paragraph": "notes",
    "profile": "storefront",
}
# How each kind of link reads from its start, and from its end.
WORDS: dict[str, tuple[str, str]] = {
    LinkKind.DERIVED_FROM: ("Came from", "Led to"),
    LinkKind.TRIGGERED_BY: ("Written by", "Wrote"),
    LinkKind.SUPERSEDES: ("Replaces", "Replaced by"),
    LinkKind.SUPPORTS: ("Supports", "Supported by"),
    LinkKind.CONTRADICTS: ("Contradicts", "Contradicted by"),
    graph.PROPOSED_FROM: ("Proposed from", "Led to"),
    graph.WOULD_CHANGE: ("Would change", "Would be changed by"),
    graph.IN_PROJECT: ("In project", "Holds"),
}
_ANCESTRY = (LinkKind.DERIVED_FROM, LinkKind.TRIGGERED_BY, LinkKind.SUPERSEDES, graph.PROPOSED_FROM)
# Deeper steps are indented no further, or they would leave the panel.
_DEEPEST = 4


@dataclass(frozen=True)
class DrawnStep:
    node: Node
    words: str
    kind: str
    depth: int = 0


def merged(*pieces: Graph) -> Graph:
    nodes = {node.id: node for piece in pieces for node in piece.nodes}
    edges = dict.fromkeys(edge for piece in pieces for edge in piece.edges)
    return Graph(list(nodes.values()), list(edges))


def for_script(piece: Graph) -> dict[str, Any]:
    nodes = [
        {
            "id": node.id,
            "type": node.type,
            "icon": ICONS[node.type],
            "words": _revealed(node.label),
            # Nobody has approved a proposal yet, so only a mark on it means anything.
            "trust": node.trust if node.marked or node.type != "proposal" else None,
            "gone": not node.in_memory,
        }
        for node in piece.nodes
    ]
    edges = [{"from": edge.from_id, "to": edge.to_id, "kind": edge.kind} for edge in piece.edges]
    return {"nodes": nodes, "edges": edges}


def ancestry(piece: Graph, centre: UUID) -> list[DrawnStep]:
    """Return what the item came from, as a tree laid out flat with each item once."""
    nodes = {node.id: node for node in piece.nodes}
    parents: dict[UUID, list[Edge]] = defaultdict(list)
    for edge in piece.edges:
        if edge.kind in _ANCESTRY:
            parents[edge.from_id].append(edge)
    steps: list[DrawnStep] = []
    seen = {centre}

    def climb(child: UUID, depth: int) -> None:
        fresh = {edge.to_id: edge for edge in parents[child] if edge.to_id not in seen}
        seen.update(fresh)
        for parent, edge in fresh.items():
            steps.append(
                DrawnStep(nodes[parent], WORDS[edge.kind][0], edge.kind, min(depth, _DEEPEST))
            )
            climb(parent, depth + 1)

    climb(centre, 0)
    return steps


def other_links(piece: Graph, centre: UUID) -> list[DrawnStep]:
    nodes = {node.id: node for node in piece.nodes}
    outward = [
        DrawnStep(nodes[edge.to_id], WORDS[edge.kind][0], edge.kind)
        for edge in piece.edges
        if edge.from_id == centre and edge.kind not in _ANCESTRY
    ]
    inward = [
        DrawnStep(nodes[edge.from_id], WORDS[edge.kind][1], edge.kind)
        for edge in piece.edges
        if edge.to_id == centre
    ]
    return inward + outward


def _revealed(text: str) -> str:
    hidden = set(hidden_positions(text))
    return "".join(f"[U+{ord(one):04X}]" if at in hidden else one for at, one in enumerate(text))
