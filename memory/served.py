"""What a session has been given, from its receipts."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from memory import document_history, sql
from memory.text.wording import statements
from memory.trust import MARKED, Trust, is_marked

# A session that was handed a source is marked anyway. Comparing only finds what came from it.
SOURCE_COMPARED = 200_000

_GIVEN = """SELECT * FROM unnest(%(ids)s::uuid[], %(versions)s::int[])
            WITH ORDINALITY AS item (id, version, place)"""
# A row with no trust is something other than a note.
_NOTES = f"""
SELECT given.id::text, coalesce(late.trust, h.trust), h.fields_marked, given.version,
       h.text, h.summary, h.key,
       nullif(h.tags || h.entities, '{{}}'), nullif(h.metadata, '{{}}')
FROM ({_GIVEN}) given
LEFT JOIN LATERAL (
    SELECT id, version, trust, text, summary, key, tags, entities, metadata, fields_marked
    FROM memory_historicalnote h WHERE h.id = given.id AND h.version = given.version LIMIT 1
) h ON true
LEFT JOIN memory_latemark late
    ON late.note_id = h.id AND h.trust <> 'outside'
       AND h.version BETWEEN late.first_version AND late.last_version
WHERE %(all)s OR h.id IS NULL OR h.trust IN {MARKED} OR late.id IS NOT NULL OR h.fields_marked
ORDER BY given.place
"""


def _of_versions(name: str, texts: str, labels: str) -> str:
    return f"""
    UNION ALL
    SELECT h.id::text,
           coalesce((SELECT late.trust FROM memory_latemark late
                     WHERE late.{name}_id = h.id AND h.trust <> 'outside'
                       AND h.version BETWEEN late.first_version AND late.last_version
                     ORDER BY late.trust = 'outside' DESC LIMIT 1), h.trust),
           {texts}, {labels}
    FROM given JOIN memory_historical{name} h USING (id, version)"""


# A person's assignment isn't marked by what the agent has written beside it.
_TASK_TEXTS = """CASE WHEN %(all)s OR NOT h.assignment_trusted
                           OR (SELECT from_outside FROM memory_task WHERE id = h.id)
                 THEN ARRAY[h.title, h.description, h.done_when] END || ARRAY[h.progress]"""
# A message goes by its session, which outlasts retention.
_OTHERS = f"""
WITH given AS ({_GIVEN})
SELECT * FROM (
    (SELECT p.id::text, p.trust, ARRAY[p.text], NULL::jsonb FROM memory_paragraph p
     WHERE p.id = ANY(%(paragraphs)s::uuid[]) ORDER BY p.created_at)
    UNION ALL
    SELECT d.id::text,
           coalesce((SELECT trust FROM memory_paragraph WHERE document_id = d.id AND version = 1
                     AND trust = 'outside' LIMIT 1), 'unchecked'),
           ARRAY[regexp_replace(d.path, '^[^/]*/|[.]md$', '', 'g')], NULL
    FROM given JOIN memory_document d USING (id) WHERE d.path_marked AND d.path ~ '[a-zA-Z]{{3}}|/'
    UNION ALL
    SELECT m.session_id::text, m.trust, ARRAY[m.content],
           jsonb_build_array(m.speaker, m.tool, m.metadata)
    FROM given JOIN memory_message m USING (id)
{_of_versions("task", _TASK_TEXTS, "NULL")}
    UNION ALL
    SELECT h.id::text, h.trust, h.hard_rules || h.do_not_touch || ARRAY[
               h.name, h.one_liner, h.stage, h.business_model, h.ideal_customer, h.positioning,
               h.brand_voice, h.monetisation, h.known_weaknesses, h.current_focus], NULL
    FROM given JOIN memory_historicalprofile h USING (id, version)
    UNION ALL
    SELECT s.id::text, 'outside', ARRAY[left(s.text, {SOURCE_COMPARED})], NULL
    FROM given JOIN memory_source s USING (id)
{_of_versions("action", "ARRAY[h.title, h.description]", "h.metrics_before")}
{_of_versions("episode", "ARRAY[h.summary, h.outcome]", "h.metrics_before || h.metrics_after")}
) other (id, trust, texts, labels) WHERE %(all)s OR trust IN {MARKED}
"""


class Served(NamedTuple):
    # As text, because few of these are ever needed.
    item_id: str
    trust: str


class Given(NamedTuple):
    item_id: str
    version: int


def texts(session_id: UUID) -> Iterator[tuple[Served, str]]:
    """Give all the words that a session was given."""
    found = sql.rows(
        """SELECT DISTINCT item.id::text, item.version
           FROM memory_receipt r, unnest(r.item_ids, r.versions) AS item (id, version)
           WHERE r.session_id = %s""",
        [session_id],
    )
    return texts_of([Given(*row) for row in found], marked_only=False)


def texts_of(given: Sequence[Given], *, marked_only: bool) -> Iterator[tuple[Served, str]]:
    """Give these versions' words at today's trust. A document's passage counts as all of it."""
    others = []
    for item_id, trust, fields_marked, version, *fields in _rows(_NOTES, given, marked_only):
        if trust is None:
            others.append(Given(item_id, version))
            continue
        text, *labels, metadata = fields
        if marked_only and fields_marked and not is_marked(trust):
            text, trust = None, Trust.UNCHECKED.value
        said = statements(text, *labels, _parsed(metadata))
        yield from ((Served(item_id, trust), text) for text in said)
    keys = [(UUID(one.item_id), one.version) for one in others]
    listed = document_history.at(document_history.paragraph_ids, keys)
    paragraphs = sql.array_literal(set().union(*listed.values()))
    for item_id, trust, said, labels in _rows(_OTHERS, others, marked_only, paragraphs=paragraphs):
        said += statements(None, _parsed(labels))
        yield from ((Served(item_id, trust), text) for text in said if text)


def _rows(
    query: str, given: Sequence[Given], marked_only: bool, **more: str
) -> list[tuple[Any, ...]]:
    if not given:
        return []
    ids, versions = map(sql.array_literal, zip(*given, strict=True))
    return sql.rows(query, {"ids": ids, "versions": versions, "all": not marked_only} | more)


def _parsed(column: str | None) -> Any:
    """A raw query gives JSON as text, in which the strings would run together."""
    return json.loads(column) if column else None
