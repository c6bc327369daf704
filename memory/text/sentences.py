"""Splitting text into sentences."""

from collections.abc import Iterator

import regex

from memory.text.characters import HAN_OR_KANA

_ENDING = regex.compile(
    r"(?P<stop>[\p{Sentence_Terminal}\u2026\u037e]+)(?P<closers>[\p{Pe}\p{Pf}\"'*_]*)(?P<gap>\s*)"
)
# These two match backwards from a full stop.
_NEVER_LAST = regex.compile(
    r"(?r)(?<![\w.'\u2019+#/-])"
    r"(?:(?i:e\.g|i\.e|cf|vs|viz|z\.b|bzw|mrs?|dr|prof)|Ms|St|\p{Lu}(?<!\d ?\p{Lu}))"
    r"|^\s{0,8}\d{1,3}"
)
_SELDOM_LAST = regex.compile(
    r"(?r)(?<![\w.])(?i:etc|inc|ltd|co|corp|approx|ca|incl|excl|dept|fig|nr|tel|ext|min|max"
    r"|jan|feb|aug|sept?|oct|nov|dec|(?:\p{L}\.){1,3}\p{L})|\bNo"
)
# A line that breaks in the middle of a sentence.
WRAPPED = regex.compile(r"(?<=[\p{L}\p{N},])[ \t]?\n[ \t]{0,8}(?=\p{Ll}+[\s,.])")
LIST_MARKER = regex.compile(r"^\s*+(?:[-*+>]|\d{1,3}[.)])\s+")
# Three words, or five characters of a script that has no spaces.
_SAYS_SOMETHING = regex.compile(rf"\w\W++\w++\W++\w|{HAN_OR_KANA}{{5}}|\p{{Thai}}{{12}}", regex.V1)
_HAN_OR_KANA = regex.compile(HAN_OR_KANA, regex.V1)


def sentences(text: str) -> list[str]:
    """The sentences, each as written but without the white space around it.

    Where a full stop could be either ("Ask J. Smith"), the text stays in one piece.
    """
    parts = (part.strip() for line in text.splitlines() for part in _split(line))
    return [part for part in parts if part]


def _split(line: str) -> Iterator[str]:
    start = 0
    for ending in _ENDING.finditer(line):
        if _ends_sentence(line, ending):
            yield line[start : ending.end()]
            start = ending.end()
    yield line[start:]


def _ends_sentence(line: str, ending: regex.Match[str]) -> bool:
    stop, following = ending["stop"], line[ending.end() : ending.end() + 1]
    if not ending["gap"]:
        if ending["closers"] or stop[-1] in ".\u2026":
            return False
        if stop[-1] in "!?\uff0e":  # Also found inside URLs and numbers.
            return bool(_HAN_OR_KANA.match(following))
        return True
    if following.islower() and (ending["closers"] or stop.endswith(("..", "\u2026"))):
        return False
    if stop != "." or ending["closers"]:
        return True
    if _NEVER_LAST.match(line, 0, ending.start()):
        return False
    return following.isupper() or not _SELDOM_LAST.match(line, 0, ending.start())


def statements_in(text: str, longest: int) -> list[str]:
    """The sentences and list items that could each stand as a note. Each is in the text."""
    found = []
    for line in WRAPPED.sub(" ", text).splitlines():
        if not line.lstrip().startswith("#"):
            found += sentences(LIST_MARKER.sub("", line))
    return [one for one in found if len(one) <= longest and _SAYS_SOMETHING.search(one)]
