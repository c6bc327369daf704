"""CLAUDE.md and its like, as one note for each bullet, paragraph, fence or row of a table.

A bullet under "Never do these:" means the opposite alone, so each note starts with all that
leads to it.
"""

import re
from collections.abc import Iterator
from typing import Any

from governance.import_entries import Entry
from governance.lib.validation import NOTE_LENGTH
from ingestion.readers.memory import notes
from ingestion.readers.memory.documents import Paths, documents
from ingestion.readers.memory.outline import (
    COMMENT,
    LEAD_LENGTH,
    POINTER,
    Block,
    blocks,
    introduces,
)
from memory.models.note import Kind
from memory.text.chunking import chunks

_CONTEXT_LENGTH = 1000
_OPENING = r"[\W\d_]*(?:(?:important|critical)\W+)?(?:you )?"
_FORBIDS = re.compile(
    _OPENING + r"(?:never|avoid|must not|(?:do not|don['’]?ts?)(?! (?:forget|hesitate|worry)))\b",
    re.IGNORECASE,
)
_REQUIRES = re.compile(_OPENING + r"(?:always|must|ask (?:first|before))(?![\w-])", re.IGNORECASE)


def only_points(body: str) -> bool:
    """As `@AGENTS.md` does, or a symbolic link that was checked out as a file."""
    words = body.split(maxsplit=50)
    return bool(words) and all(POINTER.fullmatch(word) for word in words)


def entries(
    name: str, body: str, known: dict[str, Any], stem: str, paths: Paths
) -> Iterator[Entry]:
    """`known` is what the front matter gives every note."""
    if (found := blocks(body)) is None:
        yield from documents(name, stem, body, paths, notes.owner(known))
        return
    for block in found:
        place, lead = f"{name}, line {block.line}", _context(block)
        if only_points(block.text) and block.text.startswith("@"):
            yield notes.skipped(place, "It points to another file, which isn't followed.")
        elif COMMENT.fullmatch(block.text):
            yield notes.skipped(place, "It is a comment.")
        elif not block.is_code:
            for text in notes.pieces(block.text, f"{lead} ".lstrip()):
                yield from notes.notes(place, known | {"text": text, "kind": _kind(block)}, {})
        elif len(text := f"{lead}\n{block.text}".strip()) <= NOTE_LENGTH:
            yield from notes.notes(place, known | {"text": text, "kind": _kind(block)}, {})
        else:
            title = " ".join(re.findall(r"\w+", " ".join((*block.headings, *block.leads)[-2:])))
            wanted = f"{stem} - {title[:80].strip() or 'code'}"
            yield from documents(
                place, wanted, f"{lead}\n\n{block.text}", paths, notes.owner(known)
            )


def _context(block: Block) -> str:
    parts = [" > ".join(map(_brief, block.headings)), *map(_brief, block.leads)]
    ended = (p if p.rstrip("*_ ").endswith(tuple(":：.!?。")) else f"{p}:" for p in parts if p)
    context = " ".join(ended)
    return context if len(context) <= _CONTEXT_LENGTH else f"…{context[-_CONTEXT_LENGTH:]}"


def _brief(lead: str) -> str:
    """A long lead is a note of its own as well. Its two ends say what it is and what follows."""
    if len(lead) <= LEAD_LENGTH:
        return lead
    start = chunks(lead, LEAD_LENGTH // 2)[0].rstrip()
    return f"{start} … {lead[-LEAD_LENGTH // 2 :].split(' ', 1)[-1]}"


def _kind(block: Block) -> str:
    nearest = (*block.headings, *block.leads)[-1:]
    # A sub-point under a whole sentence explains it, and isn't itself forbidden or required.
    nearest = tuple(lead for lead in nearest if not block.leads or introduces(lead))
    for words in ("" if block.is_code else block.text, *nearest):
        if _FORBIDS.match(words):
            return Kind.ANTI_PATTERN.value
        if _REQUIRES.match(words):
            return Kind.CONSTRAINT.value
    return Kind.FACT.value
