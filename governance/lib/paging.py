"""Pages of rows by cursor: no row is skipped or repeated, and page 1,000 costs what page 1 does."""

import base64
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from governance.errors import Invalid

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    rows: list[M]
    next_cursor: str | None


def page(
    rows: QuerySet[M], cursor: str | None, size: int, *, oldest_first: bool = False
) -> Page[M]:
    """Orders by creation time, and by id among rows that share one."""
    onward, back = ("gte", "lte") if oldest_first else ("lte", "gte")
    if cursor:
        at, row_id = _decode(cursor)
        rows = rows.filter(**{f"created_at__{onward}": at})
        rows = rows.exclude(**{"created_at": at, f"id__{back}": row_id})
    order = ("created_at", "id") if oldest_first else ("-created_at", "-id")
    found = list(rows.order_by(*order)[: size + 1])
    return Page(found[:size], _encode(found[size - 1]) if len(found) > size else None)


def _encode(row: Any) -> str:
    return base64.urlsafe_b64encode(f"{row.created_at.isoformat()} {row.id}".encode()).decode()


def _decode(cursor: str) -> tuple[datetime, UUID]:
    try:
        written, row_id = base64.urlsafe_b64decode(cursor).decode().split(" ")
        at = datetime.fromisoformat(written)
        if at.utcoffset() is None or at.utcoffset():
            raise ValueError("A cursor's time is in UTC.")
        return at, UUID(row_id)
    except ValueError as error:
        raise Invalid("The cursor isn't one that this server gave.", field="cursor") from error
