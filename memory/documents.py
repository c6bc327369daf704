"""Reading a document as its paragraphs."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models.base import ModelState

from memory import sql
from memory.models import Paragraph
from memory.models.document import LOG_PATH
from memory.trust import rank

_EVERY_COLUMN = [field.attname for field in Paragraph._meta.concrete_fields]
_TO_REVISE = ["id", "text", "trust", "trust_reason", "version", "placed_earlier", "person_approved"]


def paragraphs_of(document: Any) -> list[Paragraph]:
    """Return the paragraphs of a document or of one of its versions, in order, at today's trust."""
    [found] = paragraphs_of_each([document])
    return found


def paragraphs_to_revise(document: Any) -> list[Paragraph]:
    """Return the same with authors and times deferred, as every append reads them all."""
    [found] = paragraphs_of_each([document], _TO_REVISE)
    return found


def paragraphs_of_each(
    documents: Sequence[Any], columns: Sequence[str] = _EVERY_COLUMN
) -> list[list[Paragraph]]:
    ids = [id_.hex for document in documents for id_ in document.paragraph_ids]
    query = f"SELECT {', '.join(columns)} FROM memory_paragraph WHERE id = ANY(%s::uuid[])"
    rows = {}
    # The ORM takes three times as long to make the same rows.
    for values in sql.rows(query, [sql.array_literal(set(ids))]) if ids else ():
        row = Paragraph.__new__(Paragraph)
        vars(row).update(zip(columns, values, strict=True), _state=ModelState())
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        rows[row.id] = row
    return [[*filter(None, map(rows.get, one.paragraph_ids))] for one in documents]


def trust_of(rows: Sequence[Paragraph], *, if_empty: str) -> dict[str, str]:
    worst = max(rows, key=lambda row: rank(row.trust), default=None)
    if worst is None:
        return {"trust": if_empty, "trust_reason": ""}
    return {"trust": worst.trust, "trust_reason": worst.trust_reason}


def day_of_log(path: str) -> date | None:
    try:
        return date.fromisoformat(path[:10]) if re.match(LOG_PATH, path) else None
    except ValueError:
        return None
