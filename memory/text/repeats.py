"""Whether one text repeats another.

Texts are compared as lists of units. A unit is a word or, in a script without spaces, a character
that counts as part of a word.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from memory.text.characters import (
    HAN_OR_KANA,
    SOUTHEAST_ASIAN,
    UNSPACED,
    CharacterMap,
    ascii_words,
    caseless,
    normalize,
)

WORDS_IN_A_RUN = 6
WORDS_IN_A_WHOLE = 3

# Weights, in sixths of a word: two Chinese or Japanese characters make a word, or three Thai ones.
_WORD = 6
_WEIGHTS = {"word": _WORD, "han_or_kana": 3, "southeast_asian": 2}

_SPACED = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
UNIT = regex.compile(
    rf"(?P<han_or_kana>{HAN_OR_KANA}\p{{M}}*)"
    rf"|(?P<southeast_asian>{SOUTHEAST_ASIAN}\p{{M}}*)"
    rf"|(?P<word>{_SPACED}[{_SPACED}\p{{M}}]*)",
    regex.V1,
)
_ASCII_UNIT = regex.compile("[A-Za-z0-9]+")
_CASELESS = CharacterMap(caseless)

Units = tuple[str, ...]
Span = tuple[int, int]


class Reading(NamedTuple):
    units: Units
    weights: list[int]
    runs: frozenset[Units]
    phrase: str
    can_stand_whole: bool


def repeats(a: str, b: str) -> bool:
    """Say whether they share a run of six words, or one of three or more is whole in the other."""
    first, second = read(a), read(b)
    return (
        not first.runs.isdisjoint(second.runs)
        or _stands_whole(first, second)
        or _stands_whole(second, first)
    )


def quotes(part: str, whole: str) -> bool:
    """Whether all of `part` stands in `whole`, apart from case, spacing and punctuation."""
    return _stands_whole(read(part), read(whole))


def repeated_spans(text: str, other: str) -> list[Span]:
    """The stretches of `text` that repeat `other`, as slice bounds, in order and merged."""
    stretches = list(_repeated_units(read(text), read(other)))
    if not stretches:
        return []
    at = places(text)
    spans: list[Span] = []
    for first, stop in stretches:
        start, end = at[first][0], at[stop - 1][1]
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def read(text: str) -> Reading:
    """A session's saves all meet the same served texts. Only a few long ones are kept."""
    return _read_short(text) if len(text) <= 400 else _read_long(text)


def _read_afresh(text: str) -> Reading:
    if text.isascii():
        units = tuple(ascii_words(text))
        weights = [_WORD] * len(units)
        runs = frozenset(zip(*(units[i:] for i in range(WORDS_IN_A_RUN)), strict=False))
    else:
        matches = list(UNIT.finditer(fold(text)))
        units = tuple(match[0] for match in matches)
        weights = [_WEIGHTS[match.lastgroup or "word"] for match in matches]
        runs = frozenset(units[start:stop] for start, stop in run_bounds(weights))
    phrase = f" {' '.join(units)} "
    return Reading(units, weights, runs, phrase, sum(weights) >= WORDS_IN_A_WHOLE * _WORD)


_read_short = lru_cache(maxsize=512)(_read_afresh)
_read_long = lru_cache(maxsize=4)(_read_afresh)


def fold(text: str) -> str:
    # The text is decomposed already, so NFD only puts accents in order and keeps the length.
    return normalize("NFD", text.translate(_CASELESS))


def run_bounds(weights: list[int]) -> Iterator[Span]:
    """From each unit on, the shortest stretch that weighs as much as a run."""
    start = weight = 0
    for stop, added in enumerate(weights, 1):
        weight += added
        while weight >= WORDS_IN_A_RUN * _WORD:
            yield start, stop
            weight -= weights[start]
            start += 1


def _stands_whole(part: Reading, whole: Reading) -> bool:
    return part.can_stand_whole and part.phrase in whole.phrase


def _repeated_units(text: Reading, other: Reading) -> Iterator[Span]:
    if _stands_whole(text, other):
        yield 0, len(text.units)
    elif other.runs:
        for start, stop in run_bounds(text.weights):
            if text.units[start:stop] in other.runs:
                yield start, stop
    elif other.can_stand_whole:
        for start in range(len(text.units)):
            stop = start + len(other.units)
            if text.units[start:stop] == other.units:
                yield start, stop


def places(text: str) -> list[Span]:
    """Where each unit stands in the text as it was written."""
    if text.isascii() and text.isprintable():
        return [match.span() for match in _ASCII_UNIT.finditer(text)]
    origin = [index for index, character in enumerate(text) for _ in _CASELESS[ord(character)]]
    return [
        (origin[match.start()], origin[match.end() - 1] + 1) for match in UNIT.finditer(fold(text))
    ]
