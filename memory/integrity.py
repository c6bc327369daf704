"""Finds what the store's writes should never leave behind. Each check is one statement."""

from typing import NamedTuple
from uuid import UUID

from memory import sql
from memory.models import Passage
from memory.search import embedders

# For each searchable type, the condition on which a row `i` has passages.
_INDEXED = {
    "note": "i.status = 'active'",
    "document": "i.status = 'active' AND i.paragraph_ids <> '{}'",
    "source": "i.status = 'active'",
    "task": "NOT i.withdrawn",
    "episode": "NOT i.withdrawn",
    "message": """i.content ~ '[[:alnum:]]'
                  AND NOT (SELECT withdrawn FROM memory_session WHERE id = i.session_id)""",
}
# And what makes a passage `p` of it wrong, besides another scope.
_WRONG = {
    "note": """i.status <> 'active' OR p.trust <> i.trust
               OR (i.kind <> 'episodic' AND NOT starts_with(p.text, i.text))""",
    "document": "i.status <> 'active'",
    "source": "i.status <> 'active' OR p.trust <> 'outside'",
    "task": "i.withdrawn OR p.trust <> i.trust",
    "episode": "i.withdrawn OR p.trust <> i.trust",
    "message": """p.trust <> i.trust
                  OR (SELECT withdrawn FROM memory_session WHERE id = i.session_id)""",
    "profile": "p.trust <> i.trust",
}
# For each type with a history, the column that holds its main words.
_WORDS = {
    "note": "text",
    "document": "path",
    "task": "title",
    "profile": "hard_rules",
    "action": "title",
    "episode": "outcome",
}
_SCOPE = "({0}.company_id, {0}.agent_id, {0}.project_id, {0}.subject)"


class Ref(NamedTuple):
    type: str
    id: UUID
    company_id: UUID


def out_of_index() -> list[Ref]:
    """Items that search can't find, and passages that shouldn't be found as they are."""
    missing = [
        f"""SELECT '{name}', i.id, i.company_id FROM memory_{name} i
            WHERE {indexed} AND NOT EXISTS (SELECT FROM memory_passage WHERE item_id = i.id)"""
        for name, indexed in _INDEXED.items()
    ]
    wrong = [
        f"""SELECT '{name}', p.item_id, p.company_id
            FROM memory_passage p LEFT JOIN memory_{name} i ON i.id = p.item_id
            WHERE p.item_type = '{name}' AND (
                i.id IS NULL OR {fault}
                OR {_SCOPE.format("p")} IS DISTINCT FROM {_SCOPE.format("i")})"""
        for name, fault in _WRONG.items()
    ]
    return _found([*missing, *wrong])


def out_of_history() -> list[Ref]:
    return _found(
        [
            f"""SELECT '{name}', i.id, i.company_id FROM memory_{name} i
                LEFT JOIN memory_historical{name} h USING (id) GROUP BY i.id
                HAVING count(DISTINCT h.version) <> i.version OR NOT bool_or(
                    (h.version, h.trust, h.{words}) = (i.version, i.trust, i.{words}))"""
            for name, words in _WORDS.items()
        ]
    )


def missing_paragraphs() -> list[Ref]:
    return _found(
        [
            """SELECT DISTINCT 'document', d.id, d.company_id
               FROM memory_document d, unnest(d.paragraph_ids) listed
               WHERE NOT EXISTS (SELECT FROM memory_paragraph WHERE id = listed)"""
        ]
    )


def awaiting_vectors() -> int:
    model = embedders.model_name()
    return Passage.objects.exclude(embedded_with=model).count() if model else 0


def _found(queries: list[str]) -> list[Ref]:
    return [Ref(*row) for row in sql.rows(" UNION ".join(queries) + " ORDER BY 1, 2", {})]
