"""Reads JSON that a caller or a person supplied."""

import json
from typing import Any

from governance.errors import Invalid
from memory.text.cleaning import clean_json

DEEPEST = 32


def read_object(written: str | bytes, what: str) -> dict[str, Any]:
    try:
        parsed = json.loads(written, parse_constant=_refuse)
    except RecursionError as error:
        raise _too_deep() from error
    except ValueError as error:
        raise Invalid(f"{what} isn't valid JSON: {error}.", code="invalid_json") from error
    if not isinstance(parsed, dict):
        raise Invalid(f"{what} must be a JSON object.", code="invalid_json")
    return cleaned(parsed)


def cleaned(parsed: dict[str, Any]) -> dict[str, Any]:
    if _is_too_deep(parsed):
        raise _too_deep()
    return dict(clean_json(parsed))


def require_shallow(written: str | bytes, *, deepest: int) -> None:
    """For JSON that something else will read, and will refuse if it is invalid."""
    try:
        parsed = json.loads(written)
    except RecursionError as error:
        raise _too_deep() from error
    except ValueError:
        return
    if _is_too_deep([parsed], deepest + 1):
        raise _too_deep()


def _too_deep() -> Invalid:
    return Invalid(f"JSON may be nested at most {DEEPEST} deep.", code="too_deep")


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} isn't a number")


def _is_too_deep(parsed: Any, deepest: int = DEEPEST) -> bool:
    level = [parsed]
    for _ in range(deepest):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
