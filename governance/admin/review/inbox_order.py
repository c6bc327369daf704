"""The inbox's order: its proposals, and then its actions, the most pressing first."""

from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from governance.access import lookups, review_lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.admin.overlaps import in_inbox
from governance.admin.review import proposal_details, rule_list
from governance.models import Proposal
from governance.models.proposal import INBOX_ORDER
from governance.rules.overlaps.waiting import overlaps_of
from memory.models import Action, ActionStatus, Priority
from memory.models.action import PRESSING, URGENT_AFTER

LISTED = 30
TO_APPLY_LISTED = 10
# Counting stops here, so that a long queue doesn't slow the page.
MOST_COUNTED = 1000
_ORDER = ("rank", "created_at", "id")


def queue(actor: Actor) -> QuerySet[Action]:
    return _ranked(review_lookups.actions_to_decide(actor))


def stale(actor: Actor, most: int = LISTED) -> dict[str, Any]:
    """What "Still waiting on you" shows."""
    found = list(_ranked(review_lookups.stale_actions(actor))[: most + 1])
    return {"stale": found[:most], "more_stale": len(found) > most}


def to_apply(actor: Actor) -> dict[str, Any]:
    """Return the approved actions that this person has yet to mark applied."""
    rows = lookups.actions(actor).filter(status=ActionStatus.APPROVED, withdrawn=False)
    if not actor.can(Can.DECIDE_ANY_LESSON):
        rows = rows.filter(agent__manager=actor.id)
    found = list(rows.order_by("created_at", "id")[: TO_APPLY_LISTED + 1])
    return {"to_apply": found[:TO_APPLY_LISTED], "more_to_apply": len(found) > TO_APPLY_LISTED}


def left(actor: Actor) -> str:
    """Return how many items wait."""
    queues = (proposal_details.queue(actor), review_lookups.actions_to_decide(actor))
    count = sum(rows.order_by().values("id")[:MOST_COUNTED].count() for rows in queues)
    return f"{MOST_COUNTED - 1}+" if count >= MOST_COUNTED else str(count)


def neighbour(
    actor: Actor, item: Proposal | Action, *, backwards: bool = False
) -> Proposal | Action | None:
    """The next item of either kind that waits, going round at the end."""
    own: QuerySet[Any]
    other: QuerySet[Any]
    if isinstance(item, Proposal):
        own, other = proposal_details.queue(actor), queue(actor)
        place = {name: getattr(item, name) for name in INBOX_ORDER}
    else:
        own, other = queue(actor), proposal_details.queue(actor)
        place = dict(_ranked(Action.objects.filter(id=item.id)).values(*_ORDER).get())
    own = own.exclude(id=item.id)
    if backwards:
        own, other = own.reverse(), other.reverse()
    beyond = Q()
    equal: dict[str, object] = {}
    for name, value in place.items():
        beyond |= Q(**equal, **{f"{name}__{'lt' if backwards else 'gt'}": value})
        equal[name] = value
    found: Proposal | Action | None = own.filter(beyond).first() or other.first() or own.first()
    return found


def _ranked(rows: QuerySet[Action]) -> QuerySet[Action]:
    urgent = When(priority__in=PRESSING, created_at__lte=timezone.now() - URGENT_AFTER, then=0)
    by_priority = (When(priority=one, then=at) for at, one in enumerate(Priority.values[::-1], 1))
    return rows.annotate(rank=Case(urgent, *by_priority)).order_by(*_ORDER)


def around(actor: Actor, item: Proposal | Action) -> dict[str, Any]:
    """Return what the inbox shows beside its open item."""
    proposals = proposal_details.queue(actor).annotate(source_remark=F("source__remark"))
    waiting = list(proposals[: LISTED + 1])
    actions = list(queue(actor)[: LISTED + 1])
    overlaps = overlaps_of(waiting[:LISTED])
    return {
        "nav": "index",
        "following": neighbour(actor, item),
        "previous": neighbour(actor, item, backwards=True),
        "waiting": waiting[:LISTED],
        "conflicting": [id_ for id_, found in overlaps.items() if found and found[0].is_conflict],
        "overlapping": [id_ for id_, found in overlaps.items() if found],
        "more_waiting": len(waiting) > LISTED,
        "actions": actions[:LISTED],
        "more_actions": len(actions) > LISTED,
        "left": left(actor),
        **to_apply(actor),
        **stale(actor, 3),
        **rule_list.for_inbox(actor),
        **in_inbox.reminders(actor),
    }
