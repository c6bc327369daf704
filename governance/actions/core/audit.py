import json
import uuid
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from governance.access.actor import Actor
from memory import sql
from memory.models.base import Record


def record(actor: Actor, action: str, target: Record, **details: Any) -> None:
    """Log an action. `details` takes ids, counts and choices, never words that someone typed."""
    record_each(actor, action, [(target, details)])


def record_each(actor: Actor, action: str, events: Sequence[tuple[Record, dict[str, Any]]]) -> None:
    if not events:
        return
    shared = [
        timezone.now(),
        actor.company.id,
        action,
        str(actor.type),
        actor.id,
        actor.name,
        actor.key.prefix if actor.key else "",
        str(actor.channel),
        actor.session_id,
    ]
    # As one value, because psycopg is slow to fill in thousands of placeholders.
    rows = [
        {"id": uuid.uuid4(), "type": target.type_name, "target": target.id, "details": details}
        for target, details in events
    ]
    sql.prepared(
        f"""INSERT INTO governance_auditevent
               (created_at, company_id, action, actor_type, actor_id, actor_name, key_prefix,
                channel, session_id, id, target_type, target_id, details)
           SELECT {", ".join(["%s"] * len(shared))}, event.*
           FROM json_to_recordset(%s) AS event (id uuid, type text, target uuid, details jsonb)""",
        [*shared, json.dumps(rows, default=str)],
    )


def actions(actor: Actor) -> list[str]:
    """Return each action in the company's log. This hops along the index, so size is free."""
    found = sql.rows(
        """WITH RECURSIVE seen (action) AS (
               SELECT ''::text
               UNION ALL
               SELECT (SELECT min(action) FROM governance_auditevent
                       WHERE company_id = %s AND action > seen.action)
               FROM seen WHERE action IS NOT NULL
           )
           SELECT action FROM seen WHERE action <> ''""",
        [actor.company.id],
    )
    return [action for (action,) in found]


def in_plain_words(action: str) -> str:
    return action.replace(".", " ").replace("_", " ").capitalize()
