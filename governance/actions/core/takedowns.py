"""Leaves the slow part of a large withdrawal, erasure or late mark to a job.

The request does all that readers go by, in a few statements. What is left is to write a
withdrawal's versions, to log each item, or to delete erased messages. A job does that a portion at
a time, so the company's other writes go in between, and a kill loses only one portion's work.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import F

from governance import jobs
from governance.access.actor import Actor
from governance.lib import locks
from governance.models import JobKind, Portion, Takedown, TakedownKind

# With more items than this, it is large. Deleting a row is much quicker than making a version.
MOST_AT_ONCE = {
    TakedownKind.WITHDRAWAL: 200,
    TakedownKind.LATE_MARK: 100,
    TakedownKind.ERASURE: 2000,
}
# Notes and messages go in bulk, and the rest one by one.
IN_BULK, ONE_BY_ONE = 500, 20

# Ids by type, in the order that they are to be finished.
Items = Mapping[str, Collection[UUID]]
# Finishes some items of one type. It is given the takedown's actor and `about_id`.
Finisher = Callable[[Actor, UUID | None, str, Collection[UUID]], None]


def is_large(kind: TakedownKind, count: int) -> bool:
    return count > MOST_AT_ONCE[kind]


def finish_or_queue(
    actor: Actor, kind: TakedownKind, about_id: UUID | None, items: Items, finish: Finisher
) -> None:
    if is_large(kind, sum(map(len, items.values()))):
        queue(actor, kind, about_id, items)
        return
    for item_type, ids in _portions(items):
        finish(actor, about_id, item_type, ids)


def queue(actor: Actor, kind: TakedownKind, about_id: UUID | None, items: Items) -> Takedown:
    total = sum(map(len, items.values()))
    takedown = Takedown(
        company=actor.company, kind=kind, about_id=about_id, total=total, **actor.as_author
    )
    takedown.job = jobs.enqueue(JobKind.TAKEDOWN, actor.company.id, target_id=takedown.id)
    takedown.save(force_insert=True)
    Portion.objects.bulk_create(
        Portion(company=actor.company, takedown=takedown, item_type=item_type, item_ids=ids)
        for item_type, ids in _portions(items)
    )
    return takedown


@transaction.atomic
def advance(takedown: Takedown, finish: Finisher, **only: str) -> bool:
    """Finish the next portion in the name of whoever began it, and say whether there was one."""
    locks.whole_company(takedown.company_id)
    if (portion := takedown.portions.filter(**only).order_by("id").first()) is None:
        return False
    actor = Actor.for_author_of(takedown)
    finish(actor, takedown.about_id, portion.item_type, portion.item_ids)
    Takedown.objects.filter(id=takedown.id).update(done=F("done") + len(portion.item_ids))
    portion.delete()
    return True


def finish_now(company_id: UUID, kind: TakedownKind, finish: Finisher, **only: str) -> None:
    """Do the jobs' work for them, before a change that builds on the versions that they write."""
    unfinished = Takedown.objects.filter(company=company_id, kind=kind, done__lt=F("total"))
    for takedown in unfinished.order_by("created_at"):
        while advance(takedown, finish, **only):
            pass


def _portions(items: Items) -> Iterator[tuple[str, list[UUID]]]:
    for item_type, some in items.items():
        ids, size = list(some), IN_BULK if item_type in ("note", "message") else ONE_BY_ONE
        yield from ((item_type, ids[start : start + size]) for start in range(0, len(ids), size))
