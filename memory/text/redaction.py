"""Takes credentials out of text that can't be refused, such as a transcript."""

import json
from typing import Any

from memory.text.screening import credential_spans, find_credential

REDACTED = "[redacted]"
# Only the end of a key says that its value is a secret.
_KEY_ENDING = 40
_MOST_ROUNDS = 3


def redact(text: str) -> str:
    # Taking one out can uncover another that was glued to it.
    for _ in range(_MOST_ROUNDS):
        if not (spans := credential_spans(text)):
            return text
        text = _without(text, spans)
    return REDACTED if find_credential(text) else text


def redact_json(value: Any) -> Any:
    """A value can be a secret by its key alone, as in {"password": "..."}."""
    redacted = _redact_within(value, "")
    # An object stays one.
    return {REDACTED: REDACTED} if isinstance(value, dict) and redacted == REDACTED else redacted


def _redact_within(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        names = map(redact, value)
        value = {
            name: _redact_within(item, name[-_KEY_ENDING:])
            for name, item in zip(names, value.values(), strict=True)
        }
    elif isinstance(value, list):
        value = [_redact_within(item, key) for item in value]
    elif not isinstance(value, str):
        return value
    elif find_credential(f"{key}: {(value := redact(value))}"):
        return REDACTED
    # Some show only when written out, such as a private key in a list of lines.
    written = json.dumps({key: value}, ensure_ascii=False)
    return REDACTED if find_credential(written) else value


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            parts += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join([*parts, text[at:]])
