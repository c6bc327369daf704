"""The terms that keyword search indexes and looks for."""

from itertools import pairwise

import regex

from memory.text.characters import UNSPACED, CharacterMap, ascii_words, caseless, normalize

MAX_KEYWORD_LENGTH = 64

# Accents, and the optional vowel points of Hebrew and Arabic. Other marks are part of the spelling.
_ACCENT = regex.compile(
    r"[[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]"
    r"&&\p{M}]|\u0640",
    regex.V1,
)
# Letters that Unicode doesn't take apart, and that people type without their stroke.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
_FOLDED = CharacterMap(lambda c: _ACCENT.sub("", caseless(c)).translate(_PLAIN_LETTERS))

# Korean has spaces, but joins particles to its words.
_PAIRED = rf"[{UNSPACED}[\p{{Hangul}}&&\p{{L}}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_PAIRED}]"
_TERM = regex.compile(rf"(?:({_PAIRED}\p{{M}}*))+|{_SPACED}[{_SPACED}\p{{M}}]*", regex.V1)
_RUN_END = regex.compile(rf"{_PAIRED}\p{{M}}*+(?!{_PAIRED})", regex.V1)


def keywords(text: str) -> list[str]:
    """The text's terms in order. They hold only letters, digits and marks: no query syntax."""
    terms = ascii_words(text) if text.isascii() else _terms(text)
    return [term[:MAX_KEYWORD_LENGTH] for term in terms]


def index_terms(text: str) -> list[str]:
    """Also each run's last character, which starts no pair and may be searched for alone."""
    ends = [] if text.isascii() else _RUN_END.findall(_folded(text))
    return [*keywords(text), *dict.fromkeys(ends)]


def is_paired(character: str) -> bool:
    """Whether its script is indexed in pairs of characters."""
    return bool(_RUN_END.match(character))


def overlap(a: str, b: str) -> float:
    """The share of the two texts' keywords that both have, from 0 to 1."""
    first, second = set(keywords(a)), set(keywords(b))
    return len(first & second) / len(first | second) if first and second else 0.0


def _terms(text: str) -> list[str]:
    terms: list[str] = []
    for match in _TERM.finditer(_folded(text)):
        characters = match.captures(1)
        if len(characters) > 1:
            terms.extend(left + right for left, right in pairwise(characters))
        else:
            terms.append(match[0])
    return terms


def _folded(text: str) -> str:
    return normalize("NFC", text.translate(_FOLDED))
