"""Keeps an agent's replies out of contexts when what it had been given is withdrawn or erased."""

from collections.abc import Collection, Mapping
from datetime import datetime
from uuid import UUID

from memory import sql
from memory.models import Session, WithheldReplies

# A reply may have been offered to the later sessions of its agent and subject, so those follow.
_WITHHOLD = """
WITH readers AS (
    SELECT r.session_id AS id, min(r.created_at) AS since
    FROM (SELECT session_id, created_at, item_ids, versions FROM memory_receipt
          WHERE company_id = %(company)s AND item_ids && %(items)s::uuid[]
          UNION ALL
          SELECT session_id, created_at, item_ids, versions FROM memory_oldreading
          WHERE company_id = %(company)s) r
    CROSS JOIN unnest(r.item_ids, r.versions) AS item (id, version)
    LEFT JOIN unnest(%(narrowed)s::uuid[], %(starts)s::int[], %(stops)s::int[])
        AS run (id, start, stop) ON run.id = item.id
    WHERE r.session_id IS NOT NULL AND item.id = ANY(%(items)s::uuid[])
      AND (start IS NULL OR item.version >= start AND item.version < stop)
    GROUP BY r.session_id
), first_replies AS (
    SELECT m.agent_id, m.subject, min(m.created_at) AS since
    FROM readers JOIN memory_message m ON m.session_id = readers.id
    WHERE m.role = 'assistant' AND m.created_at >= readers.since GROUP BY 1, 2
), followers AS (
    SELECT s.id, f.since FROM first_replies f JOIN memory_session s USING (agent_id, subject)
    WHERE EXISTS (SELECT FROM memory_receipt WHERE session_id = s.id AND created_at >= f.since)
       OR EXISTS (SELECT FROM memory_oldreading WHERE session_id = s.id AND created_at >= f.since)
)
INSERT INTO memory_withheldreplies (session_id, since, batch_id)
SELECT id, min(since), %(batch)s::uuid
FROM (SELECT * FROM readers UNION ALL SELECT * FROM followers) misled GROUP BY id"""

_KEEP_READINGS = """
INSERT INTO memory_oldreading (company_id, session_id, created_at, item_ids, versions)
SELECT %(company)s, session_id, min(at), array_agg(id), array_agg(version) FROM (
    SELECT session_id, item.id, item.version, min(r.created_at) AS at
    FROM memory_receipt r, unnest(item_ids, versions) AS item (id, version)
    WHERE r.company_id = %(company)s AND r.created_at < %(before)s
      AND EXISTS (SELECT FROM memory_message WHERE session_id = r.session_id)
    GROUP BY 1, 2, 3) given
GROUP BY session_id"""


def withhold(
    company_id: UUID, ids: Collection[UUID], only: Mapping[UUID, range], batch_id: UUID | None
) -> None:
    """Withhold the replies of whoever read these items, or for those in `only` these versions."""
    sql.rows(
        _WITHHOLD,
        {
            "company": company_id,
            "batch": batch_id,
            "items": sql.array_literal(ids),
            "narrowed": sql.array_literal(only),
            "starts": sql.array_literal(run.start for run in only.values()),
            "stops": sql.array_literal(run.stop for run in only.values()),
        },
    )


def withhold_all(session: Session) -> None:
    """Withhold the replies of a session for which nothing says what it had been given."""
    WithheldReplies.objects.get_or_create(session=session, since=session.created_at, batch_id=None)


def release(batch_id: UUID) -> None:
    WithheldReplies.objects.filter(batch_id=batch_id).delete()


def keep_readings(company_id: UUID, before: datetime) -> None:
    """Save what `withhold` needs of the receipts that are about to be deleted."""
    sql.rows(_KEEP_READINGS, {"company": company_id, "before": before})
