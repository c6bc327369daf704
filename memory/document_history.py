"""Works out what a document's earlier versions held.

Only the document itself has its whole text and list of paragraphs. Each version keeps the splices
that undo it, so history grows with what changed, and the latest versions are the quickest to read.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from memory import sql
from memory.text import splices
from memory.text.splices import Splice

T = TypeVar("T")

# A document's id, and the number of one of its versions.
Key = tuple[UUID, int]

# One statement, so that a write in between can't part a document from its splices.
_WITH_UNDOING = """
SELECT d.id, d.version, d.{column}, coalesce((
    SELECT json_agg(json_build_array(version, {column}_undo) ORDER BY version DESC, history_id DESC)
    FROM memory_historicaldocument WHERE id = d.id AND version > oldest), '[]')::text
FROM unnest(%s::uuid[], %s::int[]) AS wanted (id, oldest) JOIN memory_document d USING (id)
"""


def texts(oldest: Mapping[UUID, int]) -> Iterator[tuple[Key, str]]:
    """Give each document's texts, from the latest back to the version named."""
    return _backwards("text", oldest, splices.on_text)


def paragraph_ids(oldest: Mapping[UUID, int]) -> Iterator[tuple[Key, list[UUID]]]:
    """Give each document's lists of paragraphs, from the latest back to the version named."""
    return _backwards("paragraph_ids", oldest, _on_ids)


def at(
    read: Callable[[Mapping[UUID, int]], Iterator[tuple[Key, T]]], wanted: Iterable[Key]
) -> dict[Key, T]:
    """Return what `texts` or `paragraph_ids` gives for just these versions."""
    keys = set(wanted)
    oldest = dict(sorted(keys, reverse=True))
    return {key: value for key, value in read(oldest) if key in keys}


def load(versions: Sequence[Any]) -> None:
    """Fill in many versions at once. Each would otherwise ask for its own when it is read."""
    keys = [(version.id, version.version) for version in versions]
    said, listed = at(texts, keys), at(paragraph_ids, keys)
    for key, version in zip(keys, versions, strict=True):
        # One that has just been erased holds nothing.
        version.text, version.paragraph_ids = said.get(key, ""), listed.get(key, [])


def _backwards(
    column: str, oldest: Mapping[UUID, int], undo: Callable[[T, list[Splice]], T]
) -> Iterator[tuple[Key, T]]:
    if not oldest:
        return
    wanted = [sql.array_literal(oldest), sql.array_literal(oldest.values())]
    for id_, latest, value, undoing in sql.rows(_WITH_UNDOING.format(column=column), wanted):
        yield (id_, latest), value
        for version, steps in json.loads(undoing):
            value = undo(value, steps)
            yield (id_, version - 1), value


def _on_ids(ids: list[UUID], steps: list[Splice]) -> list[UUID]:
    return splices.on_list(ids, [[start, end, [*map(UUID, back)]] for start, end, back in steps])
