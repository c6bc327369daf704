"""Reads of memory. Each one by an agent leaves a receipt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol
from uuid import UUID

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from governance import audit, validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import writing
from governance.errors import Forbidden, Invalid
from memory import sql
from memory.context import building
from memory.context.items import Size
from memory.models import ActorType, Note, Reading, Status, UsefulReport
from memory.models.note import USEFUL_STEP
from memory.scope import Scope
from memory.search.candidates import Filters
from memory.search.query import Query


class Versioned(Protocol):
    @property
    def id(self) -> UUID | str: ...

    @property
    def version(self) -> int: ...


@dataclass(frozen=True)
class Found:
    hits: list[tuple[Note, float]]
    mode: str
    notice: str | None


def context(*, actor: Actor, scope: Scope, work: str | None, budget: Size) -> building.Context:
    """What the scope's agent reads when it starts. For a person it is the exact preview."""
    actor.require(Can.READ)
    if not scope.agent_id:
        raise Invalid("Name the agent whose context you want.", field="agent")
    built = building.build(scope, validation.text(work, "work", validation.QUERY_LENGTH), budget)
    leave_receipt(actor, Reading.CONTEXT, built.items)
    return built


def search(
    *,
    actor: Actor,
    scope: Scope,
    query: str,
    filters: Filters,
    limit: int,
    related_only: bool = False,
) -> Found:
    actor.require(Can.READ)
    if not actor.agent:
        scope = replace(scope, any_agent=True, any_project=True, any_subject=True)
    prepared = Query(validation.text(query, "query", validation.QUERY_LENGTH, required=True))
    ranked = prepared.run(scope, filters, related_only=related_only)[:limit]
    notes = lookups.notes(actor, scope).in_bulk([hit.item_id for hit in ranked])
    hits = [(notes[hit.item_id], hit.score) for hit in ranked if hit.item_id in notes]
    hand_over(actor, [note for note, _ in hits], Reading.SEARCH)
    return Found(hits, prepared.mode, prepared.notice)


def note_with_history(actor: Actor, note_id: UUID, subject: str | None = None) -> Note:
    """An agent reads the past of its own notes, unless a person has taken one out of memory."""
    actor.require(Can.READ)
    if not actor.agent:
        return lookups.note(actor, note_id)
    rows = lookups.reach(actor, subject).narrow(Note.objects.all())
    open_to_it = rows.filter(status=Status.ACTIVE) | rows.filter(changed_by_type=ActorType.AGENT)
    note = lookups.one(open_to_it.exclude(status=Status.WITHDRAWN), "note", id=note_id)
    if not note.agent_id:
        raise Forbidden("Only people read the history of a company note.")
    return note


def hand_over(actor: Actor, notes: Sequence[Note], reading: Reading = Reading.LOOKUP) -> None:
    """Ready whole notes for an agent: with a receipt, and their importance for that agent."""
    if not actor.agent or not notes:
        return
    leave_receipt(actor, reading, notes)
    reports = UsefulReport.objects.filter(agent=actor.agent, note__in=notes)
    counts = dict(reports.values_list("note_id").annotate(Count("id")))
    for note in notes:
        note.importance = _raised(note.importance, counts.get(note.id, 0))


def leave_receipt(actor: Actor, reading: Reading, items: Iterable[Versioned]) -> None:
    if not actor.agent:
        return
    given = list(items)
    sql.rows(
        """INSERT INTO memory_receipt
               (id, created_at, company_id, agent_id, session_id, reading, item_ids, versions)
           VALUES (gen_random_uuid(), %s, %s, %s, %s, %s, %s::uuid[], %s::integer[])""",
        [
            timezone.now(),
            actor.company.id,
            actor.agent.id,
            actor.session_id,
            reading.value,
            sql.array_literal(item.id for item in given),
            sql.array_literal(item.version for item in given),
        ],
    )


@transaction.atomic
def report_useful(*, actor: Actor, note: Note) -> float:
    """Raise the note's importance for this agent, once a session, and return it."""
    actor.require(Can.SAVE_OWN_MEMORY)
    writing.begin(actor, actor.id)
    reports = UsefulReport.objects.filter(note=note, agent=actor.agent)
    _, is_new = reports.get_or_create(
        company=actor.company, note=note, agent=actor.agent, session_id=actor.session_id
    )
    if is_new:
        audit.record(actor, "note.useful", note)
    return _raised(note.importance, reports.count())


def _raised(importance: float, reports: int) -> float:
    return min(1.0, round(importance + USEFUL_STEP * reports, 6))
