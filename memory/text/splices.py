"""The difference between two texts or two lists, as the splices that turn one into the other."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeVar

from memory.text.diff import matched, shared_length

T = TypeVar("T")

# `[start, end, replacement]`, as JSON holds it. The positions are those before any is made.
Splice = list[Any]


def between_lists(old: list[str], new: list[str]) -> list[Splice]:
    return [
        [was.start, was.stop, new[now.start : now.stop]]
        for same, was, now in matched(old, new)
        if not same
    ]


def between_texts(old: str, new: str) -> list[Splice]:
    """Compare by lines, and then trim each changed stretch to the characters that differ."""
    if old.startswith(new):
        return [[len(new), len(old), ""]] if old != new else []
    lines = old.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, lines))]
    found = []
    for first, stop, replacement in between_lists(lines, new.splitlines(keepends=True)):
        was, now = old[offsets[first] : offsets[stop]], "".join(replacement)
        head = shared_length(was, now)
        tail = shared_length(was[head:][::-1], now[head:][::-1])
        found.append([offsets[first] + head, offsets[stop] - tail, now[head : len(now) - tail]])
    return found


def on_list(values: Sequence[T], splices: Sequence[Splice]) -> list[T]:
    result = list(values)
    for start, end, replacement in reversed(splices):
        result[start:end] = replacement
    return result


def on_text(text: str, splices: Sequence[Splice]) -> str:
    parts, done = [], 0
    for start, end, replacement in splices:
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])
