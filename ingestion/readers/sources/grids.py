"""Tables of any format as rows of text, in which each value stays under its own header."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

import regex

from ingestion.readers.sources.parsed import one_line, quoted

AMOUNT = regex.compile(r"[-+(]?\p{Sc}?\s?-?\d[\d.,]*\s?[%\p{Sc}]?\)?")

_DAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b", re.I)
# With two columns, "Plan, Gold" above "Fee, €40" has the shape of "Item, Price" above "Tea, €3".
_NAMES_A_COLUMN = regex.compile(
    r"(?i)\b(?:price|fee|cost|rate|charge|amount|total|value|quantity|qty|number|count|limit"
    r"|discount|weight|size|date|time|hour|day|description|detail)s?\b|\p{Sc}|%"
)
_IS_A_VALUE = re.compile(
    r"(?i)free(?: of charge)?|included|none|n/a|yes|no|on request|unlimited|[-–]"
)
_DIGIT = re.compile(r"\d")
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


def with_one_header(rows: Rows, *, is_marked: bool = False) -> Rows:
    """Join a header that spans columns with the headers below it: "Price Net", "Price Gross"."""
    while len(rows) > 2 and is_header(rows[0]) and is_header(rows[1]):
        pairs = list(zip_longest(*rows[:2], fillvalue=""))
        if not any(a[0] and a[0] == b[0] and a[1] != b[1] for a, b in pairwise(pairs)):
            break
        # Or they are two rows of data, such as "Tea, Free, Free" and "Jam, Yes, No".
        has_two_labels = len({*pairs[0]} - {""}) == 2 and pairs[0][0] != pairs[1][0]
        if has_two_labels and not is_marked and (is_header(rows[2]) or _are_labelled(rows)):
            break
        rows = [[" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs], *rows[2:]]
    return rows


def header_of(rows: Rows) -> list[str]:
    """Return the first row, unless it is data: it has an amount or a label, or a cell recurs."""
    first, *rest = with_one_header(rows)
    # A header that is repeated whole, or merged downwards, is a header still.
    below = (row for row in rest if row[0] != first[0])
    recurs = any(a and a == b for row in below for a, b in zip(first, row, strict=False))
    is_a_pair = len(first) == 2 and _IS_A_VALUE.fullmatch(first[1]) and first[0].lower() != "yes"
    return first if is_header(first) and not (recurs or is_a_pair or _are_labelled(rows)) else []


def _are_labelled(rows: Rows) -> bool:
    return all(_DAY.match(row[0]) or row[0].endswith(":") for row in rows[:2])


def _is_unlike_the_rest(rows: Rows) -> bool:
    """Say whether a first row has an empty corner, or a column's name above a run of figures."""
    if len(rows[0]) == 2 and rows[0][0] and not _YEAR.fullmatch(rows[0][1]):
        return bool(_NAMES_A_COLUMN.search(rows[0][1]))
    for head, *cells in zip(*rows, strict=False):
        is_a_word = _YEAR.fullmatch(head) or not _DIGIT.search(head)
        if any(cells) and all(map(_DIGIT.search if is_a_word else is_figure, filter(None, cells))):
            return True
    return not rows[0][0]


class Writer:
    """Writes a document's tables as Markdown, and notes each header that is only a guess."""

    def __init__(self) -> None:
        self._guessed: list[str] = []

    @property
    def remark(self) -> str:
        rows = quoted(self._guessed)
        return f"Guessed to be a table's header: {rows}." if rows else ""

    def markdown(self, rows: Rows, *, has_header: bool | None = None) -> str:
        rows = [[one_line(cell).replace("|", r"\|") for cell in row] for row in rows]
        rows = [row for row in rows if any(row)]
        if not rows:
            return ""
        title = ""
        if len(rows) > 2 and not any(rows[0][1:]) and any(rows[1][1:]):
            title, has_header = f"{rows.pop(0)[0]}\n\n", None
        rows = with_one_header(rows, is_marked=bool(has_header))
        if has_header is None and len(rows) > 1:
            has_header = bool(header_of(rows))
            if has_header and not _is_unlike_the_rest(rows):
                self._guessed.append(", ".join(filter(None, rows[0])))
        if not has_header or len(rows) == 1:
            rows.insert(0, [""] * len(rows[0]))
        rows.insert(1, ["---"] * len(rows[0]))
        return title + "\n".join(f"| {' | '.join(row)} |" for row in rows)
