"""Letters that a PDF page draws on top of others: shadows, faked bold and watermarks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from ingestion.readers.sources.pdf_drawing import Drawing, Letter
from ingestion.readers.sources.pdf_phrases import Shape
from ingestion.readers.sources.pdf_sight import COVERED, HIDDEN, judge

# How far a shadow may fall, in ems, and the smallest size of a watermark, in points.
REACH, LARGE = 0.3, 18


def judged_once_each(
    drawing: Drawing, notes: list[Shape]
) -> tuple[list[Letter], dict[Letter, str]]:
    """Return the page's letters without their copies, and why any of them can't be seen."""
    verdicts = judge(drawing, drawing.letters, notes)
    letters = _once_each(drawing.letters, {})
    if verdicts and len(letters) < len(drawing.letters):
        # A blurred shadow leaves a copy in clear ink, which counts against the letter on top.
        doubted = [one for one in letters if one in verdicts]
        for letter in set(doubted).difference(judge(drawing, doubted, notes)):
            del verdicts[letter]
        letters = _once_each(drawing.letters, verdicts)
    return letters, {one: verdicts[one] for one in letters if one in verdicts}


def _once_each(letters: list[Letter], verdicts: dict[Letter, str]) -> list[Letter]:
    """Leave out what is drawn again as a shadow or to fake bold. The copy on top stays."""
    letters = letters[:1] + [
        one
        for before, one in pairwise(letters)
        if one.string != before.string or not _is_a_copy(one, before)
    ]
    from_the_top = list(_without_copies(letters[::-1], verdicts))
    return list(_without_copies(from_the_top[::-1], verdicts))


def _without_copies(letters: list[Letter], verdicts: dict[Letter, str]) -> Iterator[Letter]:
    """Leave out only whole strings, so that no figure loses a digit to a different one."""
    kept: dict[tuple[str, int], list[Letter]] = defaultdict(list)

    def is_kept(letter: Letter) -> bool:
        unseen = {COVERED, HIDDEN} - {verdicts.get(letter)}
        return any(
            _is_a_copy(letter, one) and verdicts.get(one) not in unseen
            for step in (-1, 0, 1)
            for one in kept.get((letter.text, _column(letter) + step), ())
        )

    for _, run in groupby(letters, lambda one: one.string):
        string = list(run)
        if all(is_kept(one) for one in string if one.text != " "):
            string = [one for one in string if not is_kept(one)]
        for one in string:
            kept[one.text, _column(one)].append(one)
        yield from string


def _column(letter: Letter) -> int:
    return int(letter.left // (round(letter.size) or 1))


def _is_a_copy(one: Letter, other: Letter) -> bool:
    if one.text != other.text or one.turn or other.turn:
        return False
    # The next letter of "ll", or of a narrow "11", is within a shadow's reach too.
    is_next = abs(one.order - other.order) == 1
    reach = (one.right - one.left) / 2 if is_next else REACH * one.size
    return abs(one.left - other.left) < reach and abs(one.top - other.top) < REACH * one.size


def watermarks(letters: list[Letter]) -> Iterator[Letter]:
    """Give each run of large letters that crosses much smaller ones."""
    for size, run in groupby(letters, lambda one: round(one.size)):
        if size >= LARGE:
            large = list(run)
            small = [one for one in letters if 1.5 * one.size < size and one.text != " "]
            # Only a capital's height counts, as a label may stand close to a large figure.
            places = (
                (one.left, one.baseline - 0.7 * size, one.right, one.baseline)
                for one in large
                if one.text.isalnum()
            )
            if any(one.is_in(*place) for place in places for one in small):
                yield from large
