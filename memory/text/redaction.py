"""Takes credentials out of text that can't be refused, such as a transcript."""

from typing import Any

from memory.text.screening import credentials, find_credential, unstyled

REDACTED = "[redacted]"


def redact(text: str) -> str:
    if not find_credential(text):
        return text
    text = _without_spans(text)
    # One that is disguised by styling has no exact place, so its line loses the styling first.
    lines = [
        _without_spans(unstyled(line)) if find_credential(line) else line
        for line in text.split("\n")
    ]
    text = "\n".join(lines)
    if find_credential(text):
        text = _without_spans(unstyled(text))
    return REDACTED if find_credential(text) else text


def redact_json(value: Any, key: str = "") -> Any:
    """A value can be a secret by its key alone, as in {"password": "..."}."""
    if isinstance(value, dict):
        return {redact(name): redact_json(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, key) for item in value]
    if not isinstance(value, str):
        return value
    value = redact(value)
    return REDACTED if key and find_credential(f"{redact(key)}: {value}") else value


def _without_spans(text: str) -> str:
    parts, at = [], 0
    for start, end in sorted(span for _, span in credentials(text)):
        if start >= at:
            parts += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join([*parts, text[at:]])
