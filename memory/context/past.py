"""Loads the values of notes that have an end, for a context: what was so, or was so then."""

from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

from django.utils import timezone

from memory import sql, values
from memory.context import notes
from memory.context.items import OUTDATED, Assignment, Item
from memory.models.note import ORDERING_KINDS
from memory.scope import Scope
from memory.search.filters import Filters

# A subject's context recalls this many of the facts that have changed.
OF_A_SUBJECT = 10
MOST_HOLDING = 100

_VALUES = f"""
SELECT p.item_id::text, h.version, p.trust, p.valid_from, p.valid_until, {notes.WORDS}
FROM ({{passages}}) p, LATERAL (SELECT * FROM memory_note WHERE id = p.item_id OFFSET 0) now,
     LATERAL (SELECT version, kind, key, text, summary, subject, created_at, dated_at, updated_at,
                     session_id, fields_marked OR now.fields_marked AS fields_marked
              FROM memory_historicalnote
              WHERE id = p.item_id AND version = coalesce(p.version, now.version) LIMIT 1) h
ORDER BY p.valid_until DESC, p.id
"""
_BEGUN = "<begun>"
# A rule that has ended must not be followed, so it is never given, whatever time is asked about.
_SELECT = f"""SELECT p.id, p.item_id, p.version, p.trust, p.valid_from, p.valid_until
    FROM memory_passage p WHERE p.item_type = 'note' AND {_BEGUN}
    AND (p.kind NOT IN {ORDERING_KINDS} OR p.valid_until > %s)"""
_OF_PASSAGES = f"""{_SELECT} AND p.id = ANY(%s::bigint[])
    AND (p.version IS NOT NULL OR p.valid_until <= %s)"""
_LAST_OF_EACH = f"""SELECT DISTINCT ON (item_id) *
    FROM ({_SELECT} AND p.valid_until <= %s AND {{}}) p ORDER BY item_id, valid_until DESC"""

_Part = tuple[str, list[object]]


class Past(NamedTuple):
    # Earlier values that hold all the same: at the time asked about, or until a later one begins.
    holding: list[Item]
    # Those that had ended, the latest first. Their text says so.
    ended: list[Item]


def load(
    scope: Scope, assignment: Assignment, note_ids: Sequence[str], passage_ids: Sequence[int]
) -> Past:
    """Return all that hold, with the last that ended of these notes, passages and the subject."""
    when = assignment.as_of or timezone.now()
    parts: list[_Part] = [
        (
            f"""{_SELECT} AND {shelf} AND p.version IS NOT NULL AND p.valid_until > %s
                ORDER BY p.valid_until LIMIT {MOST_HOLDING}""",
            [*of_shelf, when],
        )
        for shelf, of_shelf in scope.every_shelf("p")
    ]
    if note_ids:
        of_notes = _LAST_OF_EACH.format("p.item_id = ANY(%s::uuid[])")
        parts.append((of_notes, [when, sql.array_literal(note_ids)]))
    if passage_ids:
        parts.append((_OF_PASSAGES, [sql.array_literal(passage_ids), when]))
    if scope.subject:
        shelf, of_shelf = scope.shelf("p", scope.agent_id, scope.subject)
        latest = _LAST_OF_EACH.format(f"{shelf} ORDER BY p.valid_until DESC LIMIT {OF_A_SUBJECT}")
        parts.append((latest, [when, *of_shelf]))
    return _read(assignment, parts)


def of_passages(assignment: Assignment, passage_ids: Sequence[int]) -> Past:
    if not passage_ids:
        return Past([], [])
    return _read(assignment, [(_OF_PASSAGES, [sql.array_literal(passage_ids), timezone.now()])])


def _read(assignment: Assignment, parts: Sequence[_Part]) -> Past:
    past, now = Past([], []), timezone.now()
    begun, of_begun = Filters(as_of=assignment.as_of, ended_too=True).where()
    passages = " UNION ".join(f"({query})" for query, _ in parts).replace(_BEGUN, begun)
    params = [value for _, more in parts for value in (*of_begun, now, *more)]
    for row in starmap(notes.Row, sql.prepared(_VALUES.format(passages=passages), params)):
        item = notes.item(row, assignment)._replace(part=row.version)
        if row.valid_until and row.valid_until <= (assignment.as_of or now):
            was = f'was "{item.text}" until {values.day(row.valid_until, assignment.zone)}'
            past.ended.append(item._replace(text=was, label=OUTDATED))
        else:
            past.holding.append(item)
    return past
