"""Documents of a length that is allowed, at paths that are valid, stable and distinct."""

import hashlib
from collections.abc import Iterator
from typing import Any

import regex

from governance.import_entries import Entry, EntryType
from governance.rules import document_paths
from governance.rules.revisions import MOST_PARAGRAPHS
from memory.documents import day_of_log
from memory.models.document import MEMORY
from memory.text import paragraphs
from memory.text.characters import INVISIBLE, normalize
from memory.text.chunking import chunks

# Leaves room for a mark and a part's number within a path's 200 characters.
_STEM_LENGTH = 160
_UNFIT = regex.compile(rf"[[^\p{{L}}\p{{M}}\p{{N}} _.,()&+@'-]{INVISIBLE}]+", regex.V1)
_EDGES = regex.compile(r"^[^\p{L}\p{N}_]+|[^\p{L}\p{M}\p{N}_)+-]+$")


class Paths:
    """A path depends on the file's own name alone, unless two files ask for the same one."""

    def __init__(self, top: str) -> None:
        # A zip of skills/ alone has lost that folder as its wrapping.
        self._top = top if top.rstrip("/").lower() in document_paths.FOLDERS else ""
        self._taken: set[str] = set()

    def claim(self, stem: str, name: str, folder: str = "topics") -> str:
        """`stem` is the wanted path without .md, and `name` the file that wants it."""
        path = f"{stem}.md"
        if not (path == MEMORY or day_of_log(path)) or path in self._taken:
            path = f"{_fitted(self._top + stem, folder)}.md"
        while path in self._taken:
            path = f"{path.removesuffix('.md')[:_STEM_LENGTH]}-{_mark(name + path)}.md"
        self._taken.add(path)
        return path


def documents(
    place: str, stem: str, text: str, given: Paths, about: dict[str, Any], folder: str = "topics"
) -> Iterator[Entry]:
    first = given.claim(stem, place, folder)
    parts = _parts(text.strip("\n").rstrip(), document_paths.longest(first, in_library=False))
    for number, part in enumerate(parts, 1):
        path = first if number == 1 else given.claim(f"{first[:-3]} (part {number})", place, folder)
        remark = f"Part {number} of {len(parts)}." if len(parts) > 1 else ""
        yield Entry(EntryType.DOCUMENT, place, {"path": path, "text": part}, remark=remark, **about)


def _parts(text: str, most: int) -> list[str]:
    """Parted between paragraphs. Only the first part has the lower limit of a MEMORY.md."""
    pieces = paragraphs.split(text)
    if max(len(text), len(paragraphs.join(pieces))) <= most and len(pieces) <= MOST_PARAGRAPHS:
        return [text]
    parts: list[list[str]] = [[]]
    room = most
    for whole in pieces:
        fits = len(whole) < document_paths.DOCUMENT_LENGTH - 2 and (
            any(parts) or len(whole) < most - 2
        )
        for piece in [whole] if fits else _smaller(whole, most - 2):
            if len(piece) + 2 > room or len(parts[-1]) == MOST_PARAGRAPHS:
                parts.append([])
                room = document_paths.DOCUMENT_LENGTH
            parts[-1].append(piece)
            room -= len(piece) + 2
    return [paragraphs.join(part) for part in parts if part]


def _smaller(piece: str, most: int) -> list[str]:
    return [inner for chunk in chunks(piece, most) for inner in paragraphs.split(chunk)]


def _fitted(stem: str, folder: str) -> str:
    names = normalize("NFC", stem).split("/")
    if len(names) > 1 and names[0].lower() in document_paths.FOLDERS:
        folder = names.pop(0).lower()
    fitted = [_EDGES.sub("", _UNFIT.sub("-", name)) or "untitled" for name in names]
    path = "/".join([folder, *fitted])
    if fitted == names and len(path) <= _STEM_LENGTH + 25:
        return path
    # Names that differ only in what was dropped must not meet.
    return f"{_EDGES.sub('', path[:_STEM_LENGTH])}-{_mark(stem)}"


def _mark(name: str) -> str:
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
