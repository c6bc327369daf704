"""Joins what a PDF sets well apart before its words: a list's marker, or a currency's sign."""

import re
from dataclasses import replace

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_phrases import SIGN, Phrase, Span

MARKER = re.compile(r"[•◦▪‣●■]|[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+\.?")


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


def with_signs(rows: grids.Rows, columns: list[Span]) -> tuple[grids.Rows, list[Span]]:
    """Join a column of signs to the figures after it, as in an accounting format.

    If each of the two has a header, such as "Currency" and "Days", they stay apart.
    """
    for at in reversed(range(len(columns) - 1)):
        head, next_head = rows[0][at : at + 2]
        has_header = grids.is_header(rows[0]) and not SIGN.fullmatch(head)
        signs = {row[at] for row in rows[has_header:]}
        # A dash in every row is no minus.
        are_signs = all(map(SIGN.fullmatch, signs - {""})) and signs not in ({""}, {"-"})
        if are_signs and not (has_header and len({head, next_head, ""}) == 3):
            rows = [[*row[:at], _signed(*row[at : at + 2]), *row[at + 2 :]] for row in rows]
            columns = [*columns[:at], (columns[at][0], columns[at + 1][1]), *columns[at + 2 :]]
    return rows, columns


def _signed(sign: str, figure: str) -> str:
    gap = " " if sign[-1:].isalpha() else ""
    return sign if sign == figure else f"{sign}{gap}{figure}".strip()
