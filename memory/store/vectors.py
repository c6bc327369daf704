from collections.abc import Sequence

from memory import sql


def save(model: str, passage_ids: Sequence[int], vectors: Sequence[Sequence[float]]) -> int:
    """Store vectors for the passages that still exist, and never make a save wait."""
    saved = sql.rows(
        """WITH embedded AS (
               UPDATE memory_passage SET embedded_with = %(model)s
               WHERE id IN (SELECT id FROM memory_passage WHERE id = ANY(%(ids)s::bigint[])
                            FOR UPDATE SKIP LOCKED)
               RETURNING id, company_id, agent_id, project_id, subject
           ), outdated AS (
               DELETE FROM memory_embedding
               WHERE passage_id IN (SELECT id FROM embedded) AND model <> %(model)s
           )
           INSERT INTO memory_embedding
               (passage_id, company_id, agent_id, project_id, subject, model, vector)
           SELECT embedded.*, %(model)s, given.vector::halfvec
           FROM embedded
           JOIN unnest(%(ids)s::bigint[], %(vectors)s::text[]) AS given (id, vector) USING (id)
           ON CONFLICT (passage_id, model) DO UPDATE SET vector = excluded.vector
           RETURNING passage_id""",
        {
            "model": model,
            "ids": list(passage_ids),
            "vectors": [sql.vector_literal(vector) for vector in vectors],
        },
    )
    return len(saved)
