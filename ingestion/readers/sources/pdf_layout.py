"""A PDF page's phrases in the order of reading: lines, columns, and tables that have no rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise, product, takewhile
from math import inf

from ingestion.readers.sources import grids, pdf_prefixes
from ingestion.readers.sources.pdf_phrases import Phrase, Span

# A line this much of the usual width was ended by the margin, not by its writer.
FULL_LINE = 0.7
NARROWEST_COLUMN = 30
# In points: rows further apart belong to different tables.
ROW_GAP = 30

# Phrases that are level with each other.
Band = list[Phrase]


@dataclass
class Line:
    """A line of text, or a table."""

    text: str = ""
    is_full: bool = False
    # There is more than the usual space above it.
    is_apart: bool = False
    rows: grids.Rows = field(default_factory=list)
    # Its phrases, in case it is the one row that a table has on this page.
    cells: list[str] = field(default_factory=list)
    # Where its cells stand.
    columns: list[Span] = field(default_factory=list)


def lines(phrases: list[Phrase]) -> Iterator[Line]:
    bands, plain, at = _bands(pdf_prefixes.with_markers(phrases)), list[Band](), 0
    while at < len(bands):
        if found := _prose_columns(_side_by_side(bands, at)):
            run, gutter = found
            at += len(run)
            # The second column may begin higher than the first.
            while plain and _is_near(plain[-1], run[0]) and plain[-1][0].left > gutter:
                run.insert(0, plain.pop())
            yield from _as_lines(plain)
            for side in _sides(run, gutter):
                yield from lines(side)
            plain = []
            continue
        table, used = _table(_aligned(bands, at))
        if len(bands[at]) == 1 and (ruled := bands[at][0]).rows:
            table = Line(rows=list(ruled.rows), columns=list(ruled.columns))
        if table.rows:
            if plain and _is_near(plain[-1], bands[at]) and (heads := _heads(plain[-1], table)):
                table.rows.insert(0, heads)
                plain.pop()
            yield from _as_lines(plain)
            yield table
            plain = []
        else:
            plain.append(bands[at])
        at += used
    yield from _as_lines(plain)


def lines_up(one: Span, other: Span) -> bool:
    """Say whether two cells share their left edge, their right edge or their middle."""
    left, right = one[0] - other[0], one[1] - other[1]
    return min(abs(left), abs(right), abs(left + right) / 2) < 5


def _bands(phrases: Iterable[Phrase]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for phrase in sorted(phrases, key=lambda one: one.top):
        margin = min(phrase.size, 15) / 5
        if phrase.top + margin > bottom:
            bands.append([])
        bands[-1].append(phrase)
        bottom = max(bottom, phrase.top + phrase.size - margin / 2)
    return bands


def _spans(phrases: Iterable[Phrase]) -> list[Span]:
    spans: list[Span] = []
    for phrase in sorted(phrases, key=lambda one: one.left):
        if spans and phrase.left < spans[-1][1] + 1:
            spans[-1] = spans[-1][0], max(spans[-1][1], phrase.right)
        else:
            spans.append((phrase.left, phrase.right))
    return spans


def _is_near(above: Band, below: Band, gap: float = ROW_GAP) -> bool:
    return below[0].top - max(one.top + one.size for one in above) < gap


def _side_by_side(bands: list[Band], start: int) -> list[Band]:
    """Return the bands from here on that have a gap running down between their phrases."""
    run = [bands[start]]
    for band in bands[start + 1 :] if len(_spans(run[0])) > 1 else []:
        if not _is_near(run[-1], band) or len(_spans(chain(band, *run))) < 2:
            break
        run.append(band)
    return run


def _prose_columns(run: list[Band]) -> tuple[list[Band], float] | None:
    """Return the bands that make two columns and no table, and the place between those."""
    for (_, before), (after, _) in pairwise(_spans(chain(*run))):
        gutter = (before + after) / 2
        if any(one.rows for one in run[0]):
            return run[:1], gutter
        in_turn = _drawn_in_turn(run, gutter)
        left, right = _sides(in_turn, gutter)
        if len(left) > 2 and _is_wordy(left) and _is_wordy(right):
            return in_turn, gutter
        if all(_is_wordy(side) and _runs_on(side) for side in _sides(run, gutter)):
            return run, gutter
    return None


def _drawn_in_turn(run: list[Band], gutter: float) -> list[Band]:
    """Return the bands whose left side was drawn before the right began, as columns mostly are."""
    turn = min(one.order for one in chain(*run) if one.left > gutter)
    return list(
        takewhile(lambda band: all(one.left > gutter or one.order < turn for one in band), run)
    )


def _sides(run: list[Band], gutter: float) -> list[list[Phrase]]:
    return [[one for one in chain(*run) if (one.left < gutter) is side] for side in (True, False)]


def _is_wordy(side: list[Phrase]) -> bool:
    lengths = [len(one.text) or 100 for one in side]
    return 2 * sum(length for length in lengths if length > 20) > sum(lengths)


def _runs_on(side: list[Phrase]) -> bool:
    return 2 * sum(one.text[:1].islower() for one in side) > len(side) > 2


def _aligned(bands: list[Band], start: int) -> list[Band]:
    """Return the bands from here on that keep to the same columns, up to a new header."""
    run = [bands[start]]
    if len(_spans(run[0])) < 2 or any(one.rows for one in run[0]):
        return run
    size, has_figures = max(one.size for one in run[0]), False
    for band in bands[start + 1 :]:
        columns, spans = _columns(run), _spans(band)
        met = [sum(a < right and left < b for a, b in columns) for left, right in spans]
        texts = [one.text for one in band]
        is_header = has_figures and len(spans) > 1 and all(text[:1].isupper() for text in texts)
        is_set_off = len(_spans(run[-1])) == 1 or not _is_near(run[-1], band, 1.4 * size)
        # Words that stand side by side further down the page aren't the table's rows.
        is_stray = (
            len(run) > 2
            and len(spans) > len(_spans(run[-1])) == 1
            and not any(lines_up(*pair) for pair in product(spans[1:], columns[1:]))
        )
        has_digits = re.search(r"\d", "".join(texts))
        # A header under a title or a letterhead has many more cells than they have.
        is_wider = len(spans) >= 2 * len(columns) and lines_up(spans[0], columns[0])
        if (
            is_stray
            or (is_wider and not has_digits)
            or not _is_near(run[-1], band)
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
    filled = {one for band in run if len(_spans(band)) > 1 for one in band}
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
            len(_spans(rows[-1])) > 1 or count >= len(rows) - 1
        ):
            used, count = at, len(rows)
    if sum(len(_spans(row)) > 1 for row in rows) < 2:
        return Line(), 1
    cells: dict[tuple[int, int], str] = {}
    for number, row in enumerate(rows[:count]):
        for phrase in sorted(row, key=lambda one: (one.order < 0, one.order)):
            for place, text in grids.spread(
                phrase.text, range(number, number + 1), _under(phrase, columns)
            ):
                cells[place] = f"{cells.get(place, '')} {text}".strip()
    kept = sorted({column for (_, column), text in cells.items() if text})
    return _realigned(grids.as_rows(cells), [columns[at] for at in kept]), used


def _is_stretched(run: list[Band]) -> bool:
    """Say whether its gaps are those of justified prose: narrow, and not one under another."""
    parted = [spans for spans in map(_spans, run) if len(spans) > 1]
    widest = 3 * run[0][0].size
    if any(after[0] - before[1] > widest for row in parted for before, after in pairwise(row)):
        return False
    phrases = [*chain(*run)]
    if not _is_wordy(phrases) or any(grids.is_figure(one.text) for one in phrases):
        return False
    return not any(
        abs(one[0] - other[0]) < 1 or abs(sum(one) - sum(other)) < 2
        for row, below in pairwise(parted)
        for one, other in product(row[1:], below[1:])
    )


def _heads(band: Band, table: Line) -> list[str]:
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
    for band in sorted(run, key=lambda one: -len(_spans(one))):
        for left, right in _spans(band):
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


def _realigned(rows: grids.Rows, columns: list[Span]) -> Line:
    """Join a header and its figures that don't meet, as when only the figures are set right."""
    at = 1
    while at < len(rows[0]) and grids.is_header(rows[0]):
        (a, *under_a), (b, *under_b) = ([row[column] for row in rows] for column in (at - 1, at))
        if (not b and not any(under_a)) or (at > 1 and not a and not any(under_b)):
            rows = [[*row[: at - 1], row[at - 1] + row[at], *row[at + 1 :]] for row in rows]
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
        at += 1
    rows, columns = pdf_prefixes.with_signs(rows, columns)
    return Line(rows=rows, columns=columns)


def _as_lines(bands: list[Band]) -> Iterator[Line]:
    rows = [[one.text for one in sorted(band, key=lambda one: one.left)] for band in bands]
    widths = sorted(len(" ".join(row)) for row in rows) or [0]
    width = max(widths[len(widths) * 4 // 5], NARROWEST_COLUMN)
    longest = [max(band, key=lambda one: len(one.text)) for band in bands]
    for at, (row, line) in enumerate(zip(rows, longest, strict=True)):
        is_resized = any(abs(line.size - one.size) > 0.9 for one in longest[at + 1 : at + 2])
        is_apart = not at or line.top - longest[at - 1].top > 1.7 * line.size
        if text := " ".join(row).strip():
            is_full = len(text) >= width * FULL_LINE and not is_resized
            columns = _spans(bands[at])
            cells = [
                " ".join(one.text for one in bands[at] if left <= one.left <= right)
                for left, right in columns
            ]
            yield Line(text, is_full, is_apart, cells=cells, columns=columns)
        for table in (one for one in bands[at] if one.rows):
            yield Line(rows=list(table.rows), columns=list(table.columns))
