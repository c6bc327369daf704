"""Raw SQL, for the hot paths where building a query costs more than running it.

Many of these queries end a subquery with `OFFSET 0`. That changes no result, but PostgreSQL won't
merge such a subquery into the query around it. So the subquery is run as written, by the index
that it names, where the planner might misjudge an owner's size and scan the whole table.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import Model
from numpy.typing import NDArray

M = TypeVar("M", bound=Model)


def rows(sql: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


def prepared(
    sql: str,
    params: Sequence[Any] | Mapping[str, Any],
    *,
    by_index: bool = False,
) -> list[tuple[Any, ...]]:
    """Run a statement that many requests share, by one plan that is made without its values.

    So each parameter's type must be plain from its place, and a function of one is worked out
    for every row unless it stands in a subquery. `by_index` is for reading the start of an index
    and stopping: owners differ so much in size that the planner often expects few rows and sorts
    them all. JSON comes back parsed.
    """
    with connection.prepared_cursor(by_index=by_index) as cursor:  # type: ignore[attr-defined]
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.rownumber is not None else []


def columns(model: type[Model], table: str) -> str:
    """Return the list to select for `instance`."""
    return ", ".join(f'{table}."{field.column}"' for field in model._meta.concrete_fields)


def instance(model: type[M], values: Iterator[Any]) -> M | None:
    """Take a row's next values, as `columns` listed them. An outer join may have found none."""
    names = [field.attname for field in model._meta.concrete_fields]
    taken = [*islice(values, len(names))]
    return model.from_db("default", names, taken) if any(one is not None for one in taken) else None


def array_literal(values: Iterable[UUID | str | int]) -> str:
    """For ids and numbers, which need no quoting. psycopg is slow to write out a long list."""
    return "{" + ",".join(map(str, values)) + "}"


def vector_literal(vector: Any) -> str:
    """From a list or an array."""
    return "[" + ",".join(["%.6f"] * len(vector)) % tuple(map(float, vector)) + "]"


def vector_from(sent: bytes) -> NDArray[np.float32]:
    """Read what `halfvec_send` gives. Its width and a spare field come first."""
    return np.frombuffer(sent, ">f2", offset=4).astype(np.float32)
