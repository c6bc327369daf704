"""Finds the cells of a plain-text table that a label heads, from above or from their left."""

import re
from collections.abc import Iterator

# Markdown's, a pasted spreadsheet's, and CSV's.
_SEPARATORS = "|\t;,"
_AROUND = " \r*`\"'"


def found_in(text: str, label: re.Pattern[str]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Give each such cell's label and its place. A label is a whole cell that matches."""
    heads: dict[int, str] = {}
    separator, width, at = "", 0, 0
    for line in text.split("\n"):
        if heads and line.count(separator) != width:
            heads = {}
        if not heads:
            separator = next((one for one in _SEPARATORS if one in line), "")
            width = line.count(separator)
        cells = [*_cells(line, separator, at)] if separator else []
        named = {
            place: text[start:end]
            for place, (start, end) in enumerate(cells)
            if label.fullmatch(text, start, end)
        }
        yield from ((name, cells[place]) for place, name in heads.items())
        # In a sentence, a comma only parts one thing from the next.
        if separator in ("|", "\t"):
            yield from ((name, cells[place + 1]) for place, name in named.items() if place < width)
        # A label that starts a row of two heads that row, and the ones below it are labels too.
        filled = [place for place, (start, end) in enumerate(cells) if start < end]
        heads = heads or {place: name for place, name in named.items() if filled[:-1] != [place]}
        at += len(line) + 1


def _cells(line: str, separator: str, at: int) -> Iterator[tuple[int, int]]:
    for cell in line.split(separator):
        start = at + len(cell) - len(cell.lstrip(_AROUND))
        yield start, start + len(cell.strip(_AROUND))
        at += len(cell) + 1
