"""Keeps the search index in step with the items in memory."""

from collections.abc import Sequence
from typing import Any

from memory import sql
from memory.models import ItemType, Note, Passage, Status
from memory.text.keywords import keywords


def add(note: Note) -> None:
    columns = {"item_type": ItemType.NOTE.value, **_identity(note), **_filters(note)}
    sql.rows(
        f"""INSERT INTO memory_passage ({", ".join(columns)}, position, embedded_with, lexemes)
            VALUES ({", ".join(["%s"] * len(columns))}, 0, '', to_tsvector('english', %s))""",
        [*columns.values(), " ".join(keywords(columns["text"]))],
    )


def refresh(note: Note) -> None:
    """A change that leaves the words and scope alone keeps the vector."""
    active = note.status == Status.ACTIVE
    if active and Passage.objects.filter(**_identity(note)).update(**_filters(note)):
        return
    Passage.objects.filter(item_id=note.id).delete()
    if active:
        add(note)


def save_vectors(model: str, passage_ids: Sequence[int], vectors: Sequence[Sequence[float]]) -> int:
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


def _identity(note: Note) -> dict[str, Any]:
    labels = " ".join([note.key, *note.tags, *note.entities]).strip()
    return {
        "item_id": note.id,
        "company_id": note.company_id,
        "agent_id": note.agent_id,
        "project_id": note.project_id,
        "subject": note.subject,
        "text": "\n".join(part for part in (note.text, note.summary, labels) if part),
    }


def _filters(note: Note) -> dict[str, Any]:
    return {
        "kind": str(note.kind),
        "trust": str(note.trust),
        "origin": str(note.origin),
        "tags": note.tags,
        "entities": note.entities,
        "at": note.created_at,
        "expires_at": note.expires_at,
    }
