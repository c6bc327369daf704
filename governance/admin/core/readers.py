"""Receipts, as people ask about them: who read an item, and what a session was given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from memory import document_history, item_types, sql
from memory.models import Session
from memory.models.document import SplicedVersion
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


def of(
    actor: Actor,
    item_ids: Collection[UUID],
    *,
    listed: bool = True,
    skip: int = 0,
    only: Mapping[UUID, range] | None = None,
) -> Readers:
    """The sessions that were given any of these items, the latest to start reading first.

    `only` narrows some of the items to a run of their versions.
    """
    params = {"company": actor.company.id, "items": sql.array_literal(item_ids), "skip": skip}
    given = "FROM memory_receipt WHERE company_id = %(company)s AND item_ids && %(items)s::uuid[]"
    if only:
        params |= {
            "narrowed": sql.array_literal(only),
            "starts": sql.array_literal(run.start for run in only.values()),
            "stops": sql.array_literal(run.stop for run in only.values()),
        }
        given += """ AND EXISTS (
            SELECT FROM unnest(item_ids, versions) AS item (id, version)
            LEFT JOIN unnest(%(narrowed)s::uuid[], %(starts)s::int[], %(stops)s::int[])
                AS run (id, start, stop) USING (id)
            WHERE id = ANY(%(items)s::uuid[])
              AND (start IS NULL OR version >= start AND version < stop))"""
    [(sessions, loose)] = sql.rows(
        f"SELECT count(DISTINCT session_id), count(*) FILTER (WHERE session_id IS NULL) {given}",
        params,
    )
    if not (listed and actor.can(Can.OVERSEE)):
        return Readers(sessions, loose, [])
    found = sql.rows(
        f"""SELECT session_id, min(created_at) AS first_at,
                   array_agg(DISTINCT versions[array_position(item_ids, (%(items)s::uuid[])[1])])
            {given} AND session_id IS NOT NULL
            GROUP BY session_id ORDER BY first_at DESC, session_id
            LIMIT {LISTED} OFFSET %(skip)s""",
        params,
    )
    by_id = lookups.sessions(actor).in_bulk([session_id for session_id, *_ in found])
    one_item = len(item_ids) == 1
    rows = [Reader(by_id[id_], at, versions if one_item else []) for id_, at, versions in found]
    return Readers(sessions, loose, rows)


def given_to(actor: Actor, session: Session, *, skip: int = 0) -> list[tuple[Version, datetime]]:
    """Return each version, message or source that a session got (None if gone), and when."""
    actor.require(Can.OVERSEE)
    found = sql.rows(
        f"""SELECT item.id, item.version, min(r.created_at) AS first_at
            FROM memory_receipt r,
                 unnest(r.item_ids, r.versions) WITH ORDINALITY AS item (id, version, place)
            WHERE r.session_id = %s GROUP BY item.id, item.version
            ORDER BY first_at, min(item.place), item.id, item.version
            LIMIT {LISTED + 1} OFFSET %s""",
        [session.id, skip],
    )
    if not found:
        return []
    wanted = Q(*(Q(id=id_, version=version) for id_, version, _ in found), _connector=Q.OR)
    every_type: list[Any] = [
        all_versions(of.model).filter(wanted).select_related("agent", "project")
        for of in item_types.KEPT.values()
    ]
    ids = [id_ for id_, *_ in found]
    every_type += [of(actor).filter(id__in=ids) for of in (lookups.messages, lookups.sources)]
    kept = {(row.id, row.version): row for rows in every_type for row in rows}
    document_history.load([row for row in kept.values() if isinstance(row, SplicedVersion)])
    return [(kept.get((id_, version)), at) for id_, version, at in found]
