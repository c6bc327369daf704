"""The command line: Django's own, with plain messages for faults that an operator can mend."""

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

from django.core.management import execute_from_command_line
from django.db import OperationalError

from config.errors import SetupError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    # Dying by a signal would skip the exit handler that stops the embedded database.
    on_termination(lambda number, frame: sys.exit(128 + number))
    try:
        execute_from_command_line(sys.argv)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (SetupError, OperationalError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(_explain(error))


def on_termination(handler: Callable[[int, FrameType | None], object]) -> None:
    """Handle SIGTERM, and SIGHUP too unless `nohup` asked for it to be ignored."""
    signal.signal(signal.SIGTERM, handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)


def _explain(error: Exception) -> str:
    if isinstance(error, SetupError):
        return str(error)
    if os.environ.get("DATABASE_URL"):
        return f"Can't use the PostgreSQL server that DATABASE_URL names: {error}"
    return f"Can't use the embedded database: {error}"
