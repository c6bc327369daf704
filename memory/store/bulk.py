"""Writes many items of one type at once, with their history and passages."""

import json
from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, is_

from django.db.models import Model

from memory import sql
from memory.models import Change, Note
from memory.store import passages
from memory.store.versions import Stamp, sign
from memory.versions import Kept


def add(items: Sequence[Kept], past: Sequence[Kept] = ()) -> None:
    """Store new items, which are signed already. `past` holds their earlier versions."""
    if not items:
        return
    like = items[0]
    if past:
        rows, values = as_table(past, _remembered(like))
        sql.rows(_remembering(like, rows), values)
    rows, values = as_table(items)
    added = f"INSERT INTO {like._meta.db_table} SELECT * FROM {rows} RETURNING *"
    sql.rows(f"WITH added AS ({added}) {_remembering(like, 'added')}", values)
    passages.add(*items)


def change(notes: Sequence[Note], how: Change, stamp: Stamp) -> None:
    """Make a new version of each. Their passages are the caller's to keep in step."""
    if not notes:
        return
    for note in notes:
        note.version += 1
        sign(note, how, stamp)
    columns = [f'"{field.column}"' for field in Note._meta.concrete_fields if not field.primary_key]
    rows, values = as_table(notes)
    sql.rows(
        f"""UPDATE memory_note note SET {", ".join(f"{name} = new.{name}" for name in columns)}
            FROM {rows} new WHERE note.id = new.id AND note.id = ANY(%s::uuid[])""",
        [*values, sql.array_literal(note.id for note in notes)],
    )
    sql.rows(_remembering(notes[0], rows), values)


def as_table(items: Sequence[Model], names: Sequence[str] = ()) -> tuple[str, list[str]]:
    """Return SQL that reads these instances as rows of their table, and its two parameters.

    They go as JSON, because the ORM takes longer to write out a batch than the database does to
    store it. Most columns are the same in every row, so the first parameter has those, once.
    With `names`, the other columns are null.
    """
    meta, shared, varying = items[0]._meta, {}, {}
    for name in names or [field.attname for field in meta.concrete_fields]:
        column = list(map(attrgetter(name), items))
        # By identity, because Python takes {"n": 1} to equal {"n": True}.
        if all(map(is_, column, repeat(column[0]))):
            shared[name] = column[0]
        else:
            varying[name] = column
    rows = [dict(zip(varying, row, strict=True)) for row in zip(*varying.values(), strict=True)]
    return (
        f"json_populate_recordset(json_populate_record(NULL::{meta.db_table}, %s::json), %s::json)",
        [json.dumps(part, default=str) for part in (shared, rows or [{}] * len(items))],
    )


def _remembering(like: Kept, rows: str) -> str:
    """Return the statement that copies these rows into history."""
    columns = ", ".join(f'"{name}"' for name in _remembered(like))
    return f"""
        INSERT INTO {like.history.model._meta.db_table} ({columns}, history_date, history_type)
        SELECT {columns}, updated_at, CASE WHEN version = 1 THEN '+' ELSE '~' END FROM {rows}"""


def _remembered(like: Kept) -> list[str]:
    """Return the columns that history copies."""
    return [field.attname for field in like.history.model.tracked_fields]
