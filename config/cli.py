"""The command line: Django's own, with plain messages for faults that an operator can mend."""

import os
import signal
import sys

from django.core.management import execute_from_command_line
from django.db import OperationalError

from config import database
from config.errors import SetupError
from config.signals import on_termination


def main() -> None:
    if sys.argv[1:2] == ["connect"]:
        _connect()
        return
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


def _connect() -> None:
    """Run the client's `connect`, which needs no settings and no database."""
    try:
        from minutebook_client import cli
    except ModuleNotFoundError:
        sys.exit("`connect` needs the client. In Minutebook's folder, run: pip install ./client")
    cli.main(sys.argv[1:], "minutebook")


def _explain(error: Exception) -> str:
    if isinstance(error, SetupError):
        return str(error)
    if database.outside_url(os.environ):
        return f"Can't use the PostgreSQL server that DATABASE_URL names: {error}"
    return f"Can't use the embedded database: {error}"
