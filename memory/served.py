"""What a session has been given, from its receipts."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import UUID

from memory import sql
from memory.text.wording import statements
from memory.trust import MARKED

# A session that was handed a source is marked anyway. Comparing only finds what came from it.
SOURCE_COMPARED = 200_000

_GIVEN = """SELECT DISTINCT item.id, item.version
            FROM memory_receipt r, unnest(r.item_ids, r.versions) AS item (id, version)
            WHERE r.session_id = %(session)s"""
# A row with no trust is something other than a note.
_NOTES = f"""
SELECT given.id::text, coalesce(late.trust, h.trust), h.text, h.summary, h.key,
       nullif(h.tags || h.entities, '{{}}'), nullif(h.metadata, '{{}}')
FROM ({_GIVEN}) given
LEFT JOIN LATERAL (
    SELECT id, version, trust, text, summary, key, tags, entities, metadata
    FROM memory_historicalnote h WHERE h.id = given.id AND h.version = given.version LIMIT 1
) h ON true
LEFT JOIN memory_latemark late
    ON late.note_id = h.id AND h.trust <> 'outside'
       AND h.version BETWEEN late.first_version AND late.last_version
WHERE %(all)s OR h.id IS NULL OR h.trust IN {MARKED} OR late.id IS NOT NULL
"""


def _of_versions(name: str, texts: str, labels: str) -> str:
    return f"""
    UNION ALL
    SELECT h.id::text,
           coalesce((SELECT late.trust FROM memory_latemark late
                     WHERE late.{name}_id = h.id AND h.trust <> 'outside'
                       AND h.version BETWEEN late.first_version AND late.last_version
                     ORDER BY late.trust = 'outside' DESC LIMIT 1), h.trust),
           ARRAY[{texts}], {labels}
    FROM given JOIN memory_historical{name} h USING (id, version)"""


# A message goes by its session, which outlasts retention.
_OTHERS = f"""
WITH given AS ({_GIVEN} AND item.id = ANY(%(ids)s::uuid[]))
SELECT * FROM (
    SELECT p.id::text, p.trust, ARRAY[p.text], NULL::jsonb FROM memory_paragraph p
    WHERE p.id IN (SELECT unnest(h.paragraph_ids)
                   FROM given JOIN memory_historicaldocument h USING (id, version))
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
{_of_versions("task", "h.title, h.description, h.done_when, h.progress", "NULL")}
    UNION ALL
    SELECT h.id::text, h.trust, h.hard_rules || h.do_not_touch || ARRAY[
               h.name, h.one_liner, h.stage, h.business_model, h.ideal_customer, h.positioning,
               h.brand_voice, h.monetisation, h.known_weaknesses, h.current_focus], NULL
    FROM given JOIN memory_historicalprofile h USING (id, version)
    UNION ALL
    SELECT s.id::text, 'outside', ARRAY[left(s.text, {SOURCE_COMPARED})], NULL
    FROM given JOIN memory_source s USING (id)
{_of_versions("action", "h.title, h.description", "h.metrics_before")}
{_of_versions("episode", "h.summary, h.outcome", "h.metrics_before || h.metrics_after")}
) other (id, trust, texts, labels) WHERE %(all)s OR trust IN {MARKED}
"""


class Served(NamedTuple):
    # As text, because few of these are ever needed.
    item_id: str
    trust: str


def texts(session_id: UUID, *, marked_only: bool) -> Iterator[tuple[Served, str]]:
    """The words given, at today's trust. One passage of a document counts as all of it."""
    params = {"session": session_id, "all": not marked_only}
    others = []
    for item_id, trust, *fields, metadata in sql.rows(_NOTES, params):
        if trust is None:
            others.append(item_id)
        else:
            said = statements(*fields, _parsed(metadata))
            yield from ((Served(item_id, trust), text) for text in said)
    if others:
        found = sql.rows(_OTHERS, params | {"ids": sql.array_literal(others)})
        for item_id, trust, said, labels in found:
            said += statements(None, _parsed(labels))
            yield from ((Served(item_id, trust), text) for text in said if text)


def _parsed(column: str | None) -> Any:
    """A raw query gives JSON as text, in which the strings would run together."""
    return json.loads(column) if column else None
