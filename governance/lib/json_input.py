"""Reads JSON that a caller or a person supplied."""

import json
from typing import Any

from governance.errors import Invalid
from memory.text.cleaning import clean_json

DEEPEST = 32


def read_object(written: str | bytes, what: str) -> dict[str, Any]:
    try:
        parsed = json.loads(written, parse_constant=refuse_constant)
    except RecursionError as error:
        raise _too_deep() from error
    except ValueError as error:
        raise Invalid(f"{what} isn't valid JSON: {error}.", code="invalid_json") from error
    if not isinstance(parsed, dict):
        raise Invalid(f"{what} must be a JSON object.", code="invalid_json")
    return cleaned(parsed)


def cleaned(parsed: dict[str, Any]) -> dict[str, Any]:
    if is_too_deep(parsed):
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
    if is_too_deep(parsed, deepest):
        raise _too_deep()


def is_too_deep(value: Any, deepest: int = DEEPEST) -> bool:
    level = [value]
    for _ in range(deepest + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [v for held in holders for v in (held.values() if isinstance(held, dict) else held)]
    return True


def _too_deep() -> Invalid:
    return Invalid(f"JSON may be nested at most {DEEPEST} deep.", code="too_deep")


def refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} isn't a number")
