"""Whether a record's words are a rewording of a note's."""

import re

import regex

from memory.text.keywords import overlap

# The least likeness of a rewording, and the most pairs of texts that are compared.
ALIKE, MOST_PAIRS = 0.5, 10_000
# Another order's number makes another row, so a figure counts only with its unit.
_CURRENCY = r"(?:\p{Sc}|EUR|USD|GBP|CHF)"
_AMOUNT = regex.compile(
    rf"{_CURRENCY} ?\d[\d.,]*+|\b\d[\d.,]*+ ?(?:{_CURRENCY}|%|(?:(?:working|business) )?"
    r"(?:euro|dollar|pound|minute|hour|day|week|month|year|item|unit|time|kg|km)s?\b)"
)


def of(old: str, new: str) -> float:
    """A short rule changes much with its one figure, so a like frame counts too."""
    frames = {re.sub(r"\d[\d.,]*", "0", text) for text in (old, new)}
    return overlap(old, new) + (ALIKE if len(frames) == 1 else 0)


def differ_only_in_amounts(old: str, new: str) -> bool:
    return _AMOUNT.sub("0", old) == _AMOUNT.sub("0", new)
