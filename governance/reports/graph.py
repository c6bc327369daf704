"""Memory as a graph, for people. Each view is a bounded piece of it, however large it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.items import searching
from governance.errors import Forbidden, NotFound
from governance.models import Proposal, ProposalStatus
from memory import sql
from memory.models import Link, LinkKind, Paragraph, Status
from memory.scope import Scope
from memory.search.filters import Filters
from memory.text.chunking import headline
from memory.trust import is_marked

# What the first view is made of, and how many of each.
FIRST = {"note": 14, "episode": 6, "source": 3, "proposal": 3}
NEIGHBOURS = 25
MOST_IN_A_LINEAGE = 150
# Edges that follow from a row's own columns.
IN_PROJECT, PROPOSED_FROM, WOULD_CHANGE = "in_project", "proposed_from", "would_change"
_COMES_FROM = (LinkKind.DERIVED_FROM, LinkKind.TRIGGERED_BY, LinkKind.SUPERSEDES)

Ref = tuple[str, UUID]


@dataclass(frozen=True)
class Node:
    id: UUID
    type: str
    label: str
    item: Any = field(compare=False)

    @property
    def trust(self) -> str | None:
        return getattr(self.item, "trust", None)

    @property
    def marked(self) -> bool:
        return is_marked(self.trust or "")

    @property
    def in_memory(self) -> bool:
        """False for what was deleted, superseded, withdrawn or rolled back."""
        gone = getattr(self.item, "withdrawn", False) or getattr(self.item, "rolled_back", False)
        return bool(getattr(self.item, "served", True)) and not gone


@dataclass(frozen=True)
class Edge:
    from_id: UUID
    to_id: UUID
    kind: str


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    # There is more to fetch: how many to skip for it, or only True where it was cut short.
    more: int = 0


@dataclass(frozen=True)
class Narrowing:
    types: Sequence[str] = tuple(FIRST)
    trusts: Sequence[str] = ()
    agent_id: UUID | None = None
    project_id: UUID | None = None


def first_view(actor: Actor, only: Narrowing, query: str = "") -> Graph:
    """The newest items, or those that match, with what they came from."""
    _require_person(actor)
    refs = _matching(actor, only, query) if query.strip() else _newest(actor, only)
    if "note" in only.types and not (query.strip() or only.trusts):
        # What was learned from an episode may be far older than the newest notes.
        drawn = _links([id_ for type_, id_ in refs if type_ == "episode"], "to_id", 3)
        notes = lookups.notes(actor).filter(id__in=[link.from_id for link in drawn])
        ids = notes.filter(status=Status.ACTIVE).values_list("id", flat=True)
        refs += [("note", id_) for id_ in ids.order_by("-created_at")[: FIRST["episode"]]]
    links = _links([id_ for _, id_ in refs], "from_id", 6)
    wanted = [(link.to_type, link.to_id) for link in links if link.to_type in only.types]
    return _graph(actor, [*refs, *wanted[:NEIGHBOURS]])


def around(actor: Actor, item_id: UUID, skip: int = 0) -> Graph:
    """An item and a page of its neighbours."""
    centre = _centre(actor, item_id)
    if centre.type == "project":
        near = _newest(actor, Narrowing(project_id=item_id), times=skip // NEIGHBOURS + 1)
        return _graph(actor, near, centre, more=skip + NEIGHBOURS if len(near) > skip else 0)
    ends = _linked(item_id, skip + NEIGHBOURS + 1)
    waiting = _waiting(actor)
    for column in {"source": ["source"], "note": ["target"]}.get(centre.type, []):
        ids = (
            waiting.filter(**{column: item_id}).order_by("created_at").values_list("id", flat=True)
        )
        ends += [("proposal", id_) for id_ in ids[: skip + NEIGHBOURS + 1]]
    ends += _of_proposal(centre)
    more = skip + NEIGHBOURS if len(ends) > skip + NEIGHBOURS else 0
    return _graph(actor, ends[skip : skip + NEIGHBOURS], centre, more=more)


def lineage(actor: Actor, item_id: UUID) -> Graph:
    """Return all that an item came from, nearest first, and what came straight from it."""
    centre = _centre(actor, item_id)
    found: dict[UUID, str] = {}
    newest = _of_proposal(centre) or [(centre.type, item_id)]
    while newest and len(found) <= MOST_IN_A_LINEAGE:
        found |= {id_: type_ for type_, id_ in newest}
        links = _links([id_ for _, id_ in newest], "from_id", MOST_IN_A_LINEAGE)
        newest = [
            (x.to_type, x.to_id) for x in links if x.kind in _COMES_FROM and x.to_id not in found
        ]
    children = [x for x in _links([item_id], "to_id", NEIGHBOURS + 1) if x.kind in _COMES_FROM]
    refs = [(type_, id_) for id_, type_ in found.items()]
    cut = len(refs) > MOST_IN_A_LINEAGE or len(children) > NEIGHBOURS
    refs = refs[:MOST_IN_A_LINEAGE] + [(x.from_type, x.from_id) for x in children[:NEIGHBOURS]]
    return _graph(actor, refs, centre, more=cut)


def _require_person(actor: Actor) -> None:
    actor.require(Can.READ)
    if actor.agent:
        raise Forbidden("The graph spans agents, so it is for people.")


def _rows(actor: Actor) -> dict[str, QuerySet[Any]]:
    return {
        "note": lookups.notes(actor),
        "episode": lookups.episodes(actor),
        "source": lookups.sources(actor),
        "proposal": _waiting(actor),
        "project": lookups.projects(actor),
        "action": lookups.actions(actor),
        "reflection": lookups.reflections(actor),
        "session": lookups.sessions(actor),
        "task": lookups.tasks(actor),
        "document": lookups.documents(actor).defer("text"),
        "paragraph": Paragraph.objects.filter(company=actor.company),
        "profile": lookups.profiles(actor),
    }


def _waiting(actor: Actor) -> QuerySet[Proposal]:
    return lookups.proposals(actor).filter(status=ProposalStatus.PENDING)


def _centre(actor: Actor, item_id: UUID) -> Node:
    _require_person(actor)
    for type_, rows in _rows(actor).items():
        for item in rows.filter(id=item_id):
            return _node(actor, type_, item)
    raise NotFound("item")


def _newest(actor: Actor, only: Narrowing, times: int = 1) -> list[Ref]:
    every: dict[str, QuerySet[Any]] = {
        "episode": lookups.episodes(actor).filter(withdrawn=False),
        "source": lookups.sources(actor).filter(status=Status.ACTIVE),
        "proposal": _waiting(actor),
    }
    scale = times * sum(FIRST.values()) / (sum(FIRST.get(name, 0) for name in only.types) or 1)
    refs: list[Ref] = []
    for name in (name for name in FIRST if name in only.types):
        most = round(FIRST[name] * scale)
        if name == "note":
            refs += [(name, id_) for id_ in _newest_notes(actor, only, most)]
            continue
        given = {"agent": only.agent_id, "project": only.project_id}
        rows = every[name].filter(**{column: value for column, value in given.items() if value})
        if only.trusts and name != "source":
            rows = rows.filter(trust__in=only.trusts)
        elif only.trusts and "outside" not in only.trusts:
            continue
        ids = rows.order_by("-created_at", "-id").values_list("id", flat=True)[:most]
        refs += [(name, id_) for id_ in ids]
    return refs


def _newest_notes(actor: Actor, only: Narrowing, most: int) -> list[UUID]:
    """The index is by owner, so each owner's newest are fetched and then merged."""
    rest = f"""AND company_id = %(company)s AND status = 'active'
               AND (%(project)s::uuid IS NULL OR project_id = %(project)s)
               AND (%(trusts)s::text[] = '{{}}' OR trust = ANY(%(trusts)s::text[]))
               ORDER BY company_id, agent_id, created_at DESC, id DESC LIMIT {most}"""
    found = sql.rows(
        f"""SELECT id FROM (
                SELECT n.* FROM memory_agent a, LATERAL (
                    SELECT id, created_at FROM memory_note WHERE agent_id = a.id {rest}) n
                WHERE a.company_id = %(company)s AND a.id = coalesce(%(agent)s, a.id)
                UNION ALL
                (SELECT id, created_at FROM memory_note
                 WHERE agent_id IS NULL AND %(agent)s::uuid IS NULL {rest})
            ) newest ORDER BY created_at DESC, id DESC LIMIT {most}""",
        {
            "company": actor.company.id,
            "agent": only.agent_id,
            "project": only.project_id,
            "trusts": list(only.trusts),
        },
    )
    return [id_ for (id_,) in found]


def _matching(actor: Actor, only: Narrowing, query: str) -> list[Ref]:
    refs: list[Ref] = []
    place: dict[str, Any] = {"agent_id": only.agent_id, "project_id": only.project_id}
    if types := [name for name in ("note", "episode", "source") if name in only.types]:
        found = searching.search(
            actor=actor,
            scope=Scope(actor.company.id),
            query=query,
            filters=Filters(types=types, trusts=only.trusts, **place),
            limit=FIRST["note"],
            related_only=True,
        )
        refs += [(result.hit.type, result.item.id) for result in found.results]
    if "proposal" in only.types:
        rows = _waiting(actor).filter(text__icontains=query.strip())
        rows = rows.filter(**{name: value for name, value in place.items() if value})
        rows = rows.filter(trust__in=only.trusts) if only.trusts else rows
        refs += [
            ("proposal", id_) for id_ in rows.values_list("id", flat=True)[: FIRST["proposal"]]
        ]
    return refs


def _links(ids: Collection[UUID], end: str, most_each: int) -> list[Link]:
    return list(
        Link.objects.raw(
            f"""SELECT link.* FROM unnest(%s::uuid[]) wanted, LATERAL (
                    SELECT * FROM memory_link WHERE {end} = wanted LIMIT {most_each}) link""",
            [sql.array_literal(ids)],
        )
    )


def _linked(item_id: UUID, most: int) -> list[Ref]:
    outward = Link.objects.filter(from_id=item_id).values_list("to_type", "to_id")
    inward = Link.objects.filter(to_id=item_id).values_list("from_type", "from_id")
    return [ref for ends in (outward, inward) for ref in ends.order_by("created_at", "id")[:most]]


def _of_proposal(node: Node) -> list[Ref]:
    if node.type != "proposal":
        return []
    named = [("source", node.item.source_id), ("note", node.item.target_id)]
    return [(type_, id_) for type_, id_ in named if id_]


def _graph(actor: Actor, refs: Iterable[Ref], centre: Node | None = None, more: int = 0) -> Graph:
    order, by_type = dict.fromkeys(refs), defaultdict(list)
    for type_, id_ in order:
        by_type[type_].append(id_)
    found = {
        item.id: _node(actor, type_, item)
        for type_, rows in _rows(actor).items()
        for item in rows.filter(id__in=by_type[type_])
    }
    nodes = {centre.id: centre} if centre else {}
    nodes |= {id_: found[id_] for _, id_ in order if id_ in found}
    links = Link.objects.filter(from_id__in=nodes, to_id__in=nodes).order_by("created_at", "id")
    edges = [Edge(*row) for row in links.values_list("from_id", "to_id", "kind")]
    for node in list(nodes.values()):
        if node.type in FIRST and (project := node.item.project):
            nodes.setdefault(project.id, _node(actor, "project", project))
            edges.append(Edge(node.id, project.id, IN_PROJECT))
        for type_, id_ in _of_proposal(node):
            if id_ in nodes:
                edges.append(
                    Edge(node.id, id_, PROPOSED_FROM if type_ == "source" else WOULD_CHANGE)
                )
    return Graph(list(nodes.values()), edges, more)


def _node(actor: Actor, type_: str, item: Any) -> Node:
    if type_ in ("session", "reflection"):
        day = item.created_at.astimezone(ZoneInfo(actor.company.time_zone))
        label = f"{type_.capitalize()} of {day:%Y-%m-%d}"
    elif type_ == "profile":
        label = f"Profile of {item.project or 'the company'}"
    else:
        names = {"project": "name", "source": "title", "document": "path", "episode": "title"}
        label = headline(getattr(item, names.get(type_, "text"))[:500])
    return Node(item.id, type_, label, item)
