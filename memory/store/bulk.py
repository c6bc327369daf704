"""Writes many items of one type at once, with their history and passages."""

import json
from collections.abc import Sequence

from memory import sql
from memory.models import Change, Note
from memory.store import passages
from memory.store.versions import Stamp, sign
from memory.versions import Kept


def add(items: Sequence[Kept], past: Sequence[Kept] = ()) -> None:
    """Store new items, which are signed already. `past` holds their earlier versions."""
    if not items:
        return
    table = items[0]._meta.db_table
    sql.rows(
        f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)",
        [_as_json(items, _columns(items[0]))],
    )
    _remember(items[0], _as_json([*past, *items], _remembered(items[0])))
    passages.add(*items)


def change(notes: Sequence[Note], how: Change, stamp: Stamp) -> None:
    """Make a new version of each. Their passages are the caller's to keep in step."""
    if not notes:
        return
    for note in notes:
        note.version += 1
        sign(note, how, stamp)
    columns = [f'"{field.column}"' for field in Note._meta.concrete_fields if not field.primary_key]
    ids, written = sql.array_literal(note.id for note in notes), _as_json(notes, _columns(notes[0]))
    sql.rows(
        f"""UPDATE memory_note note SET {", ".join(f"{name} = new.{name}" for name in columns)}
            FROM json_populate_recordset(NULL::memory_note, %s) new
            WHERE note.id = new.id AND note.id = ANY(%s::uuid[])""",
        [written, ids],
    )
    _remember(notes[0], written)


def _remember(like: Kept, versions: str) -> None:
    meta = like._meta
    columns = ", ".join(f'"{name}"' for name in _remembered(like))
    sql.rows(
        f"""INSERT INTO {like.history.model._meta.db_table} ({columns}, history_date, history_type)
            SELECT {columns}, updated_at, CASE WHEN version = 1 THEN '+' ELSE '~' END
            FROM json_populate_recordset(NULL::{meta.db_table}, %s)""",
        [versions],
    )


def _columns(like: Kept) -> list[str]:
    return [field.attname for field in like._meta.concrete_fields]


def _remembered(like: Kept) -> list[str]:
    """Return the columns that history copies."""
    return [field.attname for field in like.history.model.tracked_fields]


def _as_json(items: Sequence[Kept], names: Sequence[str]) -> str:
    """As one value, because the ORM takes longer to write out a batch than the database does."""
    return json.dumps(
        [{name: getattr(item, name) for name in names} for item in items], default=str
    )
