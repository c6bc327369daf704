"""What models send for an argument that they have no value for."""

from typing import Any

_WORDS = frozenset(
    [
        *("", "null", "none", "nil", "undefined", "n/a", "not applicable", "not provided"),
        *("not set", "not specified", "unspecified", "00000000-0000-0000-0000-000000000000"),
    ]
)
# Elsewhere these may be meant, as "NA" is for a region. Two notes with such a key would be one.
_NO_KEY = frozenset(["na", "unknown", "string", "key", "no key", "default", "empty", "optional"])
_WRAPPING = " \t\r\n\xa0\u200b\ufeff\"'`[]{}()<>,.-\u2013\u2014"


def is_placeholder(value: Any) -> bool:
    """Say whether it stands for no value, as "", "null", "[]" and [""] do. False and 0 don't."""
    if isinstance(value, str):
        return value.strip(_WRAPPING).lower().replace("_", " ") in _WORDS
    if isinstance(value, list):
        return all(map(is_placeholder, value))
    return value is None or value == {}


def names_no_key(value: Any) -> bool:
    return str(value).strip(_WRAPPING).lower().replace("_", " ") in _NO_KEY
