"""A request's turn at a web process's threads and database connections."""

import asyncio
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.db import connection

from governance.errors import Busy
from governance.lib.shares import Shares

# Requests at work, each with a connection. One company alone may have 12.
AT_WORK = 18
# Requests that wait on another server, with a thread but no connection. One company may have 16.
ASIDE = 24
WAIT_SECONDS = 30

current: ContextVar["Turn | None"] = ContextVar("turn", default=None)


class Turn:
    """Callers whose company isn't known share theirs, as the company `None`."""

    def __init__(self, company_id: UUID | None, at_work: Shares, aside: Shares) -> None:
        self.company_id = company_id
        self._at_work, self._aside = at_work, aside
        self._claim: Future[None] | None = None
        self._since = 0.0
        self._ended = False
        self._lock = threading.Lock()

    async def begin(self) -> None:
        """Wait for it, holding neither a thread nor a connection, or raise `Busy`."""
        self._claim = self._at_work.ask(self.company_id)
        try:
            if not self._claim.done():
                await asyncio.wait_for(asyncio.wrap_future(self._claim), WAIT_SECONDS)
        except TimeoutError:
            raise Busy("Too many requests are waiting just now, so nothing was done.") from None
        self._since = time.monotonic()

    def end(self) -> None:
        self._ended = True
        self._give_back()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        too_many = "Too many requests are waiting on a model or another server just now."
        with self._aside.place(self.company_id, 0, too_many):
            connection.close()
            self._give_back()
            try:
                yield
            finally:
                self._take_back()

    @property
    def is_at_work(self) -> bool:
        return self._claim is not None

    @property
    def seconds_at_work(self) -> float:
        return time.monotonic() - self._since if self.is_at_work else 0

    def _give_back(self) -> None:
        with self._lock:
            if self._claim:
                self._at_work.end(self.company_id, self._claim)
            self._claim = None

    def _take_back(self) -> None:
        """Ahead of the company's other requests, and never refused, as the work is half done."""
        claim = self._at_work.ask(self.company_id, first=True)
        claim.result()
        self._claim, self._since = claim, time.monotonic()
        if self._ended:
            self._give_back()


def company_id() -> UUID | None:
    """Return the company whose turn this is."""
    turn = current.get()
    return turn.company_id if turn else None


@contextmanager
def aside() -> Iterator[None]:
    """Let other requests have this one's turn and connection while it waits on something slow.

    It raises `Busy` if the company has too many that wait so. A job has no turn to give up, and
    a transaction can't give up its connection.
    """
    turn = current.get()
    if turn and turn.is_at_work and not connection.in_atomic_block:
        with turn.set_aside():
            yield
    else:
        yield
