"""One search over every type of item, as far as the reader may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils import timezone

from governance import validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import reading
from memory.models import Message, Note, Passage, Reading
from memory.scope import Scope
from memory.search import reranking
from memory.search.filters import Filters
from memory.search.query import Hit, Query
from memory.search.rerankers import RerankerUnavailable
from memory.text.chunking import snippet
from memory.versions import Kept


@dataclass(frozen=True)
class Result:
    """An item, with the passage of it that matched. A document's passages differ in trust."""

    item: Kept | Message
    hit: Hit
    text: str
    snippet: str
    trust: str


@dataclass(frozen=True)
class Found:
    results: list[Result]
    mode: str
    notice: str | None
    reranked: bool
    query: Query


def search(
    *,
    actor: Actor,
    scope: Scope,
    query: str,
    filters: Filters,
    limit: int,
    related_only: bool = False,
    rerank: bool = False,
    now: datetime | None = None,
) -> Found:
    """`now` is when the question was asked, from which words such as "last week" count."""
    actor.require(Can.READ)
    prepared = Query(
        validation.text(query, "query", validation.QUERY_LENGTH, required=True),
        now=(now or timezone.now()).astimezone(ZoneInfo(actor.company.time_zone)),
    )
    if actor.agent:
        filters = replace(filters, without_outside=actor.session is None)
    else:
        scope = replace(scope, any_agent=True, any_project=True, any_subject=True)
        if "message" in filters.types:
            filters = replace(filters, transcripts_of=lookups.transcript_owners(actor))
    most = max(limit, reranking.DEPTH) if rerank else limit
    hits = prepared.run(scope, filters, most, related_only=related_only)
    notices = [prepared.notice]
    if rerank:
        try:
            hits = reranking.reranked(prepared.text, hits)
        except RerankerUnavailable as error:
            rerank = False
            notices.append(f"These weren't reranked. {error}")
    results = _results(actor, scope, hits[:limit], prepared.text)
    reading.hand_over(actor, [result.item for result in results], Reading.SEARCH)
    return Found(results, prepared.mode, " ".join(filter(None, notices)) or None, rerank, prepared)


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
            results.append(Result(item, hit, text, snippet(text, query), trust))
    return results
