"""Writes the splices from which `memory.document_history` works out earlier versions."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from uuid import UUID

from memory import sql
from memory.models import Document
from memory.text import splices


class Content(NamedTuple):
    version: int
    text: str
    paragraph_ids: Sequence[UUID | str]

    @classmethod
    def of(cls, document: Document) -> "Content":
        return cls(document.version, document.text, document.paragraph_ids)


def stored(document_id: UUID) -> Content:
    """Return what the document holds in the database, whatever has been done to it in memory."""
    [(version, text, listed)] = sql.rows(
        """SELECT version, text, array_to_string(paragraph_ids, ' ')
           FROM memory_document WHERE id = %s""",
        [document_id],
    )
    return Content(version, text, listed.split())


def record(document_id: UUID, newest_first: Iterable[Content]) -> None:
    """Store how each of these versions leads back to the next one given."""
    store(document_id, [undoing(later, earlier) for later, earlier in pairwise(newest_first)])


def undoing(later: Content, earlier: Content) -> dict[str, Any]:
    return {
        "version": later.version,
        "text": splices.between_texts(later.text, earlier.text),
        "ids": splices.between_lists(_as_text(later), _as_text(earlier)),
    }


def store(document_id: UUID, undoings: Sequence[dict[str, Any]]) -> None:
    if undoings:
        sql.rows(
            """UPDATE memory_historicaldocument h
               SET text_undo = undo.text, paragraph_ids_undo = undo.ids
               FROM jsonb_to_recordset(%s) AS undo (version int, text jsonb, ids jsonb)
               WHERE h.id = %s AND h.version = undo.version AND h.version >= %s""",
            [json.dumps(undoings), document_id, min(one["version"] for one in undoings)],
        )


def _as_text(content: Content) -> list[str]:
    return list(map(str, content.paragraph_ids))
