"""The signals that ask a process to end."""

import signal
from collections.abc import Callable
from types import FrameType


def on_termination(handler: Callable[[int, FrameType | None], object]) -> None:
    """Handle SIGTERM, and SIGHUP too unless `nohup` asked for it to be ignored."""
    signal.signal(signal.SIGTERM, handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)


class StopRequest:
    """Becomes true on Ctrl-C, SIGTERM or SIGHUP, which from now on interrupt nothing."""

    def __init__(self) -> None:
        self._received = False
        signal.signal(signal.SIGINT, self._receive)
        on_termination(self._receive)

    def __bool__(self) -> bool:
        return self._received

    def _receive(self, number: int, frame: FrameType | None) -> None:
        self._received = True
