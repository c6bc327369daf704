"""The SQL that finds passages worth ranking: by keyword, by meaning, and near-copies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory import sql
from memory.models import Passage
from memory.scope import Scope
from memory.text.keywords import keywords

# Ranking costs time for every term, and a long query's longest words say the most.
MOST_TERMS = 24


@dataclass(frozen=True)
class Filters:
    """Within one filter any value matches, but an item needs all the tags and entities."""

    types: Sequence[str] = ("note",)
    kinds: Sequence[str] = ()
    trusts: Sequence[str] = ()
    origins: Sequence[str] = ()
    tags: Sequence[str] = ()
    entities: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    # These keep one owner's, project's or subject's items and drop the general ones.
    agent_id: UUID | None = None
    company_only: bool = False
    project_id: UUID | None = None
    subject: str = ""
    # What the reader may not have: a stranger's raw words, and other agents' transcripts.
    without_outside: bool = False
    transcripts_of: Sequence[UUID] | None = None

    @property
    def is_narrow(self) -> bool:
        return replace(self, types=(), without_outside=False) != Filters(types=())

    def where(self) -> tuple[str, list[Any]]:
        given = [
            (condition, value)
            for condition, value in (
                ("p.item_type = ANY(%s)", list(self.types)),
                ("p.kind = ANY(%s)", list(self.kinds)),
                ("p.trust = ANY(%s)", list(self.trusts)),
                ("p.origin = ANY(%s)", list(self.origins)),
                ("p.tags @> %s::text[]", list(self.tags)),
                ("p.entities @> %s::text[]", list(self.entities)),
                ("p.at >= %s", self.since),
                ("p.at <= %s", self.until),
                ("p.agent_id = %s", self.agent_id),
                ("(p.agent_id IS NULL) = %s", self.company_only),
                ("p.project_id = %s", self.project_id),
                ("p.subject = %s", self.subject),
                ("p.outside <> %s", self.without_outside),
                (
                    "(p.session_id IS NULL OR p.agent_id = ANY(%s::uuid[]))",
                    self.transcripts_of is not None and sql.array_literal(self.transcripts_of),
                ),
                ("(p.expires_at IS NULL OR p.expires_at > %s)", timezone.now()),
            )
            if value
        ]
        return " AND ".join(condition for condition, _ in given), [value for _, value in given]


class Candidate(NamedTuple):
    """Ids come as text and times as seconds: most are thrown away, so parsing them is waste."""

    item_id: str
    score: float
    at: float
    embedded_with: str
    type: str
    passage_id: int


def _candidate(score: str) -> str:
    return f"""p.item_id::text, {score} AS score, date_part('epoch', p.at), p.embedded_with,
               p.item_type, p.id"""


def by_keyword(scope: Scope, filters: Filters, query: str, depth: int) -> list[Candidate]:
    terms = sorted(dict.fromkeys(keywords(query)), key=len, reverse=True)[:MOST_TERMS]
    if not terms:
        return []
    in_scope, scope_params = scope.where("p")
    filtered, filter_params = filters.where()
    found = sql.rows(
        f"""SELECT {_candidate("ts_rank(p.lexemes, query)")}
            FROM memory_passage p, to_tsquery('english', %s) query
            WHERE p.lexemes @@ query AND {in_scope} AND {filtered}
            ORDER BY score DESC, p.at DESC, p.id DESC LIMIT %s""",
        [" | ".join(terms), *scope_params, *filter_params, depth],
    )
    return [Candidate(*row) for row in found]


def by_meaning(
    scope: Scope, filters: Filters, model: str, vector: str, depth: int
) -> list[Candidate]:
    """An exact scan of the reader's vectors."""
    filtered, filter_params = filters.where()
    if filters.is_narrow:
        # Few passages pass, so pick them first and fetch only their vectors.
        in_scope, scope_params = scope.where("p")
        query = f"""
            SELECT {_candidate("-(e.vector <#> %s::halfvec)")}
            FROM memory_passage p JOIN memory_embedding e ON e.passage_id = p.id
            WHERE e.model = %s AND {in_scope} AND {filtered}
            ORDER BY score DESC, p.id LIMIT %s"""
    else:
        # Most pass, so sort first and look up passages only until there are enough.
        in_scope, scope_params = scope.where("e")
        query = f"""
            SELECT {_candidate("-nearest.distance")}
            FROM (SELECT e.passage_id, e.vector <#> %s::halfvec AS distance
                  FROM memory_embedding e WHERE e.model = %s AND {in_scope}
                  ORDER BY distance, e.passage_id OFFSET 0) nearest,
            LATERAL (SELECT * FROM memory_passage p
                     WHERE p.id = nearest.passage_id AND {filtered} OFFSET 0) p
            ORDER BY nearest.distance, nearest.passage_id LIMIT %s"""
    found = sql.rows(query, [vector, model, *scope_params, *filter_params, depth])
    return [Candidate(*row) for row in found]


def near_copies(scope: Scope, text: str, most: int) -> list[tuple[UUID, str]]:
    """Notes that share most of the text's words. It needs no embedder, so a save may ask.

    The words are dealt into three hands. A note that lacks two of them still holds one whole.
    """
    words = list(dict.fromkeys(keywords(text)))[:60]
    hands = [words[start::3] for start in range(3)] if len(words) >= 9 else _each_but_one(words)
    query = " | ".join(f"({' & '.join(hand)})" for hand in hands if hand)
    if not query:
        return []
    in_scope, scope_params = scope.where("p")
    filtered, filter_params = Filters(types=["note"]).where()
    found = sql.rows(
        f"""SELECT p.item_id, (SELECT text FROM memory_note WHERE id = p.item_id)
            FROM memory_passage p, to_tsquery('english', %s) query
            WHERE p.lexemes @@ query AND {in_scope} AND {filtered}
            ORDER BY ts_rank(p.lexemes, query) DESC, p.id DESC LIMIT %s""",
        [query, *scope_params, *filter_params, most],
    )
    return [(note_id, text) for note_id, text in found]


def _each_but_one(words: list[str]) -> list[list[str]]:
    if len(words) < 3:
        return [words]
    return [words[:skipped] + words[skipped + 1 :] for skipped in range(len(words))]


def awaiting_vectors(company_id: UUID, model: str) -> QuerySet[Passage]:
    # Two ranges use the index, which "not equal" would not.
    other_model = Q(embedded_with__lt=model) | Q(embedded_with__gt=model)
    return Passage.objects.filter(other_model, company_id=company_id)
