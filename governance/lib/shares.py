"""Shares out a few places, such as threads, so that no company can take them all."""

import threading
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from governance.errors import Busy


class Shares:
    """A holder gets one more place while it has at most twice as many as would stay free.

    So one alone may have two thirds, the next about two thirds of the rest, and the last place
    goes only to a holder that has none. Of those who wait, whoever has fewest goes first.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._held: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, deque[Future[None]]] = {}
        self._lock = threading.Lock()

    def ask(self, holder: Hashable, *, first: bool = False) -> Future[None]:
        """Return a claim, which is done once it has a place. Each must be passed to `end`."""
        claim: Future[None] = Future()
        with self._lock:
            line = self._waiting.setdefault(holder, deque())
            line.insert(0 if first else len(line), claim)
            self._hand_out()
        return claim

    def end(self, holder: Hashable, claim: Future[None]) -> None:
        """Give back the claim's place, or stop waiting for one."""
        with self._lock:
            if claim.cancel():
                with suppress(KeyError, ValueError):  # It was cancelled and passed over already.
                    self._leave_line(holder, claim)
            else:
                self._held -= Counter([holder])
                self._hand_out()

    @contextmanager
    def place(self, holder: Hashable, seconds: float, otherwise: str) -> Iterator[None]:
        """Hold a place, or raise `Busy` with the message `otherwise` if none comes in time."""
        claim = self.ask(holder)
        try:
            try:
                claim.result(seconds)
            except TimeoutError:
                raise Busy(otherwise) from None
            yield
        finally:
            self.end(holder, claim)

    def _hand_out(self) -> None:
        while self._waiting:
            holder = min(self._waiting, key=self._held.__getitem__)
            if self._held[holder] > 2 * (self._size - self._held.total() - 1):
                return
            claim = self._waiting[holder][0]
            self._leave_line(holder, claim)
            if holder in self._waiting:
                # To the back, so that holders with equally many take turns.
                self._waiting[holder] = self._waiting.pop(holder)
            if claim.set_running_or_notify_cancel():
                self._held[holder] += 1
                claim.set_result(None)

    def _leave_line(self, holder: Hashable, claim: Future[None]) -> None:
        self._waiting[holder].remove(claim)
        if not self._waiting[holder]:
            del self._waiting[holder]
