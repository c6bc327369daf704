"""What a caller is told when the server fails. The error's own words could quote a row."""

from errno import ENOSPC

from django.db import OperationalError
from psycopg.errors import DiskFull


def described(error: BaseException | None) -> tuple[int, str, str]:
    """Its status, code and message."""
    if isinstance(error and error.__cause__, DiskFull) or getattr(error, "errno", None) == ENOSPC:
        message = "The server's disk is full, so nothing was saved. Its operator must free space."
        return 507, "disk_full", message
    if isinstance(error, OperationalError):
        return 503, "unavailable", "The database isn't answering. Try again shortly."
    return 500, "server_error", "The server's log has the cause."
