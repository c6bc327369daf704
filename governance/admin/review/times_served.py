"""How often an agent has lately been given each item."""

import json
from collections.abc import Mapping
from typing import Any

from django.db.models import IntegerField, QuerySet
from django.db.models.expressions import RawSQL

from memory import sql
from memory.models import Agent, Company, Note

# Counting stops at this many of the agent's reads in sessions, and as many with none.
READS_COUNTED = 1000
# Receipts have no index by agent, so those with no session are sought among the company's latest.
COMPANY_READS_SEARCHED = 20_000

_COUNTS = """
WITH latest_sessions AS (
    SELECT id, created_at FROM memory_session WHERE agent_id = %(agent)s
    ORDER BY created_at DESC, id DESC LIMIT %(reads)s
), in_sessions AS (
    SELECT r.item_ids FROM latest_sessions s, LATERAL (
        SELECT item_ids, created_at FROM memory_receipt WHERE session_id = s.id
        ORDER BY created_at DESC LIMIT %(reads)s
    ) r
    ORDER BY s.created_at DESC, s.id DESC, r.created_at DESC LIMIT %(reads)s
), with_no_session AS (
    SELECT item_ids FROM (
        SELECT agent_id, session_id, item_ids FROM memory_receipt WHERE company_id = %(company)s
        ORDER BY created_at DESC, id DESC LIMIT %(searched)s
    ) latest
    WHERE agent_id = %(agent)s AND session_id IS NULL LIMIT %(reads)s
)
SELECT item::text, count(*)
FROM (SELECT unnest(item_ids) FROM in_sessions
      UNION ALL SELECT unnest(item_ids) FROM with_no_session) given (item)
GROUP BY item
"""


def by_item(agent: Agent) -> dict[str, int]:
    """Return how many of the agent's latest reads held each item, by its id as text.

    Only the latest are counted, so that the time doesn't grow with 90 days of receipts.
    """
    params = {
        "agent": agent.id,
        "company": agent.company_id,
        "reads": READS_COUNTED,
        "searched": COMPANY_READS_SEARCHED,
    }
    return dict(sql.rows(_COUNTS, params))


def in_company(company: Company) -> dict[str, int]:
    """Return the same for the latest reads of all its agents."""
    found = sql.rows(
        """SELECT item::text, count(*) FROM (
               SELECT item_ids FROM memory_receipt WHERE company_id = %s
               ORDER BY created_at DESC, id DESC LIMIT %s) latest, unnest(item_ids) item
           GROUP BY item""",
        [company.id, READS_COUNTED],
    )
    return dict(found)


def annotated(notes: QuerySet[Note], agent: Agent) -> QuerySet[Any]:
    """Return the notes with `times_served` on each."""
    return notes.annotate(times_served=count_for("memory_note.id", by_item(agent)))


def count_for(column: str, served: Mapping[str, int]) -> RawSQL:
    """Return the expression for how often the item in this column of ours was served."""
    counted = f"coalesce((%s::jsonb ->> {column}::text)::integer, 0)"
    return RawSQL(counted, [json.dumps(served)], IntegerField())
