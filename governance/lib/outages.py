"""What a caller is told when the server fails. The error's own words could quote a row."""

from errno import ENOSPC

from django.db import OperationalError
from psycopg.errors import DiskFull

from governance.errors import Busy, Refusal
from governance.lib import locks


class _NoSpace(Refusal):
    status = 507
    code = "disk_full"


class _Unavailable(Refusal):
    status = 503
    code = "unavailable"
    retry_after = 2


class _Fault(Refusal):
    status = 500
    code = "server_error"


def described(error: BaseException | None) -> Refusal:
    """Return the answer to give in the error's place."""
    if locks.timed_out(error):
        return Busy("A long change to this company's memory is under way, so nothing was done.")
    if isinstance(error and error.__cause__, DiskFull) or getattr(error, "errno", None) == ENOSPC:
        return _NoSpace(
            "The server's disk is full, so nothing was saved. Its operator must free space."
        )
    if isinstance(error, OperationalError):
        return _Unavailable("The database isn't answering. Try again shortly.")
    return _Fault("The server's log has the cause.")
