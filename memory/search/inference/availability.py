"""What happens when a model fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class ModelUnavailable(Exception):
    """The message says why, in plain words. Agents see it, so it holds no key or text."""


class EmbedderUnavailable(ModelUnavailable):
    """No vectors for now."""


class RerankerUnavailable(ModelUnavailable):
    """No scores for now."""


@contextmanager
def raising(kind: type[Exception]) -> Iterator[None]:
    """Turn a failure of the shared code into the exception that a caller expects."""
    try:
        yield
    except ModelUnavailable as error:
        if isinstance(error, kind):
            raise
        raise kind(str(error)) from error


class BackOff:
    """Repeats a failure for a while instead of trying again, twice as long each time."""

    def __init__(self, first_seconds: float, max_seconds: float) -> None:
        self._first_seconds = self._seconds = first_seconds
        self._max_seconds = max_seconds
        self._until = float("-inf")
        self._reason = ""

    def check(self) -> None:
        if monotonic() < self._until:
            raise ModelUnavailable(self._reason)

    def failed(self, reason: str) -> None:
        # Threads that fail together count once.
        if monotonic() >= self._until:
            self._reason, self._until = reason, monotonic() + self._seconds
            self._seconds = min(self._seconds * 2, self._max_seconds)

    def succeeded(self) -> None:
        self._seconds = self._first_seconds
