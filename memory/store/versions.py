"""Writes that keep an item, its history and its passages in step."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection
from django.utils import timezone

from memory import sql
from memory.models import Change, Document, Note, Profile
from memory.store import document_history, overlaps, passages
from memory.text.cleaning import fingerprint
from memory.versions import Kept

_COLUMNS = ", ".join(f'"{field.column}"' for field in Note._meta.concrete_fields)
# The two rows that `Note.save` would write, in a third of the time. Saves are the hottest path.
_INSERT_NOTE = f"""
WITH note AS (
    INSERT INTO memory_note ({_COLUMNS})
    VALUES ({", ".join(["%s"] * len(Note._meta.concrete_fields))}) RETURNING *
)
INSERT INTO memory_historicalnote ({_COLUMNS}, history_date, history_type)
SELECT {_COLUMNS}, updated_at, '+' FROM note
"""


@dataclass(frozen=True)
class Stamp:
    """Who makes a version, and why."""

    actor_type: str
    actor_id: UUID | None
    actor_name: str
    session_id: UUID | None = None
    reason: str = ""
    checked: bool = False


def add(item: Kept, stamp: Stamp) -> None:
    sign(item, Change.CREATED, stamp)
    item.created_at = item.updated_at
    if isinstance(item, Note):
        fields = Note._meta.concrete_fields
        values = [f.get_db_prep_save(getattr(item, f.attname), connection) for f in fields]
        sql.prepared(_INSERT_NOTE, values)
        item._state.adding, item._state.db = False, connection.alias
    else:
        item.save(force_insert=True)
    passages.add(item)


def change(item: Kept, how: Change, stamp: Stamp) -> None:
    """Make a new version. The whole row is saved, so history holds what was really stored."""
    item.version += 1
    sign(item, how, stamp)
    before = document_history.stored(item.id) if isinstance(item, Document) else None
    if isinstance(item, Note):
        overlaps.forget_if_restated(item)
    elif isinstance(item, Profile):
        overlaps.forget_gone_rules(item)
    item.save(force_update=True)
    if before and isinstance(item, Document):
        document_history.record(item.id, [document_history.Content.of(item), before])
    passages.refresh(item)


def sign(item: Kept, how: Change, stamp: Stamp) -> None:
    if isinstance(item, Note):
        item.fingerprint = fingerprint(item.text)
        item.dated_at = _dated_at(item, how)
    item.updated_at = timezone.now()
    item.change = how
    item.change_reason = stamp.reason
    item.checked = stamp.checked
    item.changed_by_type = stamp.actor_type
    item.changed_by_id = stamp.actor_id
    item.changed_by_name = stamp.actor_name
    item.session_id = stamp.session_id


def _dated_at(note: Note, how: Change) -> datetime | None:
    """Return the time that an undone note's age counts from. Any other change makes it new."""
    if how in (Change.WITHDRAWN, Change.PUT_BACK):
        return note.dated_at or note.updated_at
    # A person restores words too, and clears it.
    return note.dated_at if how == Change.RESTORED else None
