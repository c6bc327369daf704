"""Reading the error that a provider sent, in any of the shapes that they use."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

# These hold a copy of our request, or of the model's reply to it.
_ECHOES = ("input", "body", "flagged_input", "failed_generation")
# Where the message is, best first.
_MESSAGES = ("error", "message", "detail", "msg")
_MOST_DEPTH = 8
# Not "exceeded your current quota", which is also how Gemini words a rate limit.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credit|balance|funds)|credit[_ ]balance|credits are depleted"
    r"|(?:spend|usage|billing_hard)_limit_(?:exceeded|reached)"
)
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|(?:prompt|input) is too long|input token count"
)


@dataclass(frozen=True, repr=False)
class Complaint:
    """An error in the provider's own words, which may quote the key or the prompt."""

    # For an error inside a 200, the status that it stands for.
    status: int
    body: object
    is_inside_a_reply: bool = False

    @property
    def text(self) -> str:
        """Return all its words and codes in lower case, to tell what kind of error it is."""
        return " ".join(_strings(self.body, _MOST_DEPTH)).lower()

    @property
    def message(self) -> str:
        """Return the sentences that are meant for a person, if it has any."""
        return _message(self.body, _MOST_DEPTH)

    @property
    def is_about_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.text))

    @property
    def is_about_content(self) -> bool:
        return self.status < 500 and bool(re.search(r"content_(?:filter|policy)", self.text))

    @property
    def is_about_length(self) -> bool:
        refused = self.status in (400, 422) or self.is_inside_a_reply
        return self.status == 413 or (refused and bool(_TOO_LONG.search(self.text)))

    @property
    def may_pass(self) -> bool:
        passing = self.status in (408, 409, 429) or self.status >= 500
        return passing and not (self.is_about_credit or self.is_about_length)


def parsed(text: str) -> object:
    """Return a body's JSON, or else the text itself."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _strings(body: object, depth: int) -> Iterator[str]:
    if isinstance(body, dict):
        body = [value for key, value in body.items() if key not in _ECHOES]
    if isinstance(body, str):
        yield body
    elif isinstance(body, list) and depth:
        for part in body:
            yield from _strings(part, depth - 1)


def _message(body: object, depth: int) -> str:
    if not depth:
        return ""
    if isinstance(body, str):
        if isinstance(inner := parsed(body), dict | list):
            return _message(inner, depth - 1)
        # A proxy's page says nothing that its status doesn't.
        return "" if body.lstrip().lower().startswith(("<!doctype", "<html")) else body
    if isinstance(body, list):
        return _message(body[0], depth - 1) if body else ""
    if not isinstance(body, dict):
        return ""
    own = next(filter(None, (_message(body.get(name), depth - 1) for name in _MESSAGES)), "")
    metadata = body.get("metadata")  # Where OpenRouter passes on another provider's error.
    passed_on = _message(metadata.get("raw"), depth - 1) if isinstance(metadata, dict) else ""
    return ": ".join(filter(None, [own, passed_on]))
