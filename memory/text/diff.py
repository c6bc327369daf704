"""What changed between two texts, word by word."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from memory.text.characters import UNSPACED

# difflib can take cubic time. Past this many comparisons, what's left shows as replaced whole.
MAX_COMPARISONS = 1_500_000

_WORD = rf"[\w--{UNSPACED}]+|[^\s\p{{M}}]\p{{M}}*|\p{{M}}+"
# Lines and words take their white space along, or difflib would spend its time on pairing it up.
_LINES = regex.compile(r"[^\n]+\n*|\n+")
_SPACED_WORDS = regex.compile(rf"\s*+(?:{_WORD})|\s+", regex.V1)
_WORDS_AND_SPACES = regex.compile(rf"{_WORD}|\s", regex.V1)


class Piece(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    """The pieces `same` and `removed` spell `old`; `same` and `added` spell `new`."""
    pieces = _compare(old, new, [_LINES, _SPACED_WORDS], _Matcher())
    return [
        Piece(change, "".join(piece.text for piece in group))
        for change, group in groupby((p for p in pieces if p.text), key=lambda p: p.change)
    ]


def matched(before: list[str], after: list[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches of the two lists side by side, each with whether it is the same in both."""
    head = shared_length(before, after)
    tail = shared_length(before[head:][::-1], after[head:][::-1])
    old_end, new_end = len(before) - tail, len(after) - tail
    matcher = _Matcher()
    matcher.set_seqs(before[head:old_end], after[head:new_end])
    yield True, range(head), range(head)
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        yield tag == "equal", range(head + i, head + i_end), range(head + j, head + j_end)
    yield True, range(old_end, len(before)), range(new_end, len(after))


class _Matcher(SequenceMatcher[str]):
    """Stops finding matches once it has spent its comparisons."""

    a: list[str]
    b2j: dict[str, list[int]]

    def __init__(self) -> None:
        super().__init__(autojunk=False)
        self._comparisons_left = MAX_COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        cost = sum(1 + len(self.b2j.get(token, ())) for token in self.a[alo:ahi])
        if cost > self._comparisons_left:
            return Match(alo, blo, 0)
        self._comparisons_left -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)


def _compare(
    old: str, new: str, cutters: list[regex.Pattern[str]], matcher: _Matcher
) -> Iterator[Piece]:
    """Match the texts as the first cutter cuts them, and what differs by the finer ones."""
    cutter = cutters[0] if cutters else _WORDS_AND_SPACES
    before, after = cutter.findall(old), cutter.findall(new)
    head = shared_length(before, after)
    tail = shared_length(before[head:][::-1], after[head:][::-1])
    removed, added = before[head : len(before) - tail], after[head : len(after) - tail]

    yield Piece("same", "".join(before[:head]))
    if cutters and removed and added:
        matcher.set_seqs(removed, added)
        for tag, i, i_end, j, j_end in matcher.get_opcodes():
            was, now = "".join(removed[i:i_end]), "".join(added[j:j_end])
            if tag == "equal":
                yield Piece("same", was)
            else:
                yield from _compare(was, now, cutters[1:], matcher)
    else:
        yield Piece("removed", "".join(removed))
        yield Piece("added", "".join(added))
    yield Piece("same", "".join(before[len(before) - tail :]))


def shared_length(a: Sequence[str], b: Sequence[str]) -> int:
    differences = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
