"""The steps that every write to a note shares, whichever action it starts from."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from governance import audit, jobs, locks, validation
from governance.access.actor import Actor
from governance.errors import Conflict, Invalid
from governance.models import JobKind
from memory import sql
from memory.models import Change, ItemType, Kind, Link, LinkKind, Note, Session, Status
from memory.models.note import DEFAULT_IMPORTANCE
from memory.search import embedders
from memory.store import notes as store
from memory.text.cleaning import fingerprint
from memory.trust import Trust

WORDED_FIELDS = ("text", "key", "summary", "tags", "entities", "metadata")
INFERRED_CONFIDENCE = 0.4

_CLEANERS: dict[str, Any] = {
    "text": lambda value: validation.words(value, "text", validation.NOTE_LENGTH, required=True),
    "kind": lambda value: validation.choice(value, "kind", Kind),
    "key": lambda value: validation.words(value, "key", validation.NAME_LENGTH),
    "summary": lambda value: validation.words(value, "summary", validation.REASON_LENGTH),
    "tags": lambda value: validation.labels(value, "tags"),
    "entities": lambda value: validation.labels(value, "entities"),
    "metadata": validation.metadata,
    "importance": lambda value: validation.share(value, "importance"),
    "confidence": lambda value: validation.share(value, "confidence"),
    "expires_at": lambda value: value,
}


def cleaned(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The note fields that a caller may set. Trust, origin and status are not among them."""
    for name in fields.keys() - _CLEANERS.keys():
        raise Invalid(f"“{name}” can't be set on a note.", field=name)
    return {name: _CLEANERS[name](value) for name, value in fields.items()}


def begin(actor: Actor, *owner_ids: UUID | None) -> None:
    """Lock, then read the session again: it may have fallen or ended since the call came in."""
    locks.memory_of(actor.company.id, *owner_ids)
    if not actor.session:
        return
    found = sql.rows("SELECT trust, ended_at FROM memory_session WHERE id = %s", [actor.session.id])
    if not found or found[0][1]:
        raise Conflict(
            "This session has ended, and takes no more writes. Open another.", code="session_ended"
        )
    actor.session.trust = found[0][0]


def rival(note: Note, *, any_key: bool = False) -> Note | None:
    """The active note that has the same key, or the same words and kind, in the same place."""
    same_words = "fingerprint = %s AND kind = %s" + ("" if any_key else " AND key = ''")
    found = sql.rows(
        f"""SELECT id FROM memory_note
            WHERE {"key = %s AND key <> ''" if note.key else same_words}
              AND status = 'active' AND company_id = %s AND agent_id IS NOT DISTINCT FROM %s
              AND project_id IS NOT DISTINCT FROM %s AND subject = %s AND id <> %s""",
        [
            *([note.key] if note.key else [fingerprint(note.text), str(note.kind)]),
            note.company_id,
            note.agent_id,
            note.project_id,
            note.subject,
            note.id,
        ],
    )
    for (other_id,) in found:
        other = Note.objects.get(id=other_id)
        if not other.expired:
            return other
        # An expired note mustn't swallow the new one as its duplicate.
        change(Actor.system(other.company), other, Change.EXPIRED, status=Status.DELETED)
    return None


def add(actor: Actor, note: Note, *, reason: str = "", checked: bool = False) -> Note:
    """The caller holds the owner's lock, has set the trust, and has found no `rival`."""
    if note.importance is None:
        note.importance = DEFAULT_IMPORTANCE[note.kind]
    if note.confidence is None:
        certain = note.person_approved or note.kind == Kind.CORRECTION
        note.confidence = 1.0 if certain else INFERRED_CONFIDENCE
    _require_room(note)
    store.add(note, _stamp(actor, reason, checked))
    _written(actor, note)
    return note


def change(
    actor: Actor,
    note: Note,
    how: Change,
    *,
    reason: str = "",
    checked: bool = False,
    **fields: Any,
) -> Note:
    was_served = note.served
    for name, value in fields.items():
        setattr(note, name, value)
    if note.status == Status.ACTIVE and (other := rival(note)):
        same = "key" if note.key else "words"
        raise Conflict(f"Another active note has the same {same}: {other.id}.", code="duplicate")
    if not was_served:
        _require_room(note)
    store.change(note, how, _stamp(actor, reason, checked))
    _written(actor, note)
    return note


def check_duplicate(actor: Actor, existing: Note, shown: Note) -> None:
    """A person ticked `shown`, and memory has its words already. The tick covers nothing unseen."""
    unseen = any(
        getattr(existing, name) and getattr(existing, name) != getattr(shown, name)
        for name in WORDED_FIELDS
        if name != "text"
    )
    if not unseen and existing.trust != Trust.TRUSTED:
        checked = {"trust": Trust.TRUSTED, "trust_reason": "", "person_approved": True}
        change(actor, existing, Change.CHECKED, checked=True, reason="", **checked)


def link(actor: Actor, kind: LinkKind, source: Note, target: Note | Session) -> Link:
    return Link.objects.get_or_create(
        kind=kind,
        from_id=source.id,
        to_id=target.id,
        defaults={
            "company": actor.company,
            "from_type": ItemType.NOTE,
            "to_type": target.type_name,
            **actor.as_author,
        },
    )[0]


def link_to_parents(actor: Actor, note: Note, parent_ids: Iterable[UUID]) -> None:
    """Lineage is what a late report, and withdrawing, later follow."""
    if others := set(parent_ids) - {note.id}:
        sql.rows(
            """INSERT INTO memory_link (id, created_at, company_id, kind, from_type, from_id,
                                        to_type, to_id, author_type, author_id, author_name)
               SELECT gen_random_uuid(), %s, company_id, 'derived_from', 'note', %s,
                      'note', id, %s, %s, %s
               FROM memory_note WHERE id = ANY(%s::uuid[]) ON CONFLICT DO NOTHING""",
            [
                timezone.now(),
                note.id,
                str(actor.type),
                actor.id,
                actor.name,
                sql.array_literal(others),
            ],
        )


def _require_room(note: Note) -> None:
    if note.agent_id or not note.served:
        return
    limit = settings.MINUTEBOOK_COMPANY_NOTES
    if Note.objects.served().filter(company_id=note.company_id, agent=None).count() >= limit:
        raise Conflict(
            f"Company memory is full: it holds at most {limit:,} active notes. "
            "Delete one that no longer matters, then try again.",
            code="memory_full",
        )


def _stamp(actor: Actor, reason: str, checked: bool) -> store.Stamp:
    reason = validation.words(reason, "reason", validation.REASON_LENGTH)
    return store.Stamp(actor.type, actor.id, actor.name, actor.session_id, reason, checked)


def _written(actor: Actor, note: Note) -> None:
    audit.record(
        actor,
        f"note.{note.change}",
        note,
        version=note.version,
        trust=note.trust,
        checked=note.checked,
    )
    if note.status == Status.ACTIVE and embedders.model_name():
        # The delay lets a run of saves share one job.
        jobs.ensure(JobKind.EMBED, note.company_id, delay=1)
