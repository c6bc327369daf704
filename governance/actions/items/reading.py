"""Reads of memory. Each one by an agent leaves a receipt."""

from collections.abc import Iterable, Sequence
from typing import Protocol
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes
from governance.actions.items import sessions
from governance.errors import Forbidden, Invalid
from governance.lib import validation
from memory import marked_words, sql
from memory.context import building
from memory.context.items import Size
from memory.context.working import Assignment
from memory.models import ActorType, Document, Message, Note, Reading, Source, Status, UsefulReport
from memory.models.note import USEFUL_STEP
from memory.scope import Scope
from memory.trust import Trust
from memory.versions import Kept


class Versioned(Protocol):
    @property
    def id(self) -> UUID | str: ...

    @property
    def version(self) -> int: ...


def context(
    *, actor: Actor, scope: Scope, work: str | None, budget: Size, job: str | None = None
) -> building.Context:
    """What the scope's agent reads when it starts. For a person it is the exact preview."""
    actor.require(Can.READ)
    if not scope.agent_id:
        raise Invalid("Name the agent whose context you want.", field="agent")
    session = actor.session
    assignment = Assignment(
        validation.text(work, "work", validation.QUERY_LENGTH),
        validation.text(job, "job", validation.NAME_LENGTH) or (session.job if session else ""),
        session.task_id if session else None,
    )
    built = building.build(scope, assignment, budget)
    leave_receipt(actor, Reading.CONTEXT, built.items)
    return built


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


def document_with_history(actor: Actor, document_id: UUID, subject: str | None = None) -> Document:
    actor.require(Can.READ)
    document = lookups.document(actor, document_id, subject=subject)
    if actor.agent and not document.agent_id:
        raise Forbidden("Only people read the history of the library.")
    return document


def hand_over(
    actor: Actor, items: Sequence[Kept | Message | Source], reading: Reading = Reading.LOOKUP
) -> None:
    """Ready items for an agent: a receipt, the mark of outside words, notes' importance."""
    if not actor.agent or not items:
        return
    session = actor.session
    outside = [item for item in items if isinstance(item, Message | Source) and item.outside]
    if outside and session and session.trust != Trust.OUTSIDE:
        is_source = isinstance(outside[0], Source)
        what = "a source's text" if is_source else "an outside message from a transcript"
        description = f"Minutebook handed it {what}."
        sessions.report_outside_content(actor=actor, session_id=session.id, description=description)
    leave_receipt(actor, reading, items)
    if not (notes := [item for item in items if isinstance(item, Note)]):
        return
    reports = sql.rows(
        """SELECT note_id, count(*) FROM memory_usefulreport
           WHERE agent_id = %s AND note_id = ANY(%s::uuid[]) GROUP BY note_id""",
        [actor.agent.id, sql.array_literal(note.id for note in notes)],
    )
    counts = dict(reports)
    for note in notes:
        note.importance = _raised(note.importance, counts.get(note.id, 0))


def hand_over_sources(actor: Actor, sources: Sequence[Source]) -> None:
    """With no session, nothing would remember that an agent had read them. An app reads nothing."""
    if actor.can(Can.READ) and (actor.session or not actor.agent):
        return hand_over(actor, sources)
    for source in sources:
        source.withheld = True
        source.title = source.url = source.text = source.remark = ""
    return None


def leave_receipt(actor: Actor, reading: Reading, items: Iterable[Versioned]) -> None:
    if not actor.agent:
        return
    given = dict.fromkeys((item.id, item.version) for item in items)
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
            sql.array_literal(id_ for id_, _ in given),
            sql.array_literal(version for _, version in given),
        ],
    )
    if actor.session:
        marked_words.count_read(actor.company.id, actor.session.id)


@transaction.atomic
def report_useful(*, actor: Actor, note: Note) -> float:
    """Raise the note's importance for this agent, once a session, and return it."""
    actor.require(Can.SAVE_OWN_MEMORY)
    item_writes.begin(actor, actor.id)
    reports = UsefulReport.objects.filter(note=note, agent=actor.agent)
    _, is_new = reports.get_or_create(
        company=actor.company, note=note, agent=actor.agent, session_id=actor.session_id
    )
    if is_new:
        audit.record(actor, "note.useful", note)
    return _raised(note.importance, reports.count())


def _raised(importance: float, reports: int) -> float:
    return min(1.0, round(importance + USEFUL_STEP * reports, 6))
