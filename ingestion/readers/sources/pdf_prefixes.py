"""Joins what a PDF sets well apart before its words: a list's marker, or a currency's sign."""

import re
from dataclasses import replace

import regex

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_phrases import Phrase

MARKER = re.compile(r"[•◦▪‣●■]|[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+\.?")

_SIGN = regex.compile(r"[A-Z]{0,2}\p{Sc}")
_AMOUNT = regex.compile(rf"([-(]?\d[\d.,]*\)?|-)(?: ?({_SIGN.pattern}))?")
# In ems: the widest cell that a sign and its figure are at the two ends of.
_WIDEST_CELL = 15


def with_markers(phrases: list[Phrase]) -> list[Phrase]:
    """Join a list's bullet or number to its item, or every list would be a table."""
    joined: list[Phrase] = []
    for phrase in phrases:
        marker = joined[-1] if joined else phrase
        is_first = len(joined) < 2 or abs(joined[-2].middle - marker.middle) > marker.size / 2
        is_near = 0 < phrase.left - marker.right < 3 * phrase.size
        is_level = abs(phrase.middle - marker.middle) < phrase.size / 2
        is_item = MARKER.fullmatch(marker.text) and not grids.is_figure(phrase.text)
        if is_first and is_near and is_level and is_item:
            text = f"{marker.text} {phrase.text}"
            joined[-1] = replace(phrase, text=text, left=marker.left, order=marker.order)
        else:
            joined.append(phrase)
    return joined


def with_signs(level: list[Phrase]) -> list[Phrase]:
    """Join each sign to its figure, in a row of a spreadsheet that has an accounting format.

    There a sign is at its cell's left edge, so it looks like the end of the figure before it.
    """
    row = sorted(level, key=lambda one: one.left)
    # In a row that ends with a sign, each belongs to the figure before it.
    if not any(_SIGN.fullmatch(one.text) for one in row) or _SIGN.fullmatch(row[-1].text):
        return level
    joined = row[:1]
    for phrase in row[1:]:
        sign, amount = joined[-1], _AMOUNT.fullmatch(phrase.text)
        is_near = 0 < phrase.left - sign.right < _WIDEST_CELL * phrase.size
        if amount and is_near and _SIGN.fullmatch(sign.text):
            # That leaves room for the next cell's sign, and the padding around it.
            right = phrase.right - 1.5 * phrase.size * bool(amount[2])
            joined[-1] = replace(phrase, text=sign.text + amount[1], left=sign.left, right=right)
            if amount[2]:
                joined.append(replace(phrase, text=amount[2], left=phrase.right - phrase.size / 2))
        else:
            joined.append(phrase)
    return joined
