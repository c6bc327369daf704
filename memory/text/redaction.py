"""Takes credentials out of text that can't be refused, such as a transcript."""

import json
import re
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


def redact_quoting(remark: str, text: str) -> str:
    """Redact a remark that quotes a text. A quote may have a secret's start, and not its label."""
    secrets = {text[start:end] for start, end in credential_spans(text)} if "“" in remark else ()

    def unless_secret(found: re.Match[str]) -> str:
        start, is_cut, _ = found[0].partition("…")
        is_secret = any(one in start or (is_cut and one.startswith(start)) for one in secrets)
        return REDACTED if is_secret else found[0]

    return re.sub(r"[^\s“”]{4,}", unless_secret, redact(remark))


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
