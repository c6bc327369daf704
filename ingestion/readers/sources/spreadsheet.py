"""Excel (.xlsx): what each visible sheet shows, one line a row as for CSV."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

import openpyxl
from lxml import etree  # type: ignore[import-untyped]
from openpyxl.worksheet.worksheet import Worksheet

from ingestion.readers.sources import cell_text, grids, notation, office, table
from ingestion.readers.sources.formats import Format
from ingestion.readers.sources.parsed import Parsed, joined, listed, one_line, too_long
from ingestion.readers.tables import Row
from ingestion.readers.workbooks import Sheet, Workbook

_NO_VALUE = notation.unread("formula with no stored value")
_NAMES = {"x": "http://schemas.openxmlformats.org/spreadsheetml/2006/main"}
# What a sheet links to besides its cells. openpyxl would load each, and fails on many.
_EXTRAS = {"drawing": "pictures, charts and text boxes", "comments": "comments", "pivotTable": ""}
# The built-in date formats of East Asian Excel, which openpyxl takes for plain numbers.
_ASIAN_DATE = re.compile(rb'(<xf [^>]*numFmtId=")(?:2[7-9]|3[016]|5[0-478])"')

# The places of each kind of thing that isn't read. A hidden column has its first cell's text.
Gaps = dict[str, dict[object, str | None]]


def parse(content: bytes, limit: int) -> Parsed:
    found = workbook(content, limit)
    blocks = (block for sheet in found.sheets for block in _blocks(sheet, limit))
    splits = [
        f"Read as a new table in “{sheet.name}”: row{'s' * (len(at) > 1)} {listed(at)}."
        for sheet in found.sheets
        if (at := [part[0].line for part in _tables(sheet.rows) if not _are_titles(part)][1:])
    ]
    return Parsed(joined(blocks, "\n\n", limit), remark=" ".join([*found.remarks, *splits]))


def workbook(content: bytes, limit: int) -> Workbook:
    sheets, remarks, room = [], [], limit
    with office.parts_of(content, Format.EXCEL) as parts:
        left_out = _prepare(parts)
        book = openpyxl.load_workbook(
            office.zipped(parts), data_only=True, rich_text=True, keep_links=False
        )
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                left_out.add(f"the hidden sheet “{sheet.title}”")
                continue
            gaps: Gaps = defaultdict(dict)
            rows = []
            for row in _rows(_shown(sheet, gaps)):
                if (room := room - sum(len(cell) + 1 for cell in row.cells)) < 0:
                    raise too_long(limit)
                rows.append(row)
            hidden = [*filter(None, gaps.get("hidden columns", {}).values())]
            sheets += [Sheet(sheet.title, rows, hidden)] if rows else []
            if gaps:
                named = "; ".join(f"{kind} ({listed([*places])})" for kind, places in gaps.items())
                remarks.append(f"Not read in “{sheet.title}”: {named}.")
    return Workbook(sheets, [*filter(None, [notation.remark(left_out)]), *remarks])


def _prepare(parts: dict[str, bytes]) -> set[str]:
    """Mark the formulas that have no value, and unlink what isn't read. Return what that is."""
    left_out = set()
    # A program that can't calculate stores 0, and asks Excel to calculate on opening.
    is_stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', parts.get("xl/workbook.xml", b""))
    valueless = "//x:c[x:f][not(x:v) or (x:v='' and not(@t='str')) or ($stale and x:v='0')]"
    for name, part in parts.items():
        if name.endswith("styles.xml"):
            parts[name] = _ASIAN_DATE.sub(rb'\g<1>14"', part)
        elif name.endswith(".rels"):
            links = office.tree(part)
            for link in list(links):
                if (kind := link.get("Type", "").rpartition("/")[2]) in _EXTRAS:
                    left_out.add(_EXTRAS[kind])
                    links.remove(link)
            parts[name] = etree.tostring(links)
        elif "worksheets/" in name and re.search(rb"[<:]f[ >]", part):
            sheet = office.tree(part)
            for cell in sheet.xpath(valueless, namespaces=_NAMES, stale=bool(is_stale)):
                cell.set("t", "str")
                del cell[:]
                etree.SubElement(cell, f"{{{_NAMES['x']}}}v").text = _NO_VALUE
            parts[name] = etree.tostring(sheet)
    return left_out - {""}


def _shown(sheet: Worksheet, gaps: Gaps) -> dict[tuple[int, int], str]:
    """Return the text at each row and column, and note in `gaps` where something isn't read."""
    rows = {number for number, row in sheet.row_dimensions.items() if row.hidden or row.ht == 0}
    columns = {
        number
        for group in sheet.column_dimensions.values()
        if group.hidden or group.width == 0
        for number in range(group.min, group.max + 1)
    }
    texts = {}
    # iter_rows would make every cell up to the last that has a style, which can be billions.
    for (row, column), cell in sheet._cells.items():
        if cell.value is None:
            continue
        texts[row, column - 1] = text = cell_text.of(cell)
        if row in rows:
            gaps["hidden rows"][row] = None
        elif column in columns:
            gaps["hidden columns"].setdefault(cell.column_letter, text)
        elif _NO_VALUE in text:
            gaps["formulas with no stored value"][cell.coordinate] = None
        elif cell.data_type == "e":
            gaps["cells that show an error"][cell.coordinate] = None
        elif not text and str(cell.value).strip():
            gaps["values that their format hides"][cell.coordinate] = None
    first = min((column for _, column in texts), default=0)
    cells = {(row, column - first): text for (row, column), text in texts.items()}
    for merged in sheet.merged_cells.ranges:
        down = range(merged.min_row, merged.max_row + 1)
        across = range(merged.min_col - 1 - first, merged.max_col - first)
        cells.update(grids.spread(cells.get((down.start, across.start), ""), down, across))
    return {
        (row, column): text
        for (row, column), text in cells.items()
        if text and row not in rows and column + first + 1 not in columns
    }


def _rows(cells: dict[tuple[int, int], str]) -> Iterator[Row]:
    columns = sorted({column for _, column in cells})
    for number in sorted({row for row, _ in cells}):
        yield Row(number, [cells.get((number, column), "") for column in columns])


def _blocks(sheet: Sheet, limit: int) -> Iterator[str]:
    yield f"# {one_line(sheet.name)}"
    for part in _tables(sheet.rows):
        rows = [row.cells for row in part]
        titles = list(takewhile(_is_title, rows)) if not _are_titles(part) else []
        above, lines = table.as_lines(grids.with_one_header(rows[len(titles) :]), limit)
        yield from (*(max(row) for row in titles), *above, lines)


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Part a sheet where an empty row is followed by a new header, which has figures under it."""
    start = 0
    for at in range(1, len(rows)):
        if rows[at].line > rows[at - 1].line + 1:
            ahead = [row.cells for row in rows[at : at + 4] if not _is_title(row.cells)][:2]
            if [*map(grids.is_header, ahead)] == [True, False] and _has_names(ahead[0]):
                yield rows[start:at]
                start = at
    yield rows[start:]


def _has_names(row: list[str]) -> bool:
    """Say whether its cells could name columns. Repeated words, such as "on request", are data."""
    cells = [*filter(None, row)]
    is_data = any(re.match(r"\d{4}-\d\d|\[not read", cell) for cell in cells)
    return len(set(cells)) == len(cells) and not is_data


def _is_title(row: list[str]) -> bool:
    return sum(map(bool, row)) == 1


def _are_titles(rows: list[Row]) -> bool:
    return all(_is_title(row.cells) for row in rows)
