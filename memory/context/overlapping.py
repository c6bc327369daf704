"""Keeps unsettled overlaps from misleading an agent: one of each repeat, both sides of a conflict.

Nothing stored changes here. No item has a say in how a more trusted one is served.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from memory import sql
from memory.context import notes
from memory.context.items import Assignment, Item, Pool, Section, Slot
from memory.overlaps import groups
from memory.overlaps.verdicts import Verdict
from memory.scope import Scope
from memory.text.chunking import opening
from memory.text.cleaning import fingerprint
from memory.trust import Standing, rank

# An item brings along at most this many of those that it outranks.
MOST_BROUGHT = 2

_UNSETTLED = """
SELECT note_id::text, coalesce(other_id, profile_id)::text, rule, verdict FROM (
    SELECT * FROM memory_overlap WHERE NOT kept AND verdict <> 'neither' AND (
        note_id = ANY(%s::uuid[]) OR other_id = ANY(%s::uuid[]) OR profile_id = ANY(%s::uuid[]))
    OFFSET 0) o
WHERE {in_scope} AND NOT EXISTS (
    SELECT FROM memory_note WHERE id IN (note_id, other_id) AND status <> 'active' OFFSET 0)"""

Edge = tuple[Item, Item]


def arranged(scope: Scope, assignment: Assignment, pool: Pool) -> Pool:
    """Return the pool with one item for each group of repeats, and its conflicts marked."""
    edges = _edges(scope, assignment, chain(*pool.lists))
    if not edges:
        return pool
    in_place_of = _stand_ins(edges, always={item.slot for item in pool.always})
    outranked_by: dict[Slot, Item] = {}
    lower: dict[Slot, Item] = {}
    for edge in edges[Verdict.CONFLICT]:
        high, low = sorted((in_place_of.get(one.slot, one) for one in edge), key=_precedence)
        if high.slot != low.slot and rank(low.trust) >= _weakest(edge):
            lower[low.slot] = low
            outranked_by[low.slot] = min(high, outranked_by.get(low.slot, high), key=_precedence)
    outranks = defaultdict(list)
    for item in sorted(lower.values(), key=_precedence):
        outranks[outranked_by[item.slot].slot].append(item)
    return replace(
        pool.with_each_list(lambda items: [in_place_of.get(item.slot, item) for item in items]),
        disputed={slot: _disputed(item, outranked_by[slot]) for slot, item in lower.items()},
        outranked_by=outranked_by,
        outranks={slot: items[:MOST_BROUGHT] for slot, items in outranks.items()},
        repeats={id_: item for (id_, _), item in in_place_of.items()},
    )


def _edges(scope: Scope, assignment: Assignment, items: Iterable[Item]) -> dict[str, list[Edge]]:
    """Return the unsettled pairs that take in any of these items, by verdict."""
    known: dict[tuple[str, str], Item] = {}
    for item in items:
        if item.type == "note" and not item.part:
            known[item.id, ""] = item
        elif item.type == "profile" and item.place == Section.HARD_STOP:
            known[item.id, fingerprint(item.text)] = item
    if not known:
        return {}
    in_scope, params = scope.where("o")
    note_ids = sql.array_literal(id_ for id_, rule in known if not rule)
    profile_ids = sql.array_literal({id_ for id_, rule in known if rule})
    found = sql.prepared(
        _UNSETTLED.format(in_scope=in_scope), [note_ids, note_ids, profile_ids, *params]
    )
    pairs = [((note, ""), (other, rule), verdict) for note, other, rule, verdict in found]
    lacking = {id_ for *ends, _ in pairs for id_, rule in ends if (id_, rule) not in known}
    known |= {(id_, ""): item for id_, item in notes.items(lacking, assignment).items()}
    edges = defaultdict(list)
    for first, second, verdict in pairs:
        if first in known and second in known:
            edges[verdict].append((known[first], known[second]))
    return edges


def _stand_ins(edges: Mapping[str, list[Edge]], always: set[Slot]) -> dict[Slot, Item]:
    """Return what is served in the place of each repeat, going by notes trusted no less than it.

    A machine's verdict never takes out what every context holds. And where a group's members
    disagree, one of its verdicts is wrong, so all of them stay.
    """
    items = {item.slot: item for edge in edges[Verdict.SAME] for item in edge}
    conflicts = [(one.slot, other.slot) for one, other in edges[Verdict.CONFLICT]]
    found: dict[Slot, Item] = {}
    for level in {*map(_weakest, edges[Verdict.SAME])}:
        same = (edge for edge in edges[Verdict.SAME] if _weakest(edge) <= level)
        for group in groups.joined((one.slot, other.slot) for one, other in same):
            if any(one in group and other in group for one, other in conflicts):
                continue
            best = min(
                (items[slot] for slot in group),
                key=lambda item: (rank(item.trust), item.slot not in always, _precedence(item)),
            )
            rest = (items[slot] for slot in group - always - {best.slot})
            found |= {i.slot: best for i in rest if i.type == "note" and rank(i.trust) == level}
    return found


def _weakest(edge: Edge) -> int:
    return max(rank(item.trust) for item in edge)


def _precedence(item: Item) -> tuple[int, bool, float, Slot]:
    """Sort by trust, and then newest first. A hard stop leads, so that no doubt is cast on it."""
    return rank(item.trust), item.section != Section.HARD_STOP, -item.since, item.slot


def _disputed(item: Item, by: Item) -> Item:
    if by.section == Section.HARD_STOP:
        who = "a hard stop"
    elif by.trust == item.trust:
        who = "a newer instruction" if by.standing == Standing.INSTRUCTION else "a newer note"
    else:
        who = "an instruction" if by.standing == Standing.INSTRUCTION else "a more trusted note"
    remark = f'{who} disagrees: "{opening(by.text)}…"'
    return item._replace(label=", ".join(filter(None, [item.label, remark])))
