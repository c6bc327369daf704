"""Changes what readers get of many items at once. Their versions are the caller's to write."""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from memory import sql
from memory.item_types import ItemType


def hide(of: ItemType, ids: Collection[UUID]) -> None:
    """Take items out of every context, search and look-up by an agent."""
    _on(ids, f"UPDATE {of.table} SET {of.live.column} = %s WHERE id", of.live.withdrawn)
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
