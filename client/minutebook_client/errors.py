"""What can go wrong. The server's problem documents become these."""

import logging
import warnings


class MinutebookError(Exception):
    """`code` is stable, `errors` says what is wrong by field, and `status` is None if no reply."""

    def __init__(
        self,
        detail: str,
        *,
        code: str = "",
        status: int | None = None,
        errors: dict[str, list[str]] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.status = status
        self.errors = errors or {}
        self.retry_after = retry_after


class NotConfigured(MinutebookError):
    """The URL or the key is missing or unusable."""


class Unavailable(MinutebookError):
    """The server is down or failing. A write that was sent may still have been carried out."""


class TooFast(Unavailable):
    """The key has used up this minute's requests. Wait `retry_after` seconds."""


class Refused(MinutebookError):
    """Nothing was changed, and the same call would be refused again."""


class Invalid(Refused):
    pass


class Unauthenticated(Refused):
    pass


class Forbidden(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


class NeedsProposal(Conflict):
    """Only a person can make this change, so propose it."""


class MinutebookWarning(UserWarning):
    """Work went on without Minutebook."""


_BY_STATUS: dict[int, type[MinutebookError]] = {
    400: Invalid,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    413: Invalid,
    429: TooFast,
}


def class_for(status: int, code: str) -> type[MinutebookError]:
    if code == "needs_proposal":
        return NeedsProposal
    return Unavailable if status >= 500 else _BY_STATUS.get(status, Refused)


def warn(message: str) -> None:
    # Python shows a warning once, so the log is what tells of a second outage.
    logging.getLogger("minutebook_client").warning(message)
    warnings.warn(message, MinutebookWarning, stacklevel=2)
