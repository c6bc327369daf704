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
    rows = [
        [uuid.uuid4(), *shared, target.type_name, target.id, json.dumps(details, default=str)]
        for target, details in events
    ]
    sql.rows(
        f"""INSERT INTO governance_auditevent
               (id, created_at, company_id, action, actor_type, actor_id, actor_name, key_prefix,
                channel, session_id, target_type, target_id, details)
           VALUES {", ".join([f"({', '.join(['%s'] * len(rows[0]))})"] * len(rows))}""",
        [value for row in rows for value in row],
    )


def actions(actor: Actor) -> list[str]:
    """Each action that the company's log holds. It hops along the index, so size is free."""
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
