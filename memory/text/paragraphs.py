"""Cuts Markdown into the pieces that each carry a trust.

A Markdown parser would let an unclosed fence or a lazy line swallow its neighbours, and so their
trust. These rules are plainer: a paragraph, a heading, a list item or a whole fence is one piece.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from memory.text.diff import matched

_ITEM = re.compile(r" ?(?:[-*+]|\d{1,9}[.)])[ \t]")
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})(.*)")
# Python takes some control characters for white space. They stay in a piece, to be screened.
_BLANK = " \t\n\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def split(text: str, not_fences: Collection[int] = ()) -> list[str]:
    lines = text.split("\n")
    fenced = inside_fences(["" if at in not_fences else line for at, line in enumerate(lines)])
    pieces: list[list[str]] = []
    is_open = False
    for number, line in enumerate(lines):
        if number in fenced:
            pieces[-1].append(line)
        elif not line.strip(_BLANK):
            is_open = False
        else:
            heading = _HEADING.match(line)
            if heading or not is_open or _ITEM.match(line):
                pieces.append([])
            pieces[-1].append(line)
            is_open = not heading
    return [trimmed("\n".join(piece)) for piece in pieces]


def split_edited(text: str, before: list[str]) -> list[str]:
    """Like `split`, for an edit of these pieces.

    Pieces that were appended one by one can hold fences that pair up only when read together.
    Those stay unpaired, or any edit would make one piece of all that lies between them.
    """
    if split(join(before)) == before:
        return split(text)
    old = [line for piece in before for line in _lines(piece)]
    new = [(at, line) for at, line in enumerate(map(trimmed, text.split("\n"))) if line]
    stretches = matched([line for line, _ in old], [line for _, line in new])
    kept = (pair for same, was, now in stretches if same for pair in zip(was, now, strict=True))
    return split(text, {new[now][0] for was, now in kept if not old[was][1]})


def trimmed(text: str) -> str:
    return text.rstrip(_BLANK)


def join(pieces: Iterable[str]) -> str:
    parts: list[str] = []
    for piece in pieces:
        parts += [gap(parts[-1], piece), piece] if parts else [piece]
    return "".join(parts)


def gap(before: str, after: str) -> str:
    """What keeps two pieces apart, without loosening a list."""
    return "\n" if _ITEM.match(before) and _ITEM.match(after) else "\n\n"


def _lines(piece: str) -> Iterator[tuple[str, bool]]:
    """Give the lines that aren't blank, each with whether it is part of a whole fence."""
    lines = [trimmed(line) for line in piece.split("\n")]
    fenced = inside_fences(lines)
    return ((line, at in fenced or at + 1 in fenced) for at, line in enumerate(lines) if line)


def inside_fences(lines: list[str]) -> set[int]:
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
