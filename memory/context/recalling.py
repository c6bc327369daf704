"""What an agent reads on a later turn: what is new to its session, and what no longer holds."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from memory.context import (
    building,
    conversations,
    loading,
    matching,
    notes,
    notices,
    outcomes,
    overlapping,
    past,
    rendering,
    selection,
    working,
)
from memory.context.holdings import Holdings
from memory.context.items import Assignment, Changed, Item, Pool, Size, budget
from memory.models import Link, LinkKind, Note
from memory.models.message import PAUSE
from memory.scope import Scope
from memory.search.query import Hit, Query

# Only the best few are weighed, or each turn on one topic would bring ever poorer matches.
MATCHES = 10
_TYPES = ("note", "document", "episode")


def recall(
    scope: Scope, assignment: Assignment, limit: Size, receipts: Collection[UUID] | None
) -> building.Context:
    """Build a turn's context for the assignment's session. `receipts` are as for `Holdings`."""
    assert assignment.session_id is not None
    work = Query(assignment.work, now=assignment.now)
    held = Holdings.of(assignment.session_id, receipts)
    stale, lacking = held.news(scope)
    told, grown = notices.of(stale, held.versions)
    held.forget([notice.id for notice in told])
    changed = {notice.id for notice in told if notice.change == Changed.CHANGED}
    always, renewed = _as_they_are_now(scope, assignment, changed, lacking, grown)
    matches = _matches(scope, assignment, work, held)
    retracted = {notice.id for notice in told}
    new = [
        item
        for item in matches
        if not (item.outdated and item.id in retracted)
        and (not held.has(item) or (item.id in grown and _adds_to(grown[item.id], item)))
    ]
    room = limit.less(Size.of(rendering.changes(told)))
    news = [*renewed, *new]
    pool = _without_overlaps(scope, assignment, Pool(always, [], [news], pressing=news), held)
    chosen = selection.select(pool, room)
    left_out = {item.slot for item in chain(*pool.lists)} - {item.slot for item in chosen}
    return building.rendered(chosen, limit, left_out=len(left_out), notices=told)


def _without_overlaps(scope: Scope, assignment: Assignment, pool: Pool, held: Holdings) -> Pool:
    """Arrange the pool's overlaps, and leave out whatever of that the session has already.

    One that a new item outranks comes again, as only its label says that it is disputed.
    """
    offered = {item.slot for item in chain(*pool.lists)}

    def is_new(item: Item) -> bool:
        return item.slot in offered or not held.has(item)

    def new(items: list[Item]) -> list[Item]:
        return [*filter(is_new, items)]

    pool = overlapping.arranged(scope, assignment, pool).with_each_list(new)
    rivals = {slot: item for slot, item in pool.outranked_by.items() if is_new(item)}
    disputed = {s: item for s, item in pool.disputed.items() if s in offered or s in rivals}
    return replace(pool, outranked_by=rivals, disputed=disputed)


def _matches(scope: Scope, assignment: Assignment, work: Query, held: Holdings) -> list[Item]:
    """Return the matches, best first, then a subject's last words in the thread.

    Matches that it surely has aren't loaded.
    """
    types = (*_TYPES, "message") if assignment.with_messages else _TYPES
    wanted = replace(conversations.filters(scope, assignment), types=types)
    best = matching.close(work, work.run(scope, wanted, MATCHES, related_only=True, unburying=True))

    def may_be_new(hit: Hit) -> bool:
        return hit.type == "document" or not held.versions.get(str(hit.item_id))

    hits = [hit for hit in best if may_be_new(hit)]
    said = conversations.Offered([], [], [])
    if assignment.with_messages:
        said = conversations.recalled(scope, assignment, matching.passage_ids(hits, "message"))
    current = notes.items(matching.ids(hits, "note"), assignment)
    dated = [hit for hit in best if hit.parts["time"]]
    dated += [hit for hit in hits if str(hit.item_id) not in current]
    items = [
        *_not_written_by(assignment, current.values()),
        *chain(*past.of_passages(assignment, matching.passage_ids(dated, "note"))),
        *working.passages(matching.passage_ids(hits, "document")),
        *outcomes.episodes(scope, [hit.item_id for hit in hits if hit.type == "episode"]),
        *said.matching,
    ]
    places = {str(hit.item_id): place for place, hit in enumerate(best)}
    return [*sorted(items, key=lambda item: places[item.id]), *said.latest]


def _not_written_by(assignment: Assignment, found: Collection[Item]) -> list[Item]:
    """Leave out what the session has just saved. It never saw what a pass saved in its name."""
    own = {item.id for item in found if item.session_id == str(assignment.session_id)}
    if own:
        unseen = Q(message_id__isnull=False) | Q(updated_at__lte=timezone.now() - PAUSE)
        ids = Note.objects.filter(unseen, id__among=own).values_list("id", flat=True)
        own -= {*map(str, ids)}
    return [item for item in found if item.id not in own]


def _as_they_are_now(
    scope: Scope,
    assignment: Assignment,
    changed: set[str],
    lacking: set[str],
    grown: Mapping[str, str],
) -> tuple[list[Item], list[Item]]:
    """Return what is new among the items that every context holds, and the other changed ones."""
    if not (changed or lacking or grown):
        return [], []
    wanted = changed | lacking | _successors(scope, changed)
    pool = loading.load(scope, replace(assignment, work="", with_messages=False), budget()).pool

    def is_news(item: Item) -> bool:
        return item.id in wanted and not item.outdated

    always = [
        item
        for item in pool.always
        if is_news(item) or (item.id in grown and _adds_to(grown[item.id], item))
    ]
    others = chain(notes.items(wanted, assignment).values(), pool.subject, *pool.in_turn)
    return always, [item for item in others if is_news(item)]


def _successors(scope: Scope, ids: set[str]) -> set[str]:
    """Return the scope's notes that have taken these ones' places, to any depth."""
    if not ids:
        return set()
    links = Link.objects.filter(kind=LinkKind.SUPERSEDES, to_id__among=ids, from_type="note")
    readable = scope.narrow(Note.objects.filter(id__in=links.values("from_id")))
    found = {str(id_) for id_ in readable.values_list("id", flat=True)}
    return found | _successors(scope, found - ids)


def _adds_to(text: str, passage: Item) -> bool:
    return not set(passage.text.splitlines()) <= {"", *text.splitlines()}
