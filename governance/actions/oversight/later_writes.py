"""Finds what sessions wrote after reading the words that a withdrawal takes out.

No link leads to a paraphrase, so receipts say where one could be, and a person decides.
"""

from collections.abc import Collection, Iterable
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.oversight import copies, withdrawn_versions
from governance.actions.oversight.withdrawal_plan import LaterWrite, Plan
from memory import sql
from memory.item_types import BY_VERSION, ItemType

_GIVEN = """
given AS (
    SELECT r.session_id, r.created_at, item.id, item.version
    FROM memory_receipt r CROSS JOIN unnest(r.item_ids, r.versions) AS item (id, version)
    LEFT JOIN unnest(%(narrowed)s::uuid[], %(starts)s::int[], %(stops)s::int[])
        AS run (id, start, stop) ON run.id = item.id
    WHERE r.company_id = %(company)s AND r.item_ids && %(items)s::uuid[]
      AND r.session_id IS NOT NULL AND item.id = ANY(%(items)s::uuid[])
      AND (start IS NULL OR item.version >= start AND item.version < stop))"""

# A withdrawn session's own work is out already, or is about to be.
_READERS = """
exposed (id, since) AS (
    SELECT session_id, min(created_at) FROM given GROUP BY session_id
    UNION
    SELECT s.id, exposed.since FROM exposed JOIN memory_session s ON s.opened_from = exposed.id),
reader AS (
    SELECT id, min(since) AS since FROM exposed JOIN memory_session s USING (id)
    WHERE s.company_id = %(company)s AND NOT s.withdrawn AND id <> ALL(%(reached)s::uuid[])
    GROUP BY id)"""

_SERVED = "now.status = 'active' AND (now.expires_at IS NULL OR now.expires_at > %(now)s)"


def _versions_of(of: ItemType) -> str:
    """An edit counts if it changed the words, and they haven't gone back since."""
    name = of.name
    written, was, now = (
        f"({', '.join(f'{row}.{field}' for field in of.worded)})" for row in ("h", "was", "now")
    )
    return f"""
    SELECT '{name}', h.id, array_agg(h.version ORDER BY h.version), bool_or(h.change = 'created'),
           (array_agg(h.session_id ORDER BY h.version DESC))[1], max(h.updated_at)
    FROM reader
    JOIN {of.history_table} h ON h.session_id = reader.id AND h.updated_at >= reader.since
    JOIN {of.table} now ON now.id = h.id
    WHERE {_SERVED if name == "note" else of.live.condition.format("now")}
      AND (h.change = 'created' OR h.change = 'edited' AND EXISTS (
          SELECT FROM {of.history_table} was
          WHERE was.id = h.id AND was.version = h.version - 1
            AND {written} <> {was} AND {now} <> {was}))
      AND (h.id, h.version) NOT IN (
          SELECT * FROM unnest(%(undone_ids)s::uuid[], %(undone_versions)s::int[]))
    GROUP BY h.id"""


# An edit or a check makes a new row, in which a paragraph lives on.
_STANDS = """
d.status = 'active' AND NOT p.withdrawn AND (p.id = ANY(d.paragraph_ids) OR EXISTS (
    WITH RECURSIVE heir (id) AS (
        SELECT p.id
        UNION
        SELECT from_id FROM heir JOIN memory_link ON to_id = heir.id
        WHERE kind = 'derived_from' AND from_type = 'paragraph')
    SELECT FROM heir WHERE heir.id = ANY(d.paragraph_ids)))"""

_PARAGRAPHS = f"""
    SELECT 'paragraph', p.id, '{{}}'::int[], true, p.session_id, p.created_at
    FROM reader
    JOIN memory_paragraph p ON p.session_id = reader.id AND p.created_at >= reader.since
    JOIN memory_document d ON d.id = p.document_id
    WHERE {_STANDS}"""

# An approved one stands for what approving wrote. One drafted from feedback isn't the session's.
_PROPOSALS = f"""
    SELECT 'proposal', o.id, '{{}}'::int[], true, o.session_id, o.created_at
    FROM reader
    JOIN governance_proposal o ON o.session_id = reader.id AND o.created_at >= reader.since
    WHERE o.feedback_ids = '{{}}' AND (o.status = 'pending' OR o.status = 'approved' AND (
        EXISTS (SELECT FROM memory_note now
                JOIN memory_historicalnote h ON h.id = now.id AND h.version = o.note_version
                WHERE now.id = o.note_id AND {_SERVED} AND now.id <> ALL(%(reached)s::uuid[])
                  AND (o.target_id IS NULL OR now.text = h.text))
        OR EXISTS (SELECT FROM memory_task now
                   WHERE now.id = o.task_id AND NOT now.withdrawn
                     AND now.id <> ALL(%(reached)s::uuid[]))
        OR EXISTS (SELECT FROM memory_document d JOIN memory_paragraph p ON p.document_id = d.id
                   WHERE d.id = o.document_id AND p.version = o.document_version AND {_STANDS}
                     AND p.id <> ALL(%(reached)s::uuid[]))))"""

_WRITES = f"""
WITH RECURSIVE {_GIVEN}, {_READERS}
SELECT *, count(*) OVER ()
FROM ({" UNION ALL ".join([*map(_versions_of, BY_VERSION.values()), _PARAGRAPHS, _PROPOSALS])})
    AS written (type, id, versions, made, session_id, at)
WHERE id <> ALL(%(reached)s::uuid[])
  AND (%(wanted)s::uuid[] IS NULL OR id = ANY(%(wanted)s::uuid[]))
ORDER BY at DESC, id LIMIT %(most)s"""


def newest(actor: Actor, plan: Plan, most: int) -> tuple[list[LaterWrite], int]:
    """Return the newest writes that could be added to the plan, and how many there are in all."""
    found = sql.rows(_WRITES, _about(actor, plan) | {"wanted": None, "most": most})
    return [LaterWrite(*row[:-1]) for row in found], found[0][-1] if found else 0


def among(actor: Actor, plan: Plan, ids: Collection[UUID]) -> list[LaterWrite]:
    """Return those of these items that could be added to the plan.

    It owes nothing to ranking, so a tick holds even if the embedder stops before it is confirmed.
    """
    found = sql.rows(
        _WRITES, _about(actor, plan) | {"wanted": sql.array_literal(ids), "most": None}
    )
    return joined([LaterWrite(*row[:-1]) for row in found], copied(actor, plan, ids=ids))


def copied(
    actor: Actor, plan: Plan, *, ids: Collection[UUID] | None = None, most: int | None = None
) -> list[LaterWrite]:
    """Return what has the very text of a withdrawn note, whoever wrote it."""
    actor.require(Can.WITHDRAW)
    withdrawn = withdrawn_versions.in_plan(plan)
    return copies.of(actor.company.id, withdrawn, spared=plan.reached, among=ids, most=most)[0]


def joined(of_readers: Iterable[LaterWrite], same_text: Iterable[LaterWrite]) -> list[LaterWrite]:
    """Return each item once. The same text from a session that had read it is surely a copy."""
    found = {write.id: write for write in same_text}
    for write in of_readers:
        is_copy = write.id in found
        found[write.id] = write._replace(is_copy=is_copy, suggested=is_copy)
    return list(found.values())


def versions_read(actor: Actor, plan: Plan, most: int) -> list[tuple[UUID, int]]:
    """Return the plan's items and versions that sessions were given, the most widely read first."""
    found = sql.rows(
        f"""WITH {_GIVEN} SELECT id, version FROM given GROUP BY id, version
            ORDER BY count(DISTINCT session_id) DESC, id, version LIMIT %(most)s""",
        _about(actor, plan) | {"most": most},
    )
    return [(id_, version) for id_, version in found]


def _about(actor: Actor, plan: Plan) -> dict[str, Any]:
    actor.require(Can.WITHDRAW)
    # A task goes back a field at a time, so a later edit of another field would stay.
    undone = [
        (row.item_id, version)
        for row in plan.undoing
        if row.item_type != "document"
        for version in (row.undoes if row.item_type == "task" else row.spoiled_versions)
    ]
    return withdrawn_versions.in_plan(plan).for_sql(actor.company.id) | {
        "reached": sql.array_literal(plan.reached),
        "undone_ids": sql.array_literal(id_ for id_, _ in undone),
        "undone_versions": sql.array_literal(version for _, version in undone),
    }
