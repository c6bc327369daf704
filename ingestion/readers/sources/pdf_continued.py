"""Gives a PDF's table its header again where it runs on to another page."""

import re
from itertools import product

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_bands import Line, lines_up
from ingestion.readers.sources.pdf_phrases import Span

_DIGITS = re.compile(r"\d+")


def is_page_number(text: str, number: int) -> bool:
    return bool(re.fullmatch(rf"(?i)(page )?{number}( ?(of|/) ?\d+)?", text))


def carry_header(previous: list[Line], page: list[Line], number: int) -> None:
    """Change the page's first table or lone row, past any running head and foot."""
    endings = _side_by_side(previous[:-4:-1], number - 1, repeated=page[1:][-2:])
    openings = _side_by_side(page[:3], number, repeated=previous[:2])
    for before, after in product(endings, openings):
        header = grids.header_of(before.rows or [before.cells])
        if header and (places := _places_under(header, before, after)):
            rows = after.rows or [_with_further_lines(after, page)]
            after.text, after.cells, after.columns = "", [], before.columns
            after.rows = [header] + [
                [row[places.index(at)] if at in places else "" for at in range(len(header))]
                for row in rows
            ]
            return
        if before.rows and after.rows:
            return


def _side_by_side(lines: list[Line], number: int, repeated: list[Line]) -> list[Line]:
    """Return the tables and lines with cells, but no head or foot that both pages have."""
    running = {_DIGITS.sub("", one.text) for one in repeated if one.text}
    return [
        one
        for one in lines
        if len(one.columns) > 1
        and _DIGITS.sub("", one.text) not in running
        and not (len(one.cells) == 2 and any(is_page_number(cell, number) for cell in one.cells))
    ]


def _places_under(header: list[str], before: Line, after: Line) -> list[int]:
    """Return the header's column for each of the later ones, or none if they begin anew."""
    first = (after.rows or [after.cells])[0]
    # A column that is empty on this page leaves no trace, so the others go by their places.
    places = _places(after.columns, before.columns)
    if before.rows and after.rows and not grids.is_header(first):
        return list(range(len(header))) if len(first) == len(header) else places
    if not places or not all(
        lines_up(cell, column) or column[0] < cell[0] < cell[1] < column[1]
        for cell, column in zip(after.columns, (before.columns[at] for at in places), strict=True)
    ):
        return []
    # Without an amount, "5 days" under a header with no digit tells, and so does having no body.
    has_digits = _DIGITS.search("".join(first)) and not _DIGITS.search("".join(header))
    is_alone = len(after.rows) < 2 and not {*first} & {*header}
    is_data = (has_digits or is_alone) and before.rows and 2 * len(first) > len(header)
    return places if is_data or not grids.is_header(first) else []


def _places(cells: list[Span], columns: list[Span]) -> list[int]:
    """Return the column that each cell stands in, or none unless each has one of its own."""
    met = [
        [at for at, (a, b) in enumerate(columns) if a + 1 < right and left < b - 1]
        for left, right in cells
    ]
    places = [one[0] for one in met if len(one) == 1]
    return places if len(set(places)) == len(cells) else []


def _with_further_lines(row: Line, page: list[Line]) -> list[str]:
    """Return a lone row's cells, and take the lines that they wrap onto out of the page."""
    at = page.index(row) + 1
    while at < len(page) and page[at].cells and not page[at].is_apart:
        places = _places(page[at].columns, row.columns)
        if not places or (places == [0] and not page[at].text[0].islower()):
            break
        for place, text in zip(places, page.pop(at).cells, strict=True):
            row.cells[place] += f" {text}"
    return row.cells
