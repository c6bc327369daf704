"""The words in a note's fields, however they are nested."""

import re
from collections.abc import Iterator
from typing import Any

_WORD = re.compile(r"[^\W_]+")


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)


def statements(text: str | None, *other_fields: Any) -> list[str]:
    """What the repeat rule compares: the text, and any other string that could say something.

    Notes share tags, keys and dates all the time without repeating each other.
    """
    others = strings_in(other_fields) if any(other_fields) else ()
    said = [other for other in others if _could_say_something(other)]
    return [text, *said] if text else said


def _could_say_something(text: str) -> bool:
    unspaced_prose = sum(not character.isascii() for character in text) >= 12
    return unspaced_prose or sum(word.isalpha() for word in _WORD.findall(text)) >= 4
