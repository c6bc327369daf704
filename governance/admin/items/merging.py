"""Carries what a person typed over to a document that changed while they typed."""

from typing import NamedTuple

from memory.text.diff import matched


class _Edit(NamedTuple):
    start: int
    stop: int
    lines: list[str]


def merge(seen: str, typed: str, now: str) -> str | None:
    """Both sets of changes to `seen`, or None if they touch the same line."""
    base = seen.split("\n")
    theirs = _edits(base, now)
    mine = [edit for edit in _edits(base, typed) if edit not in theirs]
    merged: list[str] = []
    at = 0
    for edit in sorted([*theirs, *mine], key=lambda edit: (edit.start, edit.stop)):
        if edit.start < at:
            return None
        merged += [*base[at : edit.start], *edit.lines]
        at = edit.stop
    return "\n".join([*merged, *base[at:]])


def _edits(base: list[str], text: str) -> list[_Edit]:
    lines = text.split("\n")
    return [
        _Edit(before.start, before.stop, lines[after.start : after.stop])
        for same, before, after in matched(base, lines)
        if not same
    ]
