"""Plans actions and episodes. They say what happened, so a file adds them and changes none."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.actions.core import item_writes
from governance.actions.importing import steps
from governance.actions.importing.records import time_of
from governance.actions.importing.steps import Incoming, PlannedWrite
from governance.actions.outcomes import recommending
from governance.errors import Invalid
from governance.import_entries import EntryType
from governance.models import LineOutcome
from governance.rules import guardrails
from memory.models import Action, ActionStatus, Episode, Origin
from memory.store import bulk

# The name is only the file's word.
_AS_IMPORTED = " (as imported)"


def action(incoming: Incoming) -> PlannedWrite:
    if known := incoming.known_among(Action.objects.filter(agent=_agent(incoming))):
        return _left_alone(incoming, known, ("title", "description", "status"))

    def build(said: Mapping[str, Any]) -> Action:
        made = Action(**said, origin=Origin.IMPORT)
        if made.status != ActionStatus.PENDING:
            made.decided_at = _when(incoming, said["decided_at"])
            name = made.decided_by_name.removesuffix(_AS_IMPORTED) or "Someone"
            made.decided_by_name = name + _AS_IMPORTED
        return made

    *past, new = steps.versions(incoming, build)
    if new.waiting:
        if recommending.waiting_twin(new):
            return PlannedWrite(LineOutcome.UNCHANGED, "One with this title is waiting already.")
        guardrails.require_untouched(new.scope, new.text)
        recommending.require_room(new)

    def write() -> Action:
        bulk.add([new], past)
        return new

    return PlannedWrite(LineOutcome.NEW, write=write)


def episode(incoming: Incoming) -> PlannedWrite:
    theirs = Episode.objects.filter(agent=_agent(incoming))
    said = ("outcome", "metrics_before", "metrics_after")
    if known := incoming.known_among(theirs):
        return _left_alone(incoming, known, said)
    lines = incoming.run.lines.exclude(outcome__in=[LineOutcome.FAILED, LineOutcome.SKIPPED])
    line = lines.filter(
        type=EntryType.ACTION, foreign_id=incoming.entry.fields["action_id"]
    ).first()
    if line and line.item_id and (known := theirs.filter(action=line.item_id).first()):
        return _left_alone(incoming, known, said)
    if line is None or line.outcome != LineOutcome.NEW:
        return PlannedWrite(
            LineOutcome.SKIPPED, "It is of an action that this import doesn't bring in."
        )
    action_id, place = line.item_id, incoming.scope.as_owner
    # In a preview, the action is still only its line.
    if line.entry:
        named = [line.entry[name] for name in ("agent", "project", "subject")]
        is_beside = named == [incoming.entry.agent, incoming.entry.project, incoming.entry.subject]
        fits = is_beside and line.entry["fields"]["status"] == ActionStatus.APPLIED
    else:
        applied = Action.objects.filter(**place, status=ActionStatus.APPLIED)
        fits = action_id is not None and applied.filter(id=action_id).exists()
    if not fits:
        raise Invalid("Its action must be applied, and have the same agent, project and subject.")

    def build(fields: Mapping[str, Any]) -> Episode:
        made = Episode(**{**fields, "action_id": action_id}, origin=Origin.IMPORT)
        is_measured = made.outcome or made.metrics_after
        made.measured_at = _when(incoming, fields["measured_at"]) if is_measured else None
        return made

    def write() -> Episode:
        *past, new = steps.versions(incoming, build)
        bulk.add([new], past)
        item_writes.link_to_parents(incoming.actor, new, [new.action_id])
        return new

    return PlannedWrite(LineOutcome.NEW, write=write)


def _agent(incoming: Incoming) -> UUID:
    if incoming.scope.agent_id is None:
        raise Invalid(
            f"An {incoming.entry.type} belongs to an agent. Import it again, and choose one."
        )
    return incoming.scope.agent_id


def _left_alone(
    incoming: Incoming, item: Action | Episode, compared: tuple[str, ...]
) -> PlannedWrite:
    if item.withdrawn:
        return steps.gone(item, "withdrawn")
    differs = steps.differences(item, {name: incoming.entry.fields[name] for name in compared})
    return steps.unchanged(
        item, "It differs here, and a file doesn't change it." if differs else ""
    )


def _when(incoming: Incoming, written: str | None) -> datetime:
    now = timezone.now()
    return min(time_of(written or incoming.entry.created_at) or now, now)
