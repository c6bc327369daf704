"""Who approved, decided or checked an item, and when.

It reads the item's history and the audit log, so the answer outlives the proposal.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Q

from governance.access import oversight_lookups
from governance.access.actor import Actor
from governance.models import AuditEvent
from memory.models import Action, ActionStatus, Change, Episode
from memory.versions import Kept, Version, all_versions

_APPROVED, _CHECKED = "Approved", "Checked"


@dataclass(frozen=True)
class SignOff:
    verb: str
    name: str
    at: datetime
    # The version that it wrote. None if memory held the approved words already.
    version: int | None
    checked: bool

    @property
    def said(self) -> str:
        ticked = ", who ticked “I checked this”" if self.checked else ""
        return f"{self.verb} by {self.name}{ticked}"


def of(actor: Actor, item: Kept) -> list[SignOff]:
    """Return an item's sign-offs, oldest first. An episode's begin with its action's."""
    found = {one.version: one for one in _in_history(type(item), item.id)}
    approved = _approvals(
        item, list(oversight_lookups.approvals(actor, item.id).order_by("created_at"))
    )
    for one in approved:
        if one.version:
            found[one.version] = one
    every = [*found.values(), *(one for one in approved if not one.version)]
    if isinstance(item, Episode):
        decided = [replace(one, version=None) for one in _in_history(Action, item.action_id)]
        # Applying the action made the first version, so a tick there is the same tick.
        every = [*decided, *(one for one in every if one.version != 1)]
    return sorted(every, key=lambda one: (one.at, one.version or 0))


def caption(version: Version, sign_offs: list[SignOff]) -> str:
    """Say who made a version and how, calling an approval or a decision by its name."""
    for one in sign_offs:
        if one.version == version.version and one.verb != _CHECKED:
            return one.said
    how, name = version.get_change_display(), version.changed_by_name
    return SignOff(how, name, version.updated_at, version.version, version.checked).said


def _in_history(model: type[Kept], item_id: object) -> list[SignOff]:
    signed = Q(checked=True) | Q(change=Change.DECIDED)
    columns = ["version", "change", "checked", "changed_by_name", "updated_at"]
    if model is Action:
        # An import brings in an action that is already decided.
        signed |= Q(version=1, decided_at__isnull=False)
        columns += ["status", "decided_by_name", "decided_at"]
    versions = all_versions(model).filter(signed, id=item_id).order_by("version")
    return [_of_version(row) for row in versions.values_list(*columns, named=True)]


def _of_version(row: Version) -> SignOff:
    if getattr(row, "decided_at", None) and row.change in (Change.DECIDED, Change.CREATED):
        verb = ActionStatus(row.status).label
        return SignOff(verb, row.decided_by_name, row.decided_at, row.version, row.checked)
    return SignOff(_CHECKED, row.changed_by_name, row.updated_at, row.version, checked=False)


def _approvals(item: Kept, events: list[AuditEvent]) -> list[SignOff]:
    """Return a sign-off for each event, which are oldest first.

    One that names no version gets the latest free one that its actor had signed as an approval.
    """
    free = []
    if any("version" not in event.details for event in events):
        signed = all_versions(type(item)).filter(id=item.id, change_reason__startswith=_APPROVED)
        columns = ("version", "changed_by_id", "updated_at")
        free = list(signed.order_by("version").values_list(*columns, named=True))
    found = []
    for event in events:
        version, at = event.details.get("version"), event.created_at
        theirs = [
            row for row in free if row.changed_by_id == event.actor_id and row.updated_at <= at
        ]
        if theirs and "version" not in event.details:
            version = theirs[-1].version
        free = [row for row in free if row.version != version]
        checked = bool(event.details.get("checked"))
        found.append(SignOff(_APPROVED, event.actor_name, at, version, checked))
    return found
