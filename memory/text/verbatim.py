"""Whether a text is only whole sentences of another, meaning what they meant there."""

from collections.abc import Iterable, Iterator

import regex

from memory.text.sentences import LIST_MARKER, WRAPPED, sentences

# Nobody wraps a line shorter than this, so one that has no full stop is a remark of its own.
_SHORTEST_WRAPPED = 60
_FORMATTING = str.maketrans({"`": None, "\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"'})
_FORBIDS = regex.compile(
    r"\b(?:never|not|no|none|avoid|stop|forbid\w*|banned|wrong)\b|n't\b", regex.IGNORECASE
)


def is_sentences_of(part: str, whole: str) -> bool:
    """Say whether all of `part` is whole sentences of `whole`, in their order.

    Case, spacing, quotation marks, a list's markers and a last full stop don't count. Other
    punctuation does, as a question isn't an order. An item under "Never do these:" needs that line.
    """
    wanted = [sentence for sentence, _ in _read(part)]
    said = (sentence for sentence, lead in _read(whole) if not lead or lead in wanted)
    return bool(wanted) and all(sentence in said for sentence in wanted)


def without_sentences_of(text: str, others: Iterable[str]) -> str:
    """Return what the text says besides what the others do."""
    known = {sentence for other in others for sentence, lead in _read(other) if not lead}
    return "\n".join(sentence for sentence in sentences(text) if _bare(sentence) not in known)


def _read(text: str) -> Iterator[tuple[str, str]]:
    """Give each sentence, with the forbidding lead-in that it stands under, if any."""
    lead, listed = "", False
    for line in WRAPPED.sub(_unwrapped, text).splitlines():
        said = [_bare(sentence) for sentence in sentences(LIST_MARKER.sub("", line))]
        if said and listed and not LIST_MARKER.match(line):
            lead = ""
        yield from ((sentence, lead) for sentence in said)
        listed = LIST_MARKER.match(line) is not None if said else listed
        if said and said[-1].endswith(":") and _FORBIDS.search(said[-1]):
            lead = said[-1]


def _unwrapped(line_break: regex.Match[str]) -> str:
    text = line_break.string
    above = text[text.rfind("\n", 0, line_break.start()) + 1 : line_break.start()]
    below = text[line_break.end() : line_break.end() + 200].partition("\n")[0]
    runs_on = len(above) >= _SHORTEST_WRAPPED or above.endswith(",") or "." in below
    return " " if runs_on or _FORBIDS.fullmatch(above.split()[-1]) else "\n"


def _bare(sentence: str) -> str:
    return " ".join(sentence.translate(_FORMATTING).casefold().split()).lstrip('"').rstrip('.!。"')
