"""Names the request or the job under way, by ids alone. Each log line carries it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

about: ContextVar[dict[str, Any] | None] = ContextVar("about", default=None)


@contextmanager
def of(**ids: Any) -> Iterator[dict[str, Any]]:
    token = about.set(ids)
    try:
        yield ids
    finally:
        about.reset(token)


def add(**ids: Any) -> None:
    """The dictionary is shared between threads, so whoever began the trace sees these too."""
    if (known := about.get()) is not None:
        known.update(ids)
