"""Cuts long text into pieces, and picks the piece to show."""

import regex

from memory.text.keywords import keywords
from memory.text.sentences import sentences

# About as much as the default embedder reads.
PASSAGE_LENGTH = 1000
SNIPPET_LENGTH = 240
HEADLINE_LENGTH = 100
_BREAKS = ("\n\n", "\n", ". ", "。", "? ", "! ", " ")
# Words that start alike are near enough for choosing a snippet.
_STEM = 5
# What opens a heading, a quotation or a list item. The minus of "-5%" is none of them.
_MARKERS = regex.compile(r"(?:(?:#+|[*+-]+)(?:\s+|$)|>\s*)*+")


def chunks(text: str, most: int = PASSAGE_LENGTH) -> list[str]:
    """Pieces that spell the text, each ending at the best break in its second half."""
    pieces, start = [], 0
    while len(text) - start > most:
        end = start + most
        for mark in _BREAKS:
            if (found := text.rfind(mark, start + most // 2, end)) >= 0:
                end = found + len(mark)
                break
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def snippet(text: str, query: str) -> str:
    """The stretch of the text that has the most of the query's words."""
    if len(text) <= SNIPPET_LENGTH:
        return text
    wanted = {word[:_STEM] for word in keywords(query)}
    pieces = chunks(text, SNIPPET_LENGTH // 2)

    def weight(at: int) -> int:
        found = {word[:_STEM] for word in keywords("".join(pieces[at : at + 2]))}
        return sum(map(len, wanted & found))

    at = max(range(len(pieces) - 1), key=weight)
    before, after = "…" if at else "", "…" if at + 2 < len(pieces) else ""
    return before + "".join(pieces[at : at + 2]).strip() + after


def headline(text: str) -> str:
    """The first sentence, shortened at a word if need be. No model: a save never waits for one."""
    said = (_MARKERS.sub("", sentence, count=1) for sentence in sentences(text))
    first = " ".join(next(filter(None, said), text).split())
    if len(first) <= HEADLINE_LENGTH:
        return first
    return chunks(first, HEADLINE_LENGTH - 1)[0].rstrip(" ,;:") + "…"
