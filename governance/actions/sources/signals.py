"""Word that a project has moved, which calls for its sources to be audited."""

from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes, notifications
from governance.errors import Conflict, Invalid
from governance.lib import locks, validation
from governance.models import Signal, SignalKind
from memory.models import Source, Status
from memory.scope import Scope
from memory.text.redaction import redact

SENT_KINDS = (SignalKind.ANOMALY.value, SignalKind.FORECAST_BREACH.value)


@transaction.atomic
def send(*, actor: Actor, scope: Scope, kind: str, description: str | None) -> tuple[Signal, bool]:
    """The signal, and whether it is new. A monitor that repeats itself makes one."""
    actor.require(Can.SEND_SOURCES)
    if kind not in SENT_KINDS:
        raise Invalid(f"The kind must be one of: {', '.join(SENT_KINDS)}.", field="kind")
    if not scope.project_id:
        raise Invalid("Name the project that the signal is about.", field="project")
    said = {
        "company": actor.company,
        "project_id": scope.project_id,
        "subject": scope.subject,
        "kind": kind,
        "description": redact(validation.text(description, "description", validation.NOTE_LENGTH)),
    }
    item_writes.begin(actor, None)
    theirs = Signal.objects.filter(company=actor.company, author_id=actor.id, settled_at=None)
    signal = theirs.filter(**said).first()
    if signal is None and theirs.count() >= (limit := settings.MINUTEBOOK_WAITING_PROPOSALS):
        raise Conflict(f"{limit:,} of your signals are open, which is the limit.", code="too_many")
    flagged = Source.objects.filter(company=actor.company, project=scope.project_id)
    flagged.filter(status=Status.ACTIVE).update(review_due_at=timezone.now())
    return (signal, False) if signal else (_raise(actor, Signal(**said)), True)


def drifted(actor: Actor, source: Source) -> None:
    if source.project_id and not source.signals.filter(settled_at=None).exists():
        about = {"company": actor.company, "project_id": source.project_id, "source": source}
        _raise(actor, Signal(**about, kind=SignalKind.KNOWLEDGE_DRIFT))


@transaction.atomic
def dismiss(*, actor: Actor, signal_id: UUID) -> Signal:
    """Take a signal off Needs attention. Its sources stay due until they are audited."""
    actor.require(Can.EDIT_COMPANY_MEMORY)
    locks.memory_of(actor.company.id, None)
    rows = Signal.objects.filter(company=actor.company).select_related("project")
    signal = lookups.one(rows, "signal", id=signal_id)
    if not signal.settled_at:
        settle(actor, signal)
    return signal


def settle(actor: Actor, signal: Signal) -> None:
    signal.settled_at, signal.settled_by_name = timezone.now(), actor.name
    signal.save(update_fields=["settled_at", "settled_by_name"])
    notifications.settle(signal.id)
    audit.record(actor, "signal.settled", signal)


def _raise(actor: Actor, signal: Signal) -> Signal:
    vars(signal).update(actor.as_author)
    signal.save(force_insert=True)
    audit.record(actor, "signal.raised", signal, kind=signal.kind, project=signal.project_id)
    notifications.signal_raised(signal)
    return signal
