"""Stores passages' vectors, and swaps one model's for another's."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db import transaction

from memory import sql
from memory.search.embedders.meaning import Meaning

# By passage.
Meanings = Mapping[int, Meaning | None]


@transaction.atomic
def add(company_id: UUID, model: str, meanings: Meanings) -> None:
    """Store them beside any other model's, for the passages that still exist."""
    given = {passage_id: one for passage_id, one in meanings.items() if one}
    if not given:
        return
    # One writer at a time, so that ids are committed in order. Sketches rely on that.
    sql.rows("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"vectors/{company_id}"])
    drop_other_widths(company_id, model, len(next(iter(given.values())).vector))
    sql.rows(
        """INSERT INTO memory_embedding
               (passage_id, company_id, agent_id, project_id, subject, model, vector)
           SELECT p.*, %(model)s, given.vector::halfvec
           FROM (SELECT id, company_id, agent_id, project_id, subject FROM memory_passage
                 WHERE id = ANY(%(ids)s::bigint[]) FOR KEY SHARE SKIP LOCKED) p
           JOIN unnest(%(ids)s::bigint[], string_to_array(%(vectors)s, ';')) AS given (id, vector)
               USING (id)
           ORDER BY id ON CONFLICT (passage_id, model) DO NOTHING""",
        {
            "model": model,
            "ids": sql.array_literal(given),
            "vectors": ";".join(sql.vector_literal(one.vector) for one in given.values()),
        },
    )
    if signs := {passage_id: one.signs for passage_id, one in given.items() if one.signs}:
        sql.rows(
            """INSERT INTO memory_tokensigns (passage_id, model, signs)
               SELECT id, %(model)s::text, signs
               FROM unnest(%(ids)s::bigint[], %(signs)s::bytea[]) AS given (id, signs)
               WHERE EXISTS (SELECT FROM memory_embedding
                             WHERE passage_id = given.id AND model = %(model)s::text
                             FOR KEY SHARE SKIP LOCKED)
               ON CONFLICT DO NOTHING""",
            {"model": model, "ids": sql.array_literal(signs), "signs": [*signs.values()]},
        )


def switch_over(model: str, passage_ids: Sequence[int], refused: Sequence[int] = ()) -> int:
    """Mark those that have this model's vector as done, and drop their others. No save waits.

    One that the model refused is done too, or it would hold up the rest for ever.
    """
    [(count,)] = sql.rows(
        """WITH done AS (
               UPDATE memory_passage SET embedded_with = %(model)s, predates_signs = false
               WHERE id IN (
                   SELECT id FROM memory_passage p WHERE id = ANY(%(ids)s::bigint[]) AND (
                       id = ANY(%(refused)s::bigint[]) OR
                       (SELECT true FROM memory_embedding
                        WHERE passage_id = p.id AND model = %(model)s))
                   FOR NO KEY UPDATE SKIP LOCKED)
               RETURNING id
           ), outdated AS (
               DELETE FROM memory_embedding
               WHERE passage_id = ANY(ARRAY(SELECT id FROM done)) AND model <> %(model)s
           )
           SELECT count(*) FROM done""",
        {
            "model": model,
            "ids": sql.array_literal(passage_ids),
            "refused": sql.array_literal(refused),
        },
    )
    return int(count)


def drop_other_widths(company_id: UUID, model: str, width: int) -> None:
    """An endpoint has changed its model and kept the name, so the old vectors are of no use."""
    of_model = "FROM memory_embedding WHERE company_id = %s AND model = %s"
    stored = sql.rows(
        f"SELECT vector_dims(vector) {of_model} ORDER BY model, agent_id, id LIMIT 1",
        [company_id, model],
    )
    if stored and stored[0][0] != width:
        drop(company_id, model)


@transaction.atomic
def drop(company_id: UUID, model: str) -> None:
    params = [company_id, model]
    sql.rows("DELETE FROM memory_embedding WHERE company_id = %s AND model = %s", params)
    sql.rows(
        "UPDATE memory_passage SET embedded_with = '' WHERE company_id = %s AND embedded_with = %s",
        params,
    )
