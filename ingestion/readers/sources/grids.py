"""Tables of any format as rows of text, in which each value stays under its own header."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

import regex

from ingestion.readers.sources.parsed import one_line

AMOUNT = regex.compile(r"[-+(]?\p{Sc}?\s?-?\d[\d.,]*\s?[%\p{Sc}]?\)?")

_DAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")

Rows = list[list[str]]


def is_figure(cell: str) -> bool:
    """Say whether a cell is an amount. Years can head columns."""
    return bool(AMOUNT.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def is_header(row: list[str]) -> bool:
    return not any(map(is_figure, row))


def spread(text: str, rows: range, columns: range) -> Iterator[tuple[tuple[int, int], str]]:
    """Give a merged cell's text for each place that it covers. A row's label is given once."""
    for row in rows:
        for column in columns:
            yield (row, column), text if columns.start or not column else ""


def as_rows(cells: dict[tuple[int, int], str]) -> Rows:
    """Lay out cells by row and column, without the rows and columns that are empty."""
    filled = [place for place, text in cells.items() if text.strip()]
    rows, columns = (sorted({place[axis] for place in filled}) for axis in (0, 1))
    return [[cells.get((row, column), "") for column in columns] for row in rows]


def with_one_header(rows: Rows) -> Rows:
    """Join a header that spans columns with the headers below it: "Price Net", "Price Gross"."""
    while len(rows) > 2 and is_header(rows[0]) and is_header(rows[1]):
        above, below = rows[:2]
        pairs = list(zip_longest(above, below, fillvalue=""))
        if not any(a[0] and a[0] == b[0] and a[1] != b[1] for a, b in pairwise(pairs)):
            break
        rows = [[" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs], *rows[2:]]
    return rows


def _is_like_the_rest(rows: Rows) -> bool:
    """Say whether a first row is data: it starts with a day or a label, or a cell of it recurs."""
    first, *rest = rows
    if all(_DAY.match(row[0]) or row[0].endswith(":") for row in rows[:2]):
        return True
    # A header that is repeated whole, or merged downwards, is a header still.
    below = [row for row in rest if row[0] != first[0]]
    return any(
        one and one == other for row in below for one, other in zip(first, row, strict=False)
    )


def as_markdown(rows: Rows, *, has_header: bool | None = None) -> str:
    """Write a table. Unless its format says, its header is guessed at."""
    rows = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows]
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    title = ""
    if len(rows) > 2 and not any(rows[0][1:]) and any(rows[1][1:]):
        title, has_header = f"{rows.pop(0)[0]}\n\n", None
    rows = with_one_header(rows)
    if has_header is None:
        has_header = is_header(rows[0]) and not _is_like_the_rest(rows)
    if not has_header or len(rows) == 1:
        rows.insert(0, [""] * len(rows[0]))
    rows.insert(1, ["---"] * len(rows[0]))
    return title + "\n".join(f"| {' | '.join(row)} |" for row in rows)
