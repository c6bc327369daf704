"""What a session has been given, from its receipts."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from uuid import UUID

from memory import document_history, item_types, sql
from memory.item_types import ItemType
from memory.models import Task
from memory.text.wording import statements, strings_in
from memory.trust import MARKED, Trust, is_marked

# A session that was handed a source is marked anyway. Comparing only finds what came from it.
SOURCE_COMPARED = 200_000

_LATE_TRUST = """coalesce((
    SELECT late.trust FROM memory_latemark late
    WHERE late.item_id = h.id AND h.trust <> 'outside'
      AND h.version BETWEEN late.first_version AND late.last_version
    ORDER BY late.trust = 'outside' DESC LIMIT 1), h.trust)"""
# A person's assignment isn't marked by what the agent has written beside it.
_ASSIGNMENT = """CASE WHEN %(all)s OR NOT h.assignment_trusted
                        OR (SELECT from_outside FROM memory_task WHERE id = h.id) THEN h.{} END"""
# Where a type's row `h` doesn't hold a value as it stands. A message goes by its session, which
# outlasts retention.
_READ_AS = {
    ("note", "labels_marked"): "h.fields_marked",
    **{("task", name): _ASSIGNMENT.format(name) for name in Task.ASSIGNMENT},
    ("message", "id"): "h.session_id",
    ("source", "trust"): "'outside'",
    ("source", "text"): f"left(h.text, {SOURCE_COMPARED})",
}
_DOCUMENTS = """
    (SELECT 0, id, trust, jsonb_build_array(text), NULL::jsonb, false FROM memory_paragraph
     WHERE id = ANY(%(paragraphs)s::uuid[]) ORDER BY created_at)
    UNION ALL
    SELECT place, d.id,
           coalesce((SELECT trust FROM memory_paragraph WHERE document_id = d.id AND version = 1
                     AND trust = 'outside' LIMIT 1), 'unchecked'),
           jsonb_build_array(regexp_replace(d.path, '^[^/]*/|[.]md$', '', 'g')), NULL, false
    FROM given JOIN memory_document d USING (id) WHERE d.path_marked AND d.path ~ '[a-zA-Z]{3}|/'"""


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
    if not given:
        return
    keys = [(UUID(one.item_id), one.version) for one in given]
    listed = document_history.at(document_history.paragraph_ids, keys)
    ids, versions = map(sql.array_literal, zip(*given, strict=True))
    paragraphs = sql.array_literal(set().union(*listed.values()))
    wanted = {"ids": ids, "versions": versions, "paragraphs": paragraphs, "all": not marked_only}
    for item_id, trust, words in sql.rows(_query(), wanted):
        said, labels = json.loads(words)
        if marked_only and not is_marked(trust):
            said, trust = [], Trust.UNCHECKED.value
        for text in (*filter(None, strings_in(said)), *statements(None, labels)):
            yield Served(item_id, trust), text


@cache
def _query() -> str:
    whole = [_words(one) for one in item_types.ALL.values() if one is not item_types.DOCUMENT]
    return f"""
    WITH given AS (SELECT * FROM unnest(%(ids)s::uuid[], %(versions)s::int[])
                   WITH ORDINALITY AS item (id, version, place))
    SELECT id::text, trust, jsonb_build_array(said, labels)::text
    FROM ({" UNION ALL ".join([*whole, _DOCUMENTS])})
        AS words (place, id, trust, said, labels, labels_marked)
    WHERE %(all)s OR trust IN {MARKED} OR labels_marked ORDER BY place"""


def _words(of: ItemType) -> str:
    def read(name: str, otherwise: str = "") -> str:
        if name in of.not_compared:
            return "NULL"
        return _READ_AS.get((of.name, name), otherwise or f"h.{name}")

    row = f"{of.table} WHERE id = given.id"
    if of.name in item_types.KEPT:
        row = f"{of.history_table} WHERE id = given.id AND version = given.version"
    return f"""
    SELECT place, {read("id")}, {_LATE_TRUST if of.marked_by_version else read("trust")},
           jsonb_build_array({", ".join(map(read, of.said))}),
           jsonb_build_array({", ".join(map(read, of.labels))}), {read("labels_marked", "false")}
    FROM given, LATERAL (SELECT * FROM {row} LIMIT 1) h"""
