"""Reports of outside content that the server has yet to take."""

import threading
from dataclasses import dataclass, field
from datetime import datetime
from uuid import uuid4

_LONGEST_DESCRIPTION = 2000


@dataclass(frozen=True)
class Report:
    description: str
    at: datetime
    idempotency_key: str = field(default_factory=lambda: str(uuid4()))


class Owed:
    """Kept by the client, so that every handle on a session knows what that session owes.

    A session goes by its id, and also by its external id, which is all that it has until it opens.
    """

    def __init__(self) -> None:
        self._names: dict[Report, frozenset[str]] = {}
        self._lock = threading.Lock()

    def add(self, names: frozenset[str], description: str, at: datetime) -> None:
        with self._lock:
            self._names[Report(description[:_LONGEST_DESCRIPTION], at)] = names

    def by(self, names: frozenset[str]) -> list[Report]:
        """Earliest first, because that one marks the most."""
        with self._lock:
            found = [report for report, its in self._names.items() if its & names]
        return sorted(found, key=lambda report: report.at)

    def settle(self, report: Report) -> None:
        with self._lock:
            self._names.pop(report, None)

    def __len__(self) -> int:
        return len(self._names)
