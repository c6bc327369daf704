"""Notes as rows of a CSV file or a workbook, or as JSON objects with the same fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from governance.errors import Invalid
from governance.import_entries import Entry
from governance.lib.spreadsheets import as_text
from ingestion.readers import tables, values, workbooks
from ingestion.readers.memory import notes, owners, records
from ingestion.readers.tree import Tree

NO_TEXT = "It has no column named “text”. Add a header row that has one."
_LINES_TRIED = 50
# A file of one column has no separator, so commas in it are text.
_NO_SEPARATOR = "\x1f"
# These hold the text only if no column has a surer name, as beside one they are remarks on it.
_TEXT_AT_A_PINCH = re.compile("notes|memories|(?:fact|rule|lesson|statement)s?|body")
# A table that was copied from a chat comes between two of these.
_FENCE = re.compile(r"(?:```|~~~)+\w*")
_LABELLED = re.compile(r"([^:\t]{1,40})(?::\s*|\t+(?=[^\t]+$))(.+)")
_WORKBOOK_BYTES = 25 * 1024**2


class Header(NamedTuple):
    line: int
    cells: list[str]
    separator: str = ""

    @property
    def names(self) -> list[str]:
        """Return the cells, with the one that holds the text under a name that says so."""
        names = list(self.cells)
        likely = [
            at for at, one in enumerate(names) if _TEXT_AT_A_PINCH.fullmatch(notes.plain(one))
        ]
        if likely and "text" not in map(notes.field_named, names):
            names[likely[0]] = "text"
        return names


def header_of(tree: Tree, name: str, *, surely: bool) -> Header | None:
    """Return a text file's header. Unless the file is surely a table, it takes two fields."""
    with tree.lines(name) as text:
        start = list(islice(iter(lambda: text.readline(10_000), ""), _LINES_TRIED))
    rows = (
        Header(row.line, [cell.strip() for cell in row.cells], separator)
        for separator in (_NO_SEPARATOR, *tables.SEPARATORS)
        for row in tables.read(start, separator)
    )
    return _likeliest(rows, surely=surely)


def entries(tree: Tree, name: str, header: Header) -> Iterator[Entry]:
    def rows() -> Iterator[tables.Row]:
        with tree.lines(name) as text:
            yield from tables.read(text, header.separator)

    return _entries(rows, header, f"{name}, line")


def of_workbook(tree: Tree, name: str) -> Iterator[Entry]:
    with tree.open(name) as stream:
        content = stream.read(_WORKBOOK_BYTES + 1)
    if len(content) > _WORKBOOK_BYTES:
        raise Invalid(f"A workbook may have {_WORKBOOK_BYTES // 1024**2} MB. Save it as CSV.")
    return _sheets(workbooks.read(content), name)


def _sheets(workbook: workbooks.Workbook, name: str) -> Iterator[Entry]:
    for sheet in workbook.sheets:
        place = f"{name}, sheet {sheet.name}"
        start = (
            Header(row.line, [*map(str.strip, row.cells)]) for row in sheet.rows[:_LINES_TRIED]
        )
        if any(map(owners.is_named, sheet.hidden_headers)):
            yield notes.bad(place, "A hidden column says whose its notes are. Unhide that column.")
        elif header := _likeliest(start, surely=True):
            yield from _entries(partial(iter, sheet.rows), header, f"{place}, row")
        elif sheet.rows:
            yield notes.skipped(place, NO_TEXT)
    yield from (notes.skipped(name, remark) for remark in workbook.remarks)


def _likeliest(rows: Iterable[Header], *, surely: bool) -> Header | None:
    """Return the row that names the most fields. Of two that name as many, one may be a title."""
    rows = list(rows)
    # Below a row that names fields, a cell such as "fact" is a value.
    lines = [row.line for row in rows if {*map(notes.field_named, row.cells)} - {None, "text"}]
    best, most = None, (0, False, False, 0)
    for row in rows:
        at_a_pinch = surely and row.line <= min(lines, default=row.line)
        fields = set(map(notes.field_named, row.names if at_a_pinch else row.cells)) - {None}
        if "text" not in fields or (not surely and len(fields) < 2 and row.line > 1):
            continue
        is_sure = "text" in map(notes.field_named, row.cells)
        width = 0 if is_sure else len(set(filter(None, row.cells)))
        if (rank := (len(fields), "text" in map(str.lower, row.cells), is_sure, width)) > most:
            best, most = row, rank
    return best


def _entries(rows: Callable[[], Iterator[tables.Row]], header: Header, at: str) -> Iterator[Entry]:
    names = _distinct(header.names)
    dated = [n for n, column in enumerate(names) if notes.field_named(column) in notes.TIMES]
    dates = (row.cells[n] for row in rows() for n in dated if n < len(row.cells))
    day_first = values.day_comes_first(dates) if dated else None
    fences, above = 0, dict[str, str]()
    for row in rows():
        place, cells = f"{at} {row.line}", [_unguarded(cell).strip() for cell in row.cells]
        if _FENCE.fullmatch("".join(cells)) and (fences or row.line < header.line):
            fences += 1
        elif row.line <= header.line:
            # A line such as "Customer: c-2" says whose the whole table is.
            said = _LABELLED.fullmatch("\t".join(cells).strip())
            if row.line < header.line and said and owners.names_a_customer(said[1]):
                above[said[1]] = said[2].replace("\t", ", ")
        elif fences > 1:
            yield notes.skipped(place, "It comes after the table's closing fence.")
        elif row.broken and len(names) > 1:
            yield notes.bad(place, "Its quotation marks don't pair up. Double any inside a cell.")
        elif any(cells[len(names) :]):
            remark = "It has more cells than the header. Put quotation marks around a cell that "
            yield notes.bad(place, remark + "holds the separator.")
        elif len(names) > 1 and cells == header.cells:
            yield notes.skipped(place, "It repeats the header.")
        else:
            named = dict(zip_longest(names, cells[: len(names)]))
            try:
                found = notes.notes(place, *notes.sorted_out(named), day_first=day_first)
                yield from owners.placed(found, named, above)
            except ValueError as error:
                yield notes.bad(place, str(error))


def _distinct(names: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        found[name if name and name not in found else f"{name or 'column'} {number}"] = None
    return list(found)


def _unguarded(cell: str) -> str:
    """Undoes `spreadsheets.as_text`, and leaves an apostrophe that is part of the words."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


def _fact(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    # These change from one export to the next, or mean nothing here.
    kept = {key: value for key, value in row.items() if key not in ("fact_embedding", "score")}
    if "fact" in kept:
        kept["text"] = kept.pop("fact")
    return notes.notes(place, *notes.sorted_out(kept))


FACTS = records.Format(
    "Zep or Graphiti facts",
    lambda row: isinstance(row.get("fact"), str),
    partial(records.each, _fact),
)
JSON_NOTES = records.Format(
    "JSON notes",
    lambda row: any(key.lower() == "text" and isinstance(row[key], str) for key in row),
    partial(records.each, lambda place, row: notes.notes(place, *notes.sorted_out(row))),
)
