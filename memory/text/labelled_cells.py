"""Finds the cells of a plain-text table that a label heads, from above or from their left."""

import re
from collections.abc import Iterator

# Markdown's, a pasted spreadsheet's, and CSV's.
_SEPARATORS = "|\t;,"
_CELLS = {
    one: re.compile(rf'(?:^|(?<=[{one}]))((?:"[^"]{{0,500}}")?[^{one}]*)') for one in _SEPARATORS
}
_AROUND = " \r*`\"'"

Span = tuple[int, int]


def found_in(text: str, label: re.Pattern[str]) -> Iterator[tuple[str, Span]]:
    """Give each such cell's label and its place. A whole cell matches, with a `label` group."""
    heads: dict[int, str] = {}
    separator, width, at = "", 0, 0
    for line in text.split("\n"):
        cells = _cells(line, separator, at)
        if is_first := len(cells) != width or not separator:
            separator = next((one for one in _SEPARATORS if one in line), "")
            cells, heads = _cells(line, separator, at), {}
            width = len(cells)
        yield from ((name, cells[place]) for place, name in heads.items())
        filled = [place for place, (start, end) in enumerate(cells) if start < end]
        for place in filled if is_first else filled[:1]:
            if not (name := label.fullmatch(text, *cells[place])):
                continue
            # In a sentence, a comma only parts one thing from the next.
            if place == filled[0] and place + 1 < width and separator in "|\t":
                yield name["label"], cells[place + 1]
            # Under a label that starts a row of two, there are more labels.
            if is_first and filled[:-1] != [place]:
                heads[place] = name["label"]
        at += len(line) + 1


def _cells(line: str, separator: str, at: int) -> list[Span]:
    spans = []
    for cell in _CELLS[separator].finditer(line) if separator else ():
        start = at + cell.end() - len(cell[1].lstrip(_AROUND))
        spans.append((start, start + len(cell[1].strip(_AROUND))))
    return spans
