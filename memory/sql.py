"""Raw SQL, for the hot paths where building a query costs more than running it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import connection


def rows(sql: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


def array_literal(values: Iterable[UUID | str | int]) -> str:
    """For ids and numbers, which need no quoting. psycopg is slow to write out a long list."""
    return "{" + ",".join(map(str, values)) + "}"


def vector_literal(vector: Any) -> str:
    """From a list or an array."""
    return "[" + ",".join(["%.6f"] * len(vector)) % tuple(map(float, vector)) + "]"
