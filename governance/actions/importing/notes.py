"""Plans a batch's notes, with a few queries for them all."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.conf import settings

from governance.actions.core import note_writes
from governance.actions.importing import steps
from governance.actions.importing.records import time_of
from governance.actions.importing.steps import Incoming, NewNotes, PlannedWrite
from governance.errors import Conflict, Invalid
from governance.models import ImportLine, LineOutcome
from memory import item_types, sql
from memory.models import Change, Kind, Note, Origin, Status
from memory.models.note import DEFAULT_IMPORTANCE
from memory.scope import Scope
from memory.text.cleaning import fingerprint

IMPORTED_CONFIDENCE = 0.5

# Each by its own index. Told the company too, the planner may read all of its notes every batch.
_CANDIDATES = """
SELECT found.* FROM (
    SELECT n.* FROM unnest(%s::uuid[]) wanted, LATERAL (
        SELECT * FROM memory_note WHERE id = wanted OFFSET 0) n
    UNION ALL
    SELECT n.* FROM unnest(%s::text[]) wanted, LATERAL (
        SELECT * FROM memory_note WHERE fingerprint = wanted AND status = 'active' OFFSET 0) n
    UNION ALL
    SELECT n.* FROM unnest(%s::text[]) wanted, LATERAL (
        SELECT * FROM memory_note WHERE key = wanted AND key <> '' AND status = 'active' OFFSET 0) n
OFFSET 0) found WHERE company_id = %s
"""


class Planner:
    def __init__(
        self, company_id: UUID, batch: Sequence[Incoming], foreseen: int, *, writes: bool
    ) -> None:
        """`foreseen` counts the company notes that a preview has planned and not stored."""
        self.new, self._writes = NewNotes(), writes
        self.for_company = 0
        self._by_id: dict[UUID, Note] = {}
        self._active: dict[tuple[Scope, str, str], Note] = {}
        ids = sql.array_literal(one.known_id for one in batch if one.known_id)
        said = [one.entry.fields for one in batch]
        prints = list({fingerprint(fields["text"]) for fields in said})
        keys = list({fields["key"] for fields in said if fields.get("key")})
        for note in Note.objects.raw(_CANDIDATES, [ids, prints, keys, company_id]) if batch else ():
            self._know(self._by_id.setdefault(note.id, note))
        self._room = settings.MINUTEBOOK_COMPANY_NOTES - foreseen
        if any(one.scope.agent_id is None for one in batch):
            self._room -= Note.objects.served().filter(company=company_id, agent=None).count()

    def plan(self, incoming: Incoming) -> PlannedWrite:
        fields = _as_stored(incoming.entry.fields)
        known = self._by_id.get(incoming.known_id) if incoming.known_id else None
        if incoming.entry.id and known and known.agent_id == incoming.scope.agent_id:
            return self._edit(incoming, known, fields)
        rival = self._active.get(_place(incoming.scope, fields))
        if known and not incoming.entry.id and _outlived(known, fields):
            if rival is None and known.status != Status.ACTIVE:
                return steps.gone(known, known.status)
            if rival is None or rival == known:
                return steps.unchanged(known, "It has been changed here since it was imported.")
        if fields.get("status", Status.ACTIVE) != Status.ACTIVE or rival is None:
            return self._add(incoming)
        if rival.expired and rival.expires_at != fields.get("expires_at"):
            return self._add(incoming, expired=rival)
        fields.pop("status", None)
        if rival.fingerprint == fingerprint(fields["text"]):
            del fields["text"]
        changes = steps.differences(rival, fields) if fields.get("key") else {}
        if changes and rival._state.adding:
            raise Conflict("An earlier record has the same key.")
        return self._change(incoming, rival, changes)

    def _know(self, note: Note) -> None:
        if note.status == Status.ACTIVE:
            self._active.update(dict.fromkeys(_places(note), note))

    def _replace(self, was: Note, now: Note) -> None:
        """The batch's later records meet the note as this one left it."""
        for place in _places(was):
            if self._active.get(place) == was:
                del self._active[place]
        self._by_id[now.id] = now
        self._know(now)

    def _edit(self, incoming: Incoming, note: Note, fields: dict[str, Any]) -> PlannedWrite:
        """A file's `status` takes nothing out of memory."""
        fields.pop("status", None)
        if note.status != Status.ACTIVE:
            return steps.gone(note, note.status)
        if note.subject != incoming.scope.subject:
            raise Invalid("A note stays with its subject. Remove its id to add a copy.")
        if (fields.get("kind", note.kind) == Kind.EPISODIC) != (note.kind == Kind.EPISODIC):
            raise Invalid("Only a checkpoint makes a session summary, and it stays one.")
        wanted = fields | {"project_id": incoming.scope.project_id}
        return self._change(incoming, note, steps.edits(incoming, note, wanted))

    def _change(self, incoming: Incoming, note: Note, changes: dict[str, Any]) -> PlannedWrite:
        if not changes:
            return steps.unchanged(note)
        names = ", ".join(sorted(name.removesuffix("_id") for name in changes))
        remark = f"Its words and trust stay, and these change: {names}."
        if changes.keys() & {*item_types.NOTE.worded, "kind"}:
            verdict = incoming.verdict(changes).no_higher_than(note.trust, note.trust_reason)
            changes |= verdict.as_fields(incoming.actor, checked=False)
            remark = steps.loses_trust(note)

        def write() -> Note:
            # A copy of its own, as a refusal would leave this one half changed.
            fresh = Note.objects.get(id=note.id)
            actor, reason = incoming.actor, steps.REASON
            note_writes.change(actor, fresh, Change.EDITED, reason=reason, **changes)
            self._replace(note, fresh)
            return fresh

        if not self._writes:
            foreseen = copy.copy(note)
            vars(foreseen).update(changes, fingerprint=fingerprint(changes.get("text", note.text)))
            self._replace(note, foreseen)

        return PlannedWrite(LineOutcome.CHANGED, remark, note.id, write)

    def _add(self, incoming: Incoming, expired: Note | None = None) -> PlannedWrite:
        for_company = incoming.scope.agent_id is None

        def build(said: Mapping[str, Any]) -> Note:
            fields = {"kind": Kind.FACT, "confidence": IMPORTED_CONFIDENCE, **_as_stored(said)}
            fields.setdefault("importance", DEFAULT_IMPORTANCE[fields["kind"]])
            # An agent may go on correcting what it remembered elsewhere.
            origin = {"origin": Origin.IMPORT, "origin_id": incoming.run.id}
            return Note(**fields, **origin, person_approved=for_company)

        *past, note = steps.versions(incoming, build)
        if for_company and note.served:
            if self.for_company >= self._room:
                raise Conflict(
                    f"Company memory is full: it holds at most "
                    f"{settings.MINUTEBOOK_COMPANY_NOTES:,} active notes. Import this for an agent."
                )
            self.for_company += 1
        self._know(note)

        def write() -> Note:
            if expired:
                note_writes.rival(note, any_key=True)
            self.new.notes.append(note)
            self.new.past += past
            return note

        return PlannedWrite(LineOutcome.NEW, write=write)


def _outlived(note: Note, fields: Mapping[str, Any]) -> bool:
    """The record brings the same words again, and since then the note has gone or been changed."""
    words = fingerprint(fields["text"])
    if note.change == Change.EXPIRED:
        return False
    if note.fingerprint == words:
        return note.status != Status.ACTIVE
    if not fields.get("key"):
        return True
    lines = ImportLine.objects.filter(item_id=note.id, version__isnull=False, run__withdrawn=False)
    last = lines.order_by("-version").values("version")[:1]
    return note.history.filter(version__in=last, fingerprint=words).exists()


def _as_stored(fields: Mapping[str, Any]) -> dict[str, Any]:
    expiry = {"expires_at": time_of(fields["expires_at"])} if "expires_at" in fields else {}
    return {**fields, **expiry}


def _places(note: Note) -> list[tuple[Scope, str, str]]:
    return [(note.scope, note.fingerprint, note.kind), (note.scope, note.key, "")]


def _place(scope: Scope, fields: Mapping[str, Any]) -> tuple[Scope, str, str]:
    if fields.get("key"):
        return scope, fields["key"], ""
    return scope, fingerprint(fields["text"]), fields.get("kind", Kind.FACT)
