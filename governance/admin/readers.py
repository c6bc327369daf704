"""Receipts, as people ask about them: who read a note, and what a session was given."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from memory import sql
from memory.models import Session
from memory.versions import Version, all_versions

LISTED = 100


@dataclass(frozen=True)
class Reader:
    session: Session
    first_at: datetime
    versions: list[int]


@dataclass(frozen=True)
class Readers:
    sessions: int
    reads_without_session: int
    # Empty for those who may see only the counts.
    listed: list[Reader]


def of(actor: Actor, note_ids: Collection[UUID], *, listed: bool = True, skip: int = 0) -> Readers:
    """The sessions that were given any of these notes, the latest to start reading first."""
    params = {"company": actor.company.id, "notes": sql.array_literal(note_ids), "skip": skip}
    given = "FROM memory_receipt WHERE company_id = %(company)s AND item_ids && %(notes)s::uuid[]"
    [(sessions, loose)] = sql.rows(
        f"SELECT count(DISTINCT session_id), count(*) FILTER (WHERE session_id IS NULL) {given}",
        params,
    )
    if not (listed and actor.can(Can.OVERSEE)):
        return Readers(sessions, loose, [])
    found = sql.rows(
        f"""SELECT session_id, min(created_at) AS first_at,
                   array_agg(DISTINCT versions[array_position(item_ids, (%(notes)s::uuid[])[1])])
            {given} AND session_id IS NOT NULL
            GROUP BY session_id ORDER BY first_at DESC, session_id
            LIMIT {LISTED} OFFSET %(skip)s""",
        params,
    )
    by_id = lookups.sessions(actor).in_bulk([session_id for session_id, *_ in found])
    one_note = len(note_ids) == 1
    rows = [Reader(by_id[id_], at, versions if one_note else []) for id_, at, versions in found]
    return Readers(sessions, loose, rows)


def given_to(actor: Actor, session: Session, *, skip: int = 0) -> list[tuple[Version, datetime]]:
    """Each version as it was given, with when it first was. Erased ones are None."""
    actor.require(Can.OVERSEE)
    found = sql.rows(
        f"""SELECT h.history_id, min(r.created_at) AS first_at
            FROM memory_receipt r CROSS JOIN unnest(r.item_ids, r.versions) AS item (id, version)
            LEFT JOIN memory_historicalnote h ON h.id = item.id AND h.version = item.version
            WHERE r.session_id = %s GROUP BY item.id, item.version, h.history_id
            ORDER BY first_at, h.history_id LIMIT {LISTED + 1} OFFSET %s""",
        [session.id, skip],
    )
    versions = all_versions().filter(history_id__in=[history_id for history_id, _ in found])
    by_id = {version.history_id: version for version in versions}
    return [(by_id.get(history_id), at) for history_id, at in found]
