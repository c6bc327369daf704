"""The session of the model call or the tool call in progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from minutebook_client.blocking import Session

current: ContextVar[Session | None] = ContextVar("minutebook_session", default=None)


@contextmanager
def within(session: Session) -> Iterator[None]:
    token = current.set(session)
    try:
        yield
    finally:
        current.reset(token)
