"""The knowledge graph that an MCP memory server keeps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from governance.import_entries import Entry
from governance.lib.validation import LABEL_LENGTH, NOTE_LENGTH
from ingestion.readers import values
from ingestion.readers.memory import notes, records

# The second of each is how mem0's graph spells it.
_ENDS = (("from", "source"), ("relationType", "relationship"), ("to", "target", "destination"))


def is_relation(row: dict[str, Any]) -> bool:
    return "relationType" in row or all(not row.keys().isdisjoint(keys) for keys in _ENDS)


def relation(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    """Its ends needn't be entities in the file: the sentence stands alone."""
    start, verb, end = (notes.line(next(filter(None, map(row.get, keys)), "")) for keys in _ENDS)
    if not (start and verb and end):
        raise ValueError("A relation needs “from”, “to” and “relationType”.")
    known = {"text": f"{start} {verb.replace('_', ' ')} {end}", "entities": _labels(start, end)}
    return notes.notes(place, known | {"trust": row.get("trust")}, {"relation": verb})


def _record(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    if is_relation(row):
        yield from relation(place, row)
        return
    if not (name := notes.line(row.get("name"))):
        raise ValueError("It is neither an entity with a name nor a relation.")
    sort = notes.line(row.get("entityType"))
    sort = "" if sort.lower() == "default" else sort
    said = row.get("observations") or []
    if not said and not sort:
        yield notes.skipped(place, "It is an entity with no observations.")
    elif not said:
        known = {"text": f"{name}: {sort}", "entities": _labels(name), "trust": row.get("trust")}
        yield from notes.notes(place, known, {})
    lead = f"{name} ({sort}): " if sort else f"{name}: "
    for number, observation in enumerate(said if isinstance(said, list) else [said], 1):
        at = f"{place}, observation {number}"
        try:
            for entry in _observation(at, lead, name, observation):
                yield (
                    replace(entry, outside=True) if notes.says_outside(row.get("trust")) else entry
                )
        except ValueError as error:
            yield notes.bad(at, str(error))


def _observation(place: str, lead: str, name: str, said: Any) -> Iterator[Entry]:
    parts = said if isinstance(said, dict) else {"text": said}
    if not (text := notes.line(parts.get("text") or parts.get("content"))):
        raise ValueError("It has no text.")
    if len(lead) > NOTE_LENGTH // 2:
        raise ValueError("Its entity's name is too long for a note to carry.")
    at = values.time(parts.get("timestamp") or parts.get("createdAt"))
    known = {"entities": _labels(name), "created_at": at, "trust": parts.get("trust")}
    for piece in notes.pieces(text, lead):
        yield from notes.notes(place, known | {"text": piece}, {})


def _labels(*names: str) -> list[str]:
    """A name too long for a label is still in the text."""
    return [name for name in names if len(name) <= LABEL_LENGTH]


FORMAT = records.Format(
    "MCP memory file",
    lambda row: (
        "relationType" in row or "entityType" in row or {"name", "observations"} <= set(row)
    ),
    partial(records.each, _record),
)
