"""One search over every type of item, as far as the reader may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from governance import validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import reading
from memory.models import Message, Note, Passage, Reading
from memory.scope import Scope
from memory.search.candidates import Filters
from memory.search.query import Query
from memory.search.ranking import Hit
from memory.text.chunking import snippet
from memory.versions import Kept


@dataclass(frozen=True)
class Result:
    """An item, with the passage of it that matched. A document's passages differ in trust."""

    item: Kept | Message
    score: float
    text: str
    snippet: str
    trust: str


@dataclass(frozen=True)
class Found:
    results: list[Result]
    mode: str
    notice: str | None


def search(
    *,
    actor: Actor,
    scope: Scope,
    query: str,
    filters: Filters,
    limit: int,
    related_only: bool = False,
) -> Found:
    actor.require(Can.READ)
    prepared = Query(validation.text(query, "query", validation.QUERY_LENGTH, required=True))
    if actor.agent:
        filters = replace(filters, without_outside=actor.session is None)
    else:
        scope = replace(scope, any_agent=True, any_project=True, any_subject=True)
        if "message" in filters.types:
            filters = replace(filters, transcripts_of=lookups.transcript_owners(actor))
    hits = prepared.run(scope, filters, related_only=related_only)[:limit]
    results = _results(actor, scope, hits, prepared.text)
    reading.hand_over(actor, [result.item for result in results], Reading.SEARCH)
    return Found(results, prepared.mode, prepared.notice)


def _results(actor: Actor, scope: Scope, hits: Sequence[Hit], query: str) -> list[Result]:
    items: dict[UUID, Any] = {}
    for type_name in {hit.type for hit in hits}:
        rows = {
            "note": lambda: lookups.notes(actor, scope),
            "document": lambda: lookups.documents(actor, scope).defer("text", "paragraph_ids"),
            "task": lambda: lookups.tasks(actor, scope),
            "message": lambda: lookups.messages(actor),
            "profile": lambda: lookups.profiles(actor),
        }[type_name]()
        items |= rows.in_bulk([hit.item_id for hit in hits if hit.type == type_name])
    wanted = Passage.objects.filter(id__in=[hit.passage_id for hit in hits if hit.type != "note"])
    passages = {
        id_: (text, trust) for id_, text, trust in wanted.values_list("id", "text", "trust")
    }
    results = []
    for hit in hits:
        item = items.get(hit.item_id)
        if item and (isinstance(item, Note) or hit.passage_id in passages):
            text, trust = passages.get(hit.passage_id) or (item.text, item.trust)
            results.append(Result(item, hit.score, text, snippet(text, query), trust))
    return results
