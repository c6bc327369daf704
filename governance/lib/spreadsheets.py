"""CSV that a spreadsheet opens as the text that it is."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")
_BYTE_ORDER_MARK = "\ufeff"


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    # Without the mark, Excel reads UTF-8 as the machine's own code page.
    yield _BYTE_ORDER_MARK + _line(header)
    yield from map(_line, rows)


def as_text(value: object) -> str:
    """A leading apostrophe keeps a cell from being run as a formula."""
    if isinstance(value, int | float):
        return str(value)
    text = "" if value is None else str(value)
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first.startswith(_FORMULA_STARTS) or text[:1] in ("\t", "\r") else text


def _line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    # Quoting every cell keeps one whole where the spreadsheet splits at semicolons.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(as_text, cells))
    return line.getvalue()
