"""Loads the items behind some hits, without the ORM, which would take longer than the search.

A passage exists only while its item is in memory and in that place, so reading the two in one
statement also drops a hit that has gone since it was found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db.models import prefetch_related_objects

from memory import item_types, sql, values
from memory.models import Agent, Document, Message, Note, Source
from memory.search.query import Hit
from memory.text.snippets import snippet
from memory.versions import Kept

# These can be long, and the passage stands in for them.
_LEFT_OUT = {Document: ("text", "paragraph_ids"), Message: ("content",), Source: ("text",)}
_MARKDOWN = ("document", "source")


@dataclass(frozen=True)
class Result:
    """An item, with the passage of it that matched. A document's passages differ in trust."""

    item: Kept | Message | Source
    hit: Hit
    text: str
    snippet: str
    trust: str


def load(hits: Sequence[Hit], query: str, reader: Agent | None) -> list[Result]:
    found: dict[int, tuple[Any, str, str]] = {}
    for type_name in {hit.type for hit in hits}:
        ids = [hit.passage_id for hit in hits if hit.type == type_name]
        found |= _of_type(item_types.ALL[type_name].model, ids, reader)
    return [
        Result(item, hit, text, snippet(text, query, is_markdown=hit.type in _MARKDOWN), trust)
        for hit in hits
        if hit.passage_id in found
        for item, text, trust in [found[hit.passage_id]]
    ]


def _of_type(model: Any, ids: list[int], reader: Agent | None) -> dict[int, tuple[Any, str, str]]:
    names = _columns(model)
    rows = sql.prepared(
        f"""SELECT p.id, p.text, p.trust, p.version, item.* FROM memory_passage p, LATERAL (
                SELECT {", ".join(f'"{name}"' for name in names)} FROM {model._meta.db_table}
                WHERE id = p.item_id OFFSET 0) item
            WHERE p.id = ANY(%s::bigint[])""",
        [sql.array_literal(ids)],
    )
    found = {}
    for passage_id, text, trust, past_version, *columns in rows:
        item = model.from_db("default", names, columns)
        if past_version:
            item = next((one for one in values.past_of(item) if one.version == past_version), None)
        if item is None:
            continue
        if reader and item.agent_id == reader.id:
            model.agent.field.set_cached_value(item, reader)
        found[passage_id] = item, item.text if model is Note else text, trust
    for name in ("agent", "project"):
        field = getattr(model, name).field
        items = (item for item, _, _ in found.values() if getattr(item, field.attname))
        prefetch_related_objects([item for item in items if not field.is_cached(item)], name)
    return found


@cache
def _columns(model: Any) -> list[str]:
    fields = [f for f in model._meta.concrete_fields if f.name not in _LEFT_OUT.get(model, ())]
    return [field.attname for field in fields]
