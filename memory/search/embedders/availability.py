"""What happens when an embedder fails."""

from time import monotonic


class EmbedderUnavailable(Exception):
    """No vectors for now. The message says why, in plain words."""


class BackOff:
    """Repeats a failure for a while instead of trying again, twice as long each time."""

    def __init__(self, first_seconds: float, max_seconds: float) -> None:
        self._first_seconds = self._seconds = first_seconds
        self._max_seconds = max_seconds
        self._until = float("-inf")
        self._reason = ""

    def check(self) -> None:
        if monotonic() < self._until:
            raise EmbedderUnavailable(self._reason)

    def failed(self, reason: str) -> None:
        # Threads that fail together count once.
        if monotonic() >= self._until:
            self._reason, self._until = reason, monotonic() + self._seconds
            self._seconds = min(self._seconds * 2, self._max_seconds)

    def succeeded(self) -> None:
        self._seconds = self._first_seconds
