"""Cuts Markdown into the pieces that each carry a trust.

A Markdown parser would let an unclosed fence or a lazy line swallow its neighbours, and so their
trust. These rules are plainer: a paragraph, a heading, a list item or a whole fence is one piece.
"""

import re
from collections.abc import Iterable

_ITEM = re.compile(r" ?(?:[-*+]|\d{1,9}[.)])[ \t]")
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})(.*)")


def split(text: str) -> list[str]:
    lines = text.split("\n")
    fenced = _inside_fences(lines)
    pieces: list[list[str]] = []
    is_open = False
    for number, line in enumerate(lines):
        if number in fenced:
            pieces[-1].append(line)
        elif not line.strip():
            is_open = False
        else:
            heading = _HEADING.match(line)
            if heading or not is_open or _ITEM.match(line):
                pieces.append([])
            pieces[-1].append(line)
            is_open = not heading
    return ["\n".join(piece).rstrip() for piece in pieces]


def join(pieces: Iterable[str]) -> str:
    parts: list[str] = []
    for piece in pieces:
        parts += [gap(parts[-1], piece), piece] if parts else [piece]
    return "".join(parts)


def gap(before: str, after: str) -> str:
    """What keeps two pieces apart, without loosening a list."""
    return "\n" if _ITEM.match(before) and _ITEM.match(after) else "\n\n"


def _inside_fences(lines: list[str]) -> set[int]:
    """The lines after an opening fence, through its closing one. An unclosed fence has none."""
    inside: set[int] = set()
    opened_at, opening = 0, ""
    for number, line in enumerate(lines):
        if not (fence := _FENCE.match(line)):
            continue
        if not opening:
            opened_at, opening = number, fence[1]
        elif fence[1].startswith(opening) and not fence[2].strip():
            inside.update(range(opened_at + 1, number + 1))
            opening = ""
    return inside
