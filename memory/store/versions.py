"""Writes that keep a note, its history and its passage in step."""

from dataclasses import dataclass
from uuid import UUID

from django.db import connection
from django.utils import timezone

from memory import sql
from memory.models import Change, Note
from memory.store import passages
from memory.text.cleaning import fingerprint

_COLUMNS = ", ".join(f'"{field.column}"' for field in Note._meta.concrete_fields)
# The two rows that `Note.save` would write, in a third of the time. Saves are the hottest path.
_INSERT = f"""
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


def add(note: Note, stamp: Stamp) -> Note:
    _sign(note, Change.CREATED, stamp)
    note.created_at = note.updated_at
    fields = Note._meta.concrete_fields
    values = [field.get_db_prep_save(getattr(note, field.attname), connection) for field in fields]
    sql.rows(_INSERT, values)
    note._state.adding, note._state.db = False, connection.alias
    passages.add(note)
    return note


def change(note: Note, how: Change, stamp: Stamp) -> Note:
    """Make a new version. The whole row is saved, so history holds what was really stored."""
    note.version += 1
    _sign(note, how, stamp)
    note.save(force_update=True)
    passages.refresh(note)
    return note


def _sign(note: Note, how: Change, stamp: Stamp) -> None:
    note.fingerprint = fingerprint(note.text)
    note.updated_at = timezone.now()
    note.change = how
    note.change_reason = stamp.reason
    note.checked = stamp.checked
    note.changed_by_type = stamp.actor_type
    note.changed_by_id = stamp.actor_id
    note.changed_by_name = stamp.actor_name
    note.session_id = stamp.session_id
