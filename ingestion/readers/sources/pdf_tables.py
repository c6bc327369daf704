"""Finds a PDF's tables that have no rules, by how their cells line up."""

import re
from collections.abc import Callable
from itertools import chain, pairwise, product
from math import inf
from operator import add

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_bands import (
    Band,
    Line,
    is_near,
    is_wordy,
    lines_up,
    spans_of,
)
from ingestion.readers.sources.pdf_phrases import SIGN, Phrase, Span


def table_at(bands: list[Band], start: int) -> tuple[Line, int]:
    """Return the table that starts here, with no rows if none does, and how many bands it takes."""
    if len(bands[start]) == 1 and (ruled := bands[start][0]).rows:
        return Line(rows=list(ruled.rows), columns=list(ruled.columns)), 1
    return _table(_aligned(bands, start))


def _aligned(bands: list[Band], start: int) -> list[Band]:
    """Return the bands from here on that keep to the same columns, up to a new header."""
    run = [bands[start]]
    if len(spans_of(run[0])) < 2 or any(one.rows for one in run[0]):
        return run
    size, has_figures = max(one.size for one in run[0]), False
    for band in bands[start + 1 :]:
        columns, spans = _columns(run), spans_of(band)
        met = [sum(a < right and left < b for a, b in columns) for left, right in spans]
        texts = [one.text for one in band]
        is_header = has_figures and len(spans) > 1 and all(text[:1].isupper() for text in texts)
        is_set_off = len(spans_of(run[-1])) == 1 or not is_near(run[-1], band, 1.4 * size)
        # Words that stand side by side further down the page aren't the table's rows.
        is_stray = (
            len(run) > 2
            and len(spans) > len(spans_of(run[-1])) == 1
            and not any(lines_up(*pair) for pair in product(spans[1:], columns[1:]))
        )
        has_digits = re.search(r"\d", "".join(texts))
        # A header under a title or a letterhead has many more cells than they have.
        is_wider = len(spans) >= 2 * len(columns) and lines_up(spans[0], columns[0])
        if (
            is_stray
            or (is_wider and not has_digits)
            or not is_near(run[-1], band)
            or any(one.rows or one.size > 1.2 * max(size, 12) for one in band)
            or not any(met)
            or 2 * sum(count > 1 for count in met) > len(spans)
            or (is_header and is_set_off and not has_digits)
        ):
            break
        has_figures |= not grids.is_header(texts)
        run.append(band)
    return run


def _table(run: list[Band]) -> tuple[Line, int]:
    """Return the rows that a run of bands makes, if any, and how many of the bands they take."""
    if _is_stretched(run):
        return Line(), 1
    columns = _columns(run)
    drawn = sorted((one for one in chain(*run) if one.order >= 0), key=lambda one: one.order)
    above = {one: before for before, one in pairwise(drawn)}
    filled = {one for band in run if len(spans_of(band)) > 1 for one in band}
    by_column = all(
        _under(before, columns)[0] <= _under(one, columns)[0]
        for before, one in pairwise(one for one in drawn if one in filled)
    )
    rows: list[Band] = []
    used = count = 0
    for at, band in enumerate(run, 1):
        if rows and not by_column and _wraps(band, rows[-1], above, columns):
            rows[-1] += band
        else:
            rows.append(list(band))
        if any(one.left >= columns[0][1] for one in rows[-1]) and (
            len(spans_of(rows[-1])) > 1 or count >= len(rows) - 1
        ):
            used, count = at, len(rows)
    if sum(len(spans_of(row)) > 1 for row in rows) < 2:
        return Line(), 1
    cells: dict[tuple[int, int], str] = {}
    for number, row in enumerate(rows[:count]):
        for phrase in sorted(row, key=lambda one: (one.order < 0, one.order)):
            for place, text in grids.spread(
                phrase.text, range(number, number + 1), _under(phrase, columns)
            ):
                cells[place] = f"{cells.get(place, '')} {text}".strip()
    kept = sorted({column for (_, column), text in cells.items() if text})
    table = Line(rows=grids.as_rows(cells), columns=[columns[at] for at in kept])
    _realign(table)
    _join_signs(table)
    return table, used


def _is_stretched(run: list[Band]) -> bool:
    """Say whether its gaps are those of justified prose: narrow, and not one under another."""
    parted = [spans for spans in map(spans_of, run) if len(spans) > 1]
    widest = 3 * run[0][0].size
    if any(after[0] - before[1] > widest for row in parted for before, after in pairwise(row)):
        return False
    phrases = [*chain(*run)]
    if not is_wordy(phrases) or any(grids.is_figure(one.text) for one in phrases):
        return False
    return not any(
        abs(one[0] - other[0]) < 1 or abs(sum(one) - sum(other)) < 2
        for row, below in pairwise(parted)
        for one, other in product(row[1:], below[1:])
    )


def header_in(band: Band, table: Line) -> list[str]:
    """Return a line's cells if they head the table under it, though outside its rules or type."""
    cells, columns = sorted(band, key=lambda one: one.left), table.columns
    texts, corner = [one.text for one in cells], len(columns) - len(cells)
    has_digits = all(re.search(r"\d", cell) for cell in table.rows[0])
    has_its_own = grids.header_of(table.rows) and not has_digits
    if has_its_own or len(cells) < 2 or corner not in (0, 1) or not all(texts):
        return []
    middles = [-inf, *(sum(column) / 2 for column in columns), inf]
    fits = all(
        middles[at] < one.left and one.right < middles[at + 2]
        for at, one in enumerate(cells, corner)
    )
    is_labelled = any(":" in text for text in texts)
    return [""] * corner + texts if fits and grids.is_header(texts) and not is_labelled else []


def _wraps(band: Band, row: Band, above: dict[Phrase, Phrase], columns: list[Span]) -> bool:
    """Say whether a band holds further lines of a row's cells, going by when they were drawn."""
    last = max(one.order for one in row)
    if any(0 <= one.order < last for one in band):
        return True
    return (
        all(above.get(one) in (*row, *band) and _under(one, columns)[0] > 0 for one in band)
        and not grids.is_figure(band[0].text)
        and _under(above[band[0]], columns) == _under(band[0], columns)
    )


def _columns(run: list[Band]) -> list[Span]:
    """Take the fullest rows first, so that a cell over two columns doesn't make them one."""
    columns: list[Span] = []
    for band in sorted(run, key=lambda one: -len(spans_of(one))):
        for left, right in spans_of(band):
            met = [one for one in columns if one[0] < right and left < one[1]]
            if len(met) == 1:
                columns.remove(met[0])
                left, right = min(left, met[0][0]), max(right, met[0][1])
            if len(met) < 2:
                columns.append((left, right))
    return sorted(columns)


def _under(phrase: Phrase, columns: list[Span]) -> range:
    met = [
        at
        for at, (left, right) in enumerate(columns)
        if left <= phrase.right and phrase.left <= right
    ]
    return range(met[0], met[-1] + 1)


def _realign(table: Line) -> None:
    """Join a header and its figures that don't meet, as when only the figures are set right."""
    at, rows = 1, table.rows
    while at < len(rows[0]) and grids.is_header(rows[0]):
        (a, *under_a), (b, *under_b) = ([row[column] for row in rows] for column in (at - 1, at))
        if (not b and not any(under_a)) or (at > 1 and not a and not any(under_b)):
            _join_to_next(table, at - 1, add)
        at += 1


def _join_signs(table: Line) -> None:
    """Join a column of signs to the figures after it, as in an accounting format.

    If each of the two has a header, such as "Currency" and "Days", they stay apart.
    """
    rows = table.rows
    for at in reversed(range(len(table.columns) - 1)):
        head, next_head = rows[0][at : at + 2]
        has_header = grids.is_header(rows[0]) and not SIGN.fullmatch(head)
        signs = {row[at] for row in rows[has_header:]}
        # A dash in every row is no minus.
        are_signs = all(map(SIGN.fullmatch, signs - {""})) and signs not in ({""}, {"-"})
        if are_signs and not (has_header and len({head, next_head, ""}) == 3):
            _join_to_next(table, at, _signed)


def _signed(sign: str, figure: str) -> str:
    gap = " " if sign[-1:].isalpha() else ""
    return sign if sign == figure else f"{sign}{gap}{figure}".strip()


def _join_to_next(table: Line, at: int, joined: Callable[[str, str], str]) -> None:
    for row in table.rows:
        row[at : at + 2] = [joined(row[at], row[at + 1])]
    table.columns[at : at + 2] = [(table.columns[at][0], table.columns[at + 1][1])]
