"""CSV as one line a row, each value beside its header, so that a quote means something alone."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from statistics import median_low

from ingestion.readers import tables
from ingestion.readers.sources.parsed import Parsed, joined, listed, one_line, unfenced

SAMPLE_ROWS = 50
TITLE_ROWS = 5

_AMOUNT = re.compile(r"[-+$€£]?\s?\d[\d.,]*\s?[%€]?")
_UNIT = re.compile(r"\D{1,12}")
_YEAR = re.compile(r"(?:19|20)\d\d")


def parse(content: bytes, limit: int) -> Parsed:
    text = io.StringIO(unfenced(content.decode()), newline=None)
    cleaned = ([one_line(cell) for cell in row.cells] for row in tables.read(text))
    rows = filter(any, cleaned)
    sample = list(islice(rows, SAMPLE_ROWS))
    start = _table_start(sample)
    above = [" ".join(filter(None, row)) for row in sample[:start]]
    table = sample[start:]
    header = table.pop(0) if len(table) > 1 and _is_header(table[0]) else None
    if header and len(table) > 1 and _is_units(table[0], table[1]):
        units = zip_longest(header, table.pop(0), fillvalue="")
        header = [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in units]
    lines = (joined(_pairs(header, row), "; ", limit) for row in chain(table, rows))
    quoted = [f"“{line[:80]}”" for line in above]
    return Parsed(
        joined(lines, "\n", limit),
        title=above[0] if above else "",
        remark=f"Left out, as it is above the table: {listed(quoted)}." if above else "",
    )


def _table_start(rows: list[list[str]]) -> int:
    """Title rows fill at most half as many cells as the table's."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_low([count for count in filled if count > 1] or [1])
    for index, count in enumerate(filled[: TITLE_ROWS + 1]):
        if count * 2 > usual:
            below = rows[index + 1 :]
            # Or it is a single column, and this row happens to hold a separator.
            is_table = sum(len(row) > 1 for row in below) * 2 > len(below)
            return index if is_table else 0
    return 0


def _is_header(row: list[str]) -> bool:
    """A row in which half the cells are amounts is already data. Years can head columns."""
    cells = list(filter(None, row))
    amounts = [cell for cell in cells if _AMOUNT.fullmatch(cell) and not _YEAR.fullmatch(cell)]
    return len(amounts) * 2 < len(cells)


def _is_units(row: list[str], below: list[str]) -> bool:
    """A second header row, which is empty but for a unit above each amount."""
    pairs = [(cell, value) for cell, value in zip_longest(row, below, fillvalue="") if cell]
    return not row[0] and all(
        _UNIT.fullmatch(cell) and _AMOUNT.fullmatch(value) for cell, value in pairs
    )


def _pairs(header: list[str] | None, row: list[str]) -> Iterator[str]:
    for index, cell in enumerate(row):
        name = header[index].removesuffix(":") if header and index < len(header) else ""
        yield f"{name}: {cell}" if name and cell else cell
