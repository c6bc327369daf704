"""Why an action said no. Pages, the API and commands each show these in their own way."""


class Refusal(Exception):
    status = 400
    code = "invalid"
    # Seconds, if the same call may succeed later.
    retry_after: int | None = None

    def __init__(self, message: str, *, field: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.code = code or self.code


class Invalid(Refusal):
    pass


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NeedsConfirmation(Forbidden):
    code = "needs_confirmation"

    def __init__(self) -> None:
        super().__init__("Confirm it's you first.")


class NotFound(Refusal):
    status = 404
    code = "not_found"

    def __init__(self, what: str, *, field: str | None = None) -> None:
        super().__init__(f"There is no such {what}, or it isn't yours to see.", field=field)


class Conflict(Refusal):
    status = 409
    code = "wrong_state"


class Stale(Conflict):
    code = "stale_version"


class Busy(Refusal):
    """Nothing was done, so any call may be sent again."""

    status = 429
    code = "busy"
    retry_after = 2
