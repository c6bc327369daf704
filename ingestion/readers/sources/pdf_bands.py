"""A PDF page's phrases gathered into level bands, and the lines that are made of those."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ingestion.readers.sources import grids
from ingestion.readers.sources.pdf_phrases import Phrase, Span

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


def as_bands(phrases: Iterable[Phrase]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for phrase in sorted(phrases, key=lambda one: one.top):
        margin = min(phrase.size, 15) / 5
        if phrase.top + margin > bottom:
            bands.append([])
        bands[-1].append(phrase)
        bottom = max(bottom, phrase.top + phrase.size - margin / 2)
    return bands


def spans_of(phrases: Iterable[Phrase]) -> list[Span]:
    spans: list[Span] = []
    for phrase in sorted(phrases, key=lambda one: one.left):
        if spans and phrase.left < spans[-1][1] + 1:
            spans[-1] = spans[-1][0], max(spans[-1][1], phrase.right)
        else:
            spans.append((phrase.left, phrase.right))
    return spans


def is_near(above: Band, below: Band, gap: float = ROW_GAP) -> bool:
    return below[0].top - max(one.top + one.size for one in above) < gap


def lines_up(one: Span, other: Span) -> bool:
    """Say whether two cells share their left edge, their right edge or their middle."""
    left, right = one[0] - other[0], one[1] - other[1]
    return min(abs(left), abs(right), abs(left + right) / 2) < 5


def is_wordy(side: list[Phrase]) -> bool:
    lengths = [len(one.text) or 100 for one in side]
    return 2 * sum(length for length in lengths if length > 20) > sum(lengths)
