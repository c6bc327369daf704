"""Joins a list's bullet or number to its item, which a PDF sets well apart."""

import re
from dataclasses import replace

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_phrases import Phrase

MARKER = re.compile(r"[•◦▪‣●■]|[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+\.?")


def with_markers(phrases: list[Phrase]) -> list[Phrase]:
    """Join each marker to its item, or every list would be a table."""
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
