"""The records that an actor may oversee, as `lookups` gives other rows."""

from uuid import UUID

from django.db.models import F, Q, QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.errors import Forbidden
from governance.models import (
    AuditEvent,
    Batch,
    ProposalType,
    Takedown,
    TakedownKind,
)
from memory.models import (
    Origin,
    Receipt,
)

_AUDIT_FILTERS = {
    "action": "action",
    "actor": "actor_id",
    "actor_type": "actor_type",
    "channel": "channel",
    "key": "key_prefix",
    "since": "created_at__gte",
    "until": "created_at__lte",
}


def receipts(actor: Actor) -> QuerySet[Receipt]:
    actor.require(Can.OVERSEE)
    return Receipt.objects.filter(company=actor.company).select_related("agent")


def audit_events(actor: Actor, /, **filters: object) -> QuerySet[AuditEvent]:
    """Return the events that match. A `target` takes in the proposals approved into it."""
    actor.require(Can.OVERSEE)
    wanted = {path: filters[name] for name, path in _AUDIT_FILTERS.items() if filters.get(name)}
    rows = AuditEvent.objects.filter(company=actor.company, **wanted)
    if target := filters.get("target"):
        proposal_ids = _approvals(actor, target).values_list("target_id", flat=True)
        return rows.filter(target_id__in=[target, *proposal_ids])
    return rows


def approvals(actor: Actor, item_id: UUID) -> QuerySet[AuditEvent]:
    """Return the events that approved a proposal into this item. They outlive the proposals."""
    actor.require(Can.READ)
    if actor.agent:
        raise Forbidden("Only people read who approved an item.")
    return _approvals(actor, item_id)


def _approvals(actor: Actor, item_id: object) -> QuerySet[AuditEvent]:
    into = [Q(details__contains={name: str(item_id)}) for name in ("note", "document", "task")]
    rows = AuditEvent.objects.filter(company=actor.company, action="proposal.approved")
    return rows.filter(Q(*into, _connector=Q.OR))


def has_approved_a_lesson(actor: Actor) -> bool:
    """Say whether anyone in the company ever has, from a draft or by "Save as lesson"."""
    approved = AuditEvent.objects.filter(
        company=actor.company, action="proposal.approved", details__type=ProposalType.LESSON
    )
    return approved.exists() or lookups.notes(actor).filter(origin=Origin.FEEDBACK).exists()


def batches(actor: Actor) -> QuerySet[Batch]:
    actor.require(Can.WITHDRAW, Can.OVERSEE)
    return Batch.objects.filter(company=actor.company)


def takedowns(actor: Actor) -> QuerySet[Takedown]:
    """Return those that the actor began or oversees. A late mark shows on what anyone may read."""
    actor.require(Can.READ)
    rows = Takedown.objects.filter(company=actor.company)
    if actor.can(Can.OVERSEE):
        return rows
    return rows.filter(Q(kind=TakedownKind.LATE_MARK) | Q(author_id=actor.id))


def unfinished_takedowns(actor: Actor, **match: object) -> QuerySet[Takedown]:
    return takedowns(actor).filter(done__lt=F("total"), **match).order_by("created_at")
