"""Keeps one company's long computation from slowing another's short requests many times over.

Python runs one thread at a time. One that comes back from the database waits out the switch
interval, which is 5 ms, and a context comes back dozens of times. A short interval costs
throughput, so it holds only while a request runs beside another company's long one.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from governance.lib.turns import Turn

LONG_SECONDS = 0.25
SHORT_INTERVAL = 0.0001


class Precedence:
    """For the event loop's thread alone."""

    def __init__(self) -> None:
        self._usual = sys.getswitchinterval()
        self._under_way: set[Turn] = set()
        self._crowded: set[Turn] = set()

    @contextmanager
    def during(self, turn: Turn) -> Iterator[None]:
        others = (other for other in self._under_way if other.company_id != turn.company_id)
        if any(other.seconds_at_work > LONG_SECONDS for other in others):
            self._crowded.add(turn)
            sys.setswitchinterval(SHORT_INTERVAL)
        self._under_way.add(turn)
        try:
            yield
        finally:
            self._under_way.remove(turn)
            if self._crowded == {turn}:
                sys.setswitchinterval(self._usual)
            self._crowded.discard(turn)
