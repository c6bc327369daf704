"""Gathers open overlaps into the groups that Tidy up lists, the most served first.

In a group, any two notes either say the same or disagree, if only through their repeats. So
keeping one never costs a note that has nothing to do with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from governance.admin.review.times_served import count_for
from memory.models import Overlap
from memory.overlaps import groups
from memory.overlaps.verdicts import Verdict

MOST_LOADED = 2000
# There is a key for each of this many.
MOST_MEMBERS = 9

# A note's id and "", or a profile's and the fingerprint of its rule.
End = tuple[UUID, str]


class Edge(NamedTuple):
    id: UUID
    first: End
    second: End
    verdict: str
    judge: str
    agent_id: UUID | None
    subject: str


class Group(NamedTuple):
    edges: list[Edge]

    @property
    def id(self) -> UUID:
        return self.edges[0].id

    @property
    def overlap_ids(self) -> set[UUID]:
        return {edge.id for edge in self.edges}

    @property
    def ends(self) -> set[End]:
        return {end for edge in self.edges for end in (edge.first, edge.second)}

    @property
    def is_conflict(self) -> bool:
        return any(edge.verdict == Verdict.CONFLICT for edge in self.edges)


def of(overlaps: QuerySet[Overlap], served: Mapping[str, int]) -> list[Group]:
    """Group the most served of these overlaps. `served` counts reads by each item's id."""
    both = count_for("memory_overlap.note_id", served) + count_for(
        "memory_overlap.other_id", served
    )
    ranked = overlaps.order_by(both.desc(), "created_at", "id")
    # Groups stay within one agent and one customer, even where a company note joins two.
    by_readers = defaultdict(list)
    rows: Any = ranked.values_list(
        "id", "note", "other", "profile", "rule", "verdict", "judge", "agent", "subject"
    )
    for id_, note, other, profile, rule, *rest in rows[:MOST_LOADED]:
        edge = Edge(id_, (note, ""), (other or profile, rule), *rest)
        by_readers[edge.agent_id, edge.subject].append(edge)

    def place(group: Group) -> tuple[int, bool]:
        return -sum(served.get(str(id_), 0) for id_, _ in group.ends), not group.is_conflict

    return sorted((one for edges in by_readers.values() for one in _groups(edges)), key=place)


def _groups(edges: Sequence[Edge]) -> Iterator[Group]:
    same = ((edge.first, edge.second) for edge in edges if edge.verdict == Verdict.SAME)
    repeats = {end: frozenset(ends) for ends in groups.joined(same, MOST_MEMBERS) for end in ends}
    # The edges within each set of repeats, and those between two sets.
    between: dict[frozenset[frozenset[End]], list[Edge]] = defaultdict(list)
    linked: dict[frozenset[End], list[frozenset[End]]] = defaultdict(list)
    for edge in edges:
        one, other = (repeats.get(end, frozenset([end])) for end in (edge.first, edge.second))
        between[frozenset((one, other))].append(edge)
        linked[one].append(other)
        linked[other].append(one)
    listed: set[frozenset[frozenset[End]]] = set()
    for seed in sorted(between, key=len, reverse=True):
        if seed in listed:
            continue
        sets = set(seed)
        for further in linked[min(seed, key=min)]:
            fits = sum(map(len, {*sets, further})) <= MOST_MEMBERS
            if fits and all(frozenset((further, one)) in between for one in sets):
                sets.add(further)
        pairs = {*map(frozenset, combinations(sets, 2)), *(frozenset([one]) for one in sets)}
        listed |= pairs
        others = sorted(edge for pair in pairs - {seed} for edge in between.get(pair, ()))
        yield Group([*between[seed], *others])
