"""A second opinion on the best hits, from a model that reads the query and a passage together."""

from dataclasses import replace

from memory import sql
from memory.search import rerankers
from memory.search.query import Hit

DEPTH = 30
# What one unit of the reranker's log-odds adds to a score whose best is 1.
_WEIGHT = 0.02
_LEAD_IN = 200


def reranked(query: str, hits: list[Hit]) -> list[Hit]:
    """Raises RerankerUnavailable. Hits beyond `DEPTH` stay below the others, in their order."""
    texts = _texts([hit.passage_id for hit in hits[:DEPTH]])
    top = [hit for hit in hits[:DEPTH] if hit.passage_id in texts]
    odds = rerankers.score(query, [texts[hit.passage_id] for hit in top])
    added = [_WEIGHT * (value - min(odds)) for value in odds] + [0.0] * len(hits[DEPTH:])
    pairs = list(zip([*top, *hits[DEPTH:]], added, strict=True))
    scale = max([1.0, *(hit.score + more for hit, more in pairs)])
    rescored = [
        replace(
            hit,
            score=(hit.score + more) / scale,
            parts={name: part / scale for name, part in (hit.parts | {"rerank": more}).items()},
        )
        for hit, more in pairs
    ]
    return sorted(rescored, key=lambda hit: -hit.score)


def _texts(passage_ids: list[int]) -> dict[int, str]:
    """A message comes after the end of the one before it, which it may be answering."""
    found = sql.rows(
        f"""SELECT id, concat_ws(E'\\n', (
                   SELECT right(concat_ws(': ', nullif(heading, ''), text), {_LEAD_IN})
                   FROM memory_passage WHERE session_id = p.session_id AND turn = p.turn - 1
                   ORDER BY position DESC LIMIT 1
               ), concat_ws(': ', nullif(heading, ''), text))
            FROM memory_passage p WHERE id = ANY(%s::bigint[])""",
        [sql.array_literal(passage_ids)],
    )
    return dict(found)
