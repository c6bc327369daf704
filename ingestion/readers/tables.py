"""Rows of a table saved as text, with any separator. This needs no Django."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import clevercsv

# In the order that settles a tie: "café;3,50" has a decimal comma.
SEPARATORS = "\t;,|"
_SAMPLE_LINES = 50
_SAMPLE_LENGTH = 20_000
_DECLARED = re.compile(r'"?sep=(.)"?[\t;,| ]*\n?', re.IGNORECASE)

# The module's own limit, of 131,072 characters a cell, can only be raised for the whole process.
csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    line: int
    cells: list[str]
    # Its quotation marks don't pair up, so it was split at every separator.
    broken: bool = False


def read(lines: Iterable[str], separator: str | None = None) -> Iterator[Row]:
    lines = iter(lines)
    start = list(islice(lines, _SAMPLE_LINES))
    if start and (declared := _DECLARED.fullmatch(start[0])):
        separator, start[0] = declared[1], "\n"
    separator = separator or _sniffed("".join(start)[:_SAMPLE_LENGTH])
    found = _split(chain(start, lines), separator)
    return (row for row in found if any(map(str.strip, row.cells)))


def _sniffed(sample: str) -> str:
    """Return the separator. clevercsv names none for a tie, or for a single column."""
    present = [mark for mark in SEPARATORS if mark in sample] or [","]
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=present)
    return str(dialect.delimiter) if dialect and dialect.delimiter in present else present[0]


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """After a stray quotation mark, reading starts again on the next line."""
    again: deque[str] = deque()
    taken: list[str] = []
    ran_out = False

    def feed() -> Iterator[str]:
        nonlocal ran_out
        # Once a quotation has run to the end, no later one is followed there again.
        while not (ran_out and taken):
            line = again.popleft() if again else next(lines, None)
            if line is None:
                ran_out = True
                return
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=True
            ):
                yield Row(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield Row(number, taken[0].rstrip("\n").split(separator), broken=True)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
