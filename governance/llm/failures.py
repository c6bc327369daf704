"""The ways in which a model gives no usable answer, in plain words."""

from memory.search.inference.complaints import Complaint
from memory.search.inference.quoting import with_quote

_STATUS_MEANINGS = {
    401: "didn't accept the AI key",
    404: "doesn't know this model, or the base URL is wrong",
    408: "took too long to answer",
    429: "says that a rate limit or quota was reached",
}


class ModelFailure(Exception):
    """The model gave no usable answer. The message holds no secret and nothing of the prompt."""

    # Whether a shorter question might succeed, and whether no question is likely to.
    too_long = False
    blames_settings = False

    def __init__(self, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable


class BadSettings(ModelFailure):
    """The key or the address is the likely fault, whatever was asked."""

    blames_settings = True


class TooSlow(ModelFailure):
    def __init__(self) -> None:
        super().__init__("The model's server took too long to answer.", retryable=True)


class WindowFull(ModelFailure):
    """The question fitted the model's window, but left no room for the whole reply."""

    too_long = True

    def __init__(self) -> None:
        super().__init__("The model's reply was cut off, as the text is too long for this model.")


class ErrorStatus(ModelFailure):
    """The endpoint answered with an error. `quoted` is as much of its message as may be shown."""

    def __init__(self, complaint: Complaint, quoted: str) -> None:
        where = "inside its reply" if complaint.is_inside_a_reply else f"HTTP {complaint.status}"
        message = f"The model's server {_meaning(complaint)} ({where})."
        super().__init__(with_quote(message, quoted), retryable=complaint.may_pass)
        self.complaint = complaint
        self.too_long = complaint.is_about_length
        self.blames_settings = not (self.retryable or self.too_long or complaint.is_about_content)


def _meaning(complaint: Complaint) -> str:
    if complaint.status < 400:
        return "redirects to another address, so enter that one as the base URL"
    if complaint.is_about_credit:
        return "says that the account is out of credit, or has reached its spending limit"
    if complaint.is_about_length:
        return "says that the text is too long for this model"
    if complaint.is_about_content:
        return "refused to answer because of what the text says"
    if complaint.status >= 500:
        return "had an error of its own"
    if complaint.status in _STATUS_MEANINGS:
        return _STATUS_MEANINGS[complaint.status]
    if complaint.message:
        return "refused the request"
    return "refused the request, so check the model's name, the base URL and the AI key"
