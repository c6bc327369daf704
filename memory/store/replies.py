"""Keeps an agent's replies out of contexts when what it had been given is withdrawn or erased."""

from collections.abc import Collection, Mapping
from datetime import datetime
from uuid import UUID

from memory import sql
from memory.models import Session, WithheldReplies

_READING = "agent_id, session_id, created_at, item_ids, versions"
# What the agent has said in the sessions of `{}` since each one's time, summaries included.
_SAID = """
SELECT s.id AS session_id, said.* FROM {} s, LATERAL (
    SELECT id, false AS is_summary, agent_id, subject, created_at FROM memory_message
    WHERE session_id = s.id AND role = 'assistant'
    UNION ALL
    SELECT id, true, agent_id, subject, created_at FROM memory_historicalnote
    WHERE session_id = s.id AND kind = 'episodic' AND version = 1) said
WHERE said.created_at >= s.since"""
_GIVEN_SESSIONS = "(SELECT * FROM unnest(%s::uuid[], %s::timestamptz[]) AS given (id, since))"
_MISLED = f"""
WITH readings AS (
    SELECT r.agent_id, r.session_id, min(r.created_at) AS since
    FROM (SELECT {_READING} FROM memory_receipt
          WHERE company_id = %(company)s AND item_ids && %(items)s::uuid[]
          UNION ALL SELECT {_READING} FROM memory_oldreading WHERE company_id = %(company)s) r
    CROSS JOIN unnest(r.item_ids, r.versions) AS item (id, version)
    LEFT JOIN unnest(%(narrowed)s::uuid[], %(starts)s::int[], %(stops)s::int[])
        AS run (id, start, stop) ON run.id = item.id
    WHERE item.id = ANY(%(items)s::uuid[])
      AND (start IS NULL OR item.version >= start AND item.version < stop)
    GROUP BY 1, 2
), knowers AS (
    SELECT session_id AS id, since FROM readings WHERE session_id IS NOT NULL
    -- The session that wrote the words had them from its start.
    UNION ALL SELECT id, created_at FROM memory_session WHERE id IN (
        SELECT h.session_id FROM memory_historicalnote h
        LEFT JOIN unnest(%(narrowed)s::uuid[], %(starts)s::int[]) AS run (id, start) USING (id)
        WHERE h.id = ANY(%(items)s::uuid[]) AND h.version >= coalesce(start, 1))
    -- What was read in no session may be behind any of that agent's replies.
    UNION ALL SELECT DISTINCT m.session_id, r.since FROM readings r
    JOIN memory_message m ON m.company_id = %(company)s AND m.created_at >= r.since
    WHERE r.session_id IS NULL AND m.agent_id = r.agent_id
), first_replies AS (
    SELECT agent_id, subject, min(created_at) AS since
    FROM ({_SAID.format("knowers")}) said GROUP BY 1, 2
), followers AS (
    -- Those replies may have been offered to the later sessions of their agent and subject.
    SELECT s.id, f.since FROM first_replies f JOIN memory_session s USING (agent_id, subject)
    WHERE EXISTS (SELECT FROM memory_receipt WHERE session_id = s.id AND created_at >= f.since)
       OR EXISTS (SELECT FROM memory_oldreading WHERE session_id = s.id AND created_at >= f.since)
)
SELECT id, min(since)
FROM (SELECT * FROM knowers UNION ALL SELECT * FROM followers) misled
WHERE id IN (SELECT id FROM memory_session) GROUP BY id"""

_KEEP_READINGS = f"""
INSERT INTO memory_oldreading (company_id, {_READING})
SELECT %(company)s::uuid, agent_id, session_id, min(at), array_agg(id), array_agg(version) FROM (
    SELECT agent_id, session_id, item.id, item.version, min(r.created_at) AS at
    FROM memory_receipt r, unnest(item_ids, versions) AS item (id, version)
    WHERE r.company_id = %(company)s AND r.created_at < %(before)s AND CASE
        WHEN session_id IS NOT NULL
            THEN EXISTS (SELECT FROM memory_message WHERE session_id = r.session_id)
        ELSE (agent_id, item.id, item.version) NOT IN (
            SELECT agent_id, unnest(item_ids), unnest(versions) FROM memory_oldreading
            WHERE company_id = %(company)s AND session_id IS NULL) END
    GROUP BY 1, 2, 3, 4) given
GROUP BY agent_id, session_id"""


def withhold(
    company_id: UUID, ids: Collection[UUID], only: Mapping[UUID, range], batch_id: UUID | None
) -> None:
    """Withhold the replies of whoever had these items, or for those in `only` these versions."""
    if misled := _misled(company_id, ids, only):
        sql.rows(
            f"""INSERT INTO memory_withheldreplies (session_id, since, batch_id)
                SELECT *, %s::uuid FROM {_GIVEN_SESSIONS} s""",
            [batch_id, *_as_columns(misled)],
        )


def count_affected(company_id: UUID, ids: Collection[UUID], only: Mapping[UUID, range]) -> int:
    """Return in how many conversations `withhold` would hide anything."""
    query = f"SELECT count(DISTINCT session_id) FROM ({_SAID.format(_GIVEN_SESSIONS)}) said"
    return int(sql.rows(query, _as_columns(_misled(company_id, ids, only)))[0][0])


def _misled(
    company_id: UUID, ids: Collection[UUID], only: Mapping[UUID, range]
) -> dict[UUID, datetime]:
    """Return the sessions that knew the words, each with the time since which it has."""

    def knowing(ids: Collection[UUID]) -> dict[UUID, datetime]:
        given = {
            "company": company_id,
            "items": sql.array_literal(ids),
            "narrowed": sql.array_literal(only),
            "starts": sql.array_literal(run.start for run in only.values()),
            "stops": sql.array_literal(run.stop for run in only.values()),
        }
        return dict(sql.rows(_MISLED, given))

    first = knowing(ids)
    # A summary with no subject is given to every customer's sessions, unlike a message.
    general = (
        f"SELECT id FROM ({_SAID.format(_GIVEN_SESSIONS)}) s WHERE is_summary AND subject = ''"
    )
    summaries = [id_ for (id_,) in sql.rows(general, _as_columns(first))]
    return (knowing(summaries) if summaries else {}) | first


def _as_columns(sessions: Mapping[UUID, datetime]) -> list[str]:
    return [
        sql.array_literal(sessions),
        sql.array_literal(map(datetime.isoformat, sessions.values())),
    ]


def withhold_all(session: Session) -> None:
    """Withhold the replies of a session for which nothing says what it had been given."""
    WithheldReplies.objects.get_or_create(session=session, since=session.created_at, batch_id=None)


def release(batch_id: UUID) -> None:
    WithheldReplies.objects.filter(batch_id=batch_id).delete()


def keep_readings(company_id: UUID, before: datetime) -> None:
    """Save what `withhold` needs of the receipts that are about to be deleted."""
    sql.rows(_KEEP_READINGS, {"company": company_id, "before": before})
