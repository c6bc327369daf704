"""Changes what readers get of many items at once. Their versions are the caller's to write."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from memory import sql

_AS_WITHDRAWN = {
    **dict.fromkeys(("note", "document"), "status = 'withdrawn'"),
    **dict.fromkeys(("task", "action", "episode"), "withdrawn = true"),
}


def hide(item_type: str, ids: Collection[UUID]) -> None:
    """Take items out of every context, search and look-up by an agent."""
    _on(ids, f"UPDATE memory_{item_type} SET {_AS_WITHDRAWN[item_type]} WHERE id")
    _on(ids, "DELETE FROM memory_passage WHERE item_id")


def hide_transcripts(session_ids: Collection[UUID]) -> None:
    """End sessions, and take their messages out of every search and look-up by an agent."""
    ending = "withdrawn = true, ended_at = coalesce(ended_at, %s)"
    _on(session_ids, f"UPDATE memory_session SET {ending} WHERE id", timezone.now())
    _on(session_ids, "DELETE FROM memory_passage WHERE session_id")


def lower_passages(ids: Collection[UUID], trust: str) -> None:
    _on(ids, "UPDATE memory_passage SET trust = %s WHERE item_id", trust)


def _on(ids: Collection[UUID], statement: str, *values: object) -> None:
    if ids:
        sql.rows(f"{statement} = ANY(%s::uuid[])", [*values, sql.array_literal(ids)])
