"""Exports from mem0, and from OpenMemory, which is built on it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from governance.errors import Invalid
from governance.import_entries import Entry
from ingestion.readers.memory import mcp, notes, records
from ingestion.readers.memory.transcripts import when
from ingestion.readers.tree import Tree

_TEXT = ("memory", "data", "content", "text")
_READ = ("subject", "tags", "metadata", "trust", *notes.TIMES)
# These change from one export to the next, or mean nothing in a note.
_DROPPED = "id hash score updatedat structuredattributes embedding vector textlemmatized".split()
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TWIN = "memories.jsonl.gz"


def repeats(tree: Tree) -> dict[str, str]:
    """OpenMemory's zip has each memory twice. Only memories.json says whose they are."""
    return {
        name: "It repeats memories.json."
        for name in tree.names()
        if name.lower().endswith(_TWIN) and _is_whole(tree, name[: -len(_TWIN)] + "memories.json")
    }


def _is_whole(tree: Tree, name: str) -> bool:
    found = next((other for other in tree.names() if other.lower() == name.lower()), None)
    try:
        return bool(found and all(r.value is not None for r in records.read(tree, found)))
    except Invalid:
        return False


def _memory(place: str, row: dict[str, Any]) -> Iterator[Entry]:
    if mcp.is_relation(row):
        yield from mcp.relation(place, row)
        return
    state = str(row.get("state") or "").lower()
    if state == "deleted" or _is_deleted({notes.plain(key): row[key] for key in row}):
        yield notes.skipped(place, "It was deleted.")
        return
    rest = {key: value for key, value in row.items() if value not in (None, "", [], {})}
    text = next((rest.pop(key) for key in _TEXT if key in rest), None)
    known, rest = notes.sorted_out(rest, only=_READ)
    known["text"] = text
    dropped = {*_DROPPED, *(["state"] if state == "active" else [])}
    rest = {key: value for key, value in rest.items() if notes.plain(key) not in dropped}
    first, *more = notes.notes(place, known, rest)
    # A number such as 1 would be another memory's in another file.
    if _UUID.fullmatch(str(row.get("id"))) and not more:
        updated = when(row.get("updated_at") or row.get("updatedAt"))
        first = replace(first, source_id=row["id"], source_time=updated or first.created_at)
    yield from (first, *more)


def _is_deleted(row: dict[str, Any]) -> bool:
    if row.get("state"):
        return False
    flags = (str(row.get(flag)).lower() in ("true", "1") for flag in ("deleted", "isdeleted"))
    return bool(row.get("deletedat")) or row.get("event") == "DELETE" or any(flags)


def _open_memory_entries(tree: Tree, name: str) -> Iterator[Entry]:
    """Its rows name their user, app and categories by the ids of other tables."""
    names = {
        str(record.value.get("id")): record.value.get(
            "user_id" if record.under == "user" else "name"
        )
        for record in records.read(tree, name, ("user", "apps", "categories"))
        if record.under and isinstance(record.value, dict)
    }

    def joined(place: str, row: dict[str, Any]) -> Iterator[Entry]:
        row["user_id"] = names.get(str(row.get("user_id")), row.get("user_id"))
        row.setdefault("app", names.get(str(row.pop("app_id", None))))
        if isinstance(ids := row.pop("category_ids", None), list):
            row.setdefault("categories", [names.get(str(one)) for one in ids])
        return _memory(place, row)

    yield from records.each(joined, tree, name)


def _is_mem0(row: dict[str, Any]) -> bool:
    marks = not {"id", "userid", "hash"}.isdisjoint(map(notes.plain, row))
    return isinstance(row.get("memory"), str) or (isinstance(row.get("data"), str) and marks)


MEM0 = records.Format("mem0 export", _is_mem0, partial(records.each, _memory))
OPEN_MEMORY = records.Format(
    "OpenMemory export",
    lambda row: "state" in row and isinstance(row.get("content"), str),
    _open_memory_entries,
)
