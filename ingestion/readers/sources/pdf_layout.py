"""A PDF page's phrases in the order of reading: lines, columns of prose, and tables."""

from collections.abc import Iterator
from itertools import chain, pairwise, takewhile

from ingestion.readers.sources import pdf_markers
from ingestion.readers.sources.pdf_bands import Band, Line, as_bands, is_near, is_wordy, spans_of
from ingestion.readers.sources.pdf_phrases import Phrase
from ingestion.readers.sources.pdf_tables import header_in, table_at

# A line this much of the usual width was ended by the margin, not by its writer.
FULL_LINE = 0.7
NARROWEST_COLUMN = 30


def lines(phrases: list[Phrase]) -> Iterator[Line]:
    bands, plain, at = as_bands(pdf_markers.with_markers(phrases)), list[Band](), 0
    while at < len(bands):
        if found := _prose_columns(_side_by_side(bands, at)):
            run, gutter = found
            at += len(run)
            # The second column may begin higher than the first.
            while plain and is_near(plain[-1], run[0]) and plain[-1][0].left > gutter:
                run.insert(0, plain.pop())
            yield from _as_lines(plain)
            for side in _sides(run, gutter):
                yield from lines(side)
            plain = []
            continue
        table, used = table_at(bands, at)
        if table.rows:
            if plain and is_near(plain[-1], bands[at]) and (heads := header_in(plain[-1], table)):
                table.rows.insert(0, heads)
                plain.pop()
            yield from _as_lines(plain)
            yield table
            plain = []
        else:
            plain.append(bands[at])
        at += used
    yield from _as_lines(plain)


def _side_by_side(bands: list[Band], start: int) -> list[Band]:
    """Return the bands from here on that have a gap running down between their phrases."""
    run = [bands[start]]
    for band in bands[start + 1 :] if len(spans_of(run[0])) > 1 else []:
        if not is_near(run[-1], band) or len(spans_of(chain(band, *run))) < 2:
            break
        run.append(band)
    return run


def _prose_columns(run: list[Band]) -> tuple[list[Band], float] | None:
    """Return the bands that make two columns and no table, and the place between those."""
    for (_, before), (after, _) in pairwise(spans_of(chain(*run))):
        gutter = (before + after) / 2
        if any(one.rows for one in run[0]):
            return run[:1], gutter
        in_turn = _drawn_in_turn(run, gutter)
        left, right = _sides(in_turn, gutter)
        if len(left) > 2 and is_wordy(left) and is_wordy(right):
            return in_turn, gutter
        if all(is_wordy(side) and _runs_on(side) for side in _sides(run, gutter)):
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


def _runs_on(side: list[Phrase]) -> bool:
    return 2 * sum(one.text[:1].islower() for one in side) > len(side) > 2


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
            columns = spans_of(bands[at])
            cells = [
                " ".join(one.text for one in bands[at] if left <= one.left <= right)
                for left, right in columns
            ]
            yield Line(text, is_full, is_apart, cells=cells, columns=columns)
        for table in (one for one in bands[at] if one.rows):
            yield Line(rows=list(table.rows), columns=list(table.columns))
