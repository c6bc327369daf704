"""Joins a PDF's letters into phrases, with what is raised, lowered or struck out marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import Any, TypeVar

import regex

from ingestion.readers.sources import notation

# Distances are in ems. A gap this wide is a space, and this wide it parts two columns.
SPACE, GUTTER = 0.15, 1.0

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# What an accounting format sets at a cell's left edge.
SIGN = regex.compile(r"-?(?:[A-Z]{0,2}\p{Sc}|CHF|EUR|USD|GBP|kr\.?)|-")
LEFTWARDS = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFTWARD_RUN = regex.compile(rf"{LEFTWARDS.pattern}(?:[\W\p{{M}}]*{LEFTWARDS.pattern})*")
_RIGHTWARD_RUN = regex.compile(r"\p{Sc}?[\p{Latin}\d](?:[\p{Latin}\d]|[.,:/+-]\d| \p{Latin})*%?")

Shape = dict[str, Any]
# A stretch across the page.
Span = tuple[float, float]


@dataclass(slots=True, eq=False)
class Phrase:
    """Words on one line with no wide gap between them. A ruled table is one too, with `rows`."""

    text: str
    left: float
    right: float
    top: float
    size: float
    # When it was drawn, which is most often the order of reading.
    order: int = -1
    baseline: float = 0
    rows: Sequence[list[str]] = ()
    columns: Sequence[Span] = ()

    @property
    def middle(self) -> float:
        return self.top + self.size / 2

    def is_in(self, left: float, top: float, right: float, bottom: float) -> bool:
        return left <= (self.left + self.right) / 2 < right and top <= self.middle < bottom


Drawn = TypeVar("Drawn", bound=Phrase)


@dataclass
class Joiner:
    # Some writers, such as TeX, draw no spaces and only leave gaps.
    has_spaces: bool
    # The page's thin lines across, by their height on it.
    strokes: dict[int, list[Shape]]

    def phrases(self, letters: list[Phrase]) -> list[Phrase]:
        if self.has_spaces:
            _close_letter_spacing(letters)
        groups: list[list[Phrase]] = []
        for letter in _from_the_left(letters):
            if groups and letter.text == groups[-1][-1].text == " ":
                continue  # The gap stays, for columns that are lined up with spaces.
            if groups and self._goes_on(groups[-1][-1], letter):
                groups[-1].append(letter)
            elif letter.text != " ":
                groups.append([letter])
        if self.has_spaces:
            groups = [part for group in groups for part in _without_next_sign(group)]
        return [self._joined(group) for group in groups]

    def _goes_on(self, before: Phrase, letter: Phrase) -> bool:
        size = max(before.size, letter.size)
        gap = max(letter.left - before.right, before.left - letter.right)
        is_level = abs(letter.middle - before.middle) < 0.65 * size
        if not self.has_spaces or " " in (before.text, letter.text):
            return is_level and gap < size * GUTTER
        # Where spaces are drawn, a gap without one is the edge of a cell, however narrow.
        # A spreadsheet sets a figure right up against the text in the next cell.
        if abs(before.size - letter.size) > 0.5 or before.text.isalpha():
            return is_level and gap < size * 0.2
        return is_level and gap < size * (0.1 if letter.text.isalpha() else SPACE)

    def _joined(self, letters: list[Phrase]) -> Phrase:
        inked = [one for one in letters if one.text != " "]
        body = max(inked, key=lambda one: (one.text.isalnum(), round(one.size, 1)))
        pieces, before = [], letters[0]
        for (shift, is_struck), run in groupby(letters, lambda one: self._look(one, body)):
            text = ""
            for letter in run:
                # Or the small cents of a price would multiply it.
                parts_figure = (
                    text != ""
                    and not shift
                    and abs(letter.size - before.size) > 1
                    and (before.text + letter.text).isdigit()
                )
                text += (
                    " " * (parts_figure or letter.left - before.right > SPACE * body.size)
                    + letter.text
                )
                before = letter
            text = notation.raised(text) if shift > 0 else notation.lowered(text) if shift else text
            pieces.append(notation.struck(text) if is_struck else text)
        text = _in_reading_order(" ".join("".join(pieces).translate(_LIGATURES).split()))
        text = re.sub(r"^[\ue000-\uf8ff](?= |$)", "•", text)  # A symbol font's bullet.
        return Phrase(text, inked[0].left, inked[-1].right, body.top, body.size, letters[0].order)

    def _look(self, letter: Phrase, body: Phrase) -> tuple[int, bool]:
        """Return whether a letter is raised (1) or lowered (-1), and whether it is struck out."""
        # The baseline leaves out a rise, and the box depends on the font, so both are needed.
        rise = body.baseline - letter.baseline or (
            body.top - letter.top + 0.8 * (body.size - letter.size)
        )
        is_smaller = letter.size < 0.9 * body.size
        shift = 1 if rise > (0.15 if is_smaller else 0.28) * body.size else 0
        shift -= rise < -(0.06 if is_smaller else 0.28) * body.size
        centre = (letter.left + letter.right) / 2
        heights = range(*(round(letter.baseline - part * letter.size) for part in (0.5, 0.1)))
        is_struck = bool(self.strokes) and any(
            one["x0"] < centre < one["x1"] for y in heights for one in self.strokes.get(y, ())
        )
        return shift, is_struck


def stretches(letters: list[Drawn]) -> Iterator[list[Drawn]]:
    """Part letters wherever one wasn't drawn right after the one before it, on its line."""
    start = 0
    for at, (before, letter) in enumerate(pairwise(letters), 1):
        is_near = -letter.size / 2 < letter.left - before.right < letter.size
        if not is_near or abs(letter.middle - before.middle) > letter.size / 2:
            yield letters[start:at]
            start = at
    yield letters[start:]


def has_spaces(letters: list[Phrase]) -> bool:
    """Say whether a page parts its words by drawing spaces, or only by leaving gaps."""
    spaces = sum(one.text == " " for one in letters)
    return 30 * spaces > len(letters) or spaces > sum(
        SPACE < (letter.left - before.right) / (letter.size or 1) < GUTTER
        for before, letter in pairwise(letters)
        if (before.text + letter.text).isalpha()
    )


def _without_next_sign(letters: list[Phrase]) -> list[list[Phrase]]:
    """Part a figure from a sign that more than a space is before. That begins the next cell."""
    for at in range(max(len(letters) - 7, 1), len(letters)):
        is_apart = letters[at].left - letters[at - 1].right > 0.1 * letters[at].size
        if is_apart and SIGN.fullmatch("".join(one.text for one in letters[at:]).strip()):
            return [letters[:at], letters[at:]]
    return [letters]


def _close_letter_spacing(letters: list[Phrase]) -> None:
    """Widen letters that were set evenly apart, or a spaced-out 1200 would be four figures."""
    for is_spaced, run in groupby(
        pairwise(letters),
        lambda pair: 0.08 * pair[0].size < pair[1].left - pair[0].right < 0.4 * pair[0].size,
    ):
        if is_spaced and len(pairs := list(run)) > 2:
            spacing = median(letter.left - before.right for before, letter in pairs)
            for before, _ in pairs:
                before.right += spacing


def _from_the_left(letters: list[Phrase]) -> Iterator[Phrase]:
    """Sort each line of Arabic or Hebrew, which writers draw in all sorts of orders."""
    for _, level in groupby(letters, lambda one: round(one.baseline)):
        line = list(level)
        is_leftwards = LEFTWARDS.search("".join(one.text for one in line))
        yield from sorted(line, key=lambda one: one.left) if is_leftwards else line


def _in_reading_order(text: str) -> str:
    """Turn round Arabic and Hebrew, which a page holds from left to right like the rest."""
    if not (count := len(LEFTWARDS.findall(text))):
        return text
    if count < len(regex.findall(r"\p{Latin}", text)):
        return _LEFTWARD_RUN.sub(lambda run: run[0][::-1], text)
    return _RIGHTWARD_RUN.sub(lambda run: run[0][::-1], text)[::-1]
