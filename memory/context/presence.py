"""Which sorts of thing a scope has at all. Most lack several, and one query then spares several."""

from typing import NamedTuple

from memory import sql
from memory.scope import Scope

_OF_OWNER = "company_id = %(company)s AND agent_id = %(agent)s"
_OF_COMPANY = "company_id = %(company)s AND agent_id IS NULL"


class Presence(NamedTuple):
    """False means surely none. True may be for another project or subject."""

    documents: bool
    profiles: bool
    tasks: bool
    actions: bool
    messages: bool
    # Values of notes that have an end.
    past: bool
    overlaps: bool


def _in_either(table: str, condition: str = "true") -> str:
    return " OR ".join(
        f"EXISTS (SELECT FROM {table} WHERE {owner} AND {condition})"
        for owner in (_OF_OWNER, _OF_COMPANY)
    )


_QUERY = f"""SELECT
    {_in_either("memory_document", "status = 'active'")},
    EXISTS (SELECT FROM memory_profile WHERE company_id = %(company)s),
    {_in_either("memory_task")},
    EXISTS (SELECT FROM memory_action WHERE agent_id = %(agent)s),
    EXISTS (SELECT FROM memory_passage
            WHERE {_OF_OWNER} AND subject = %(subject)s AND item_type = 'message'),
    {_in_either("memory_passage", "valid_until IS NOT NULL")},
    {_in_either("memory_overlap", "NOT kept AND verdict <> 'neither'")}"""


def of(scope: Scope) -> Presence:
    given = {"company": scope.company_id, "agent": scope.agent_id, "subject": scope.subject}
    return Presence(*sql.prepared(_QUERY, given, by_index=True)[0])
