"""Reads of memory. Each one by an agent leaves a receipt."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes
from governance.actions.items import sessions
from governance.errors import Forbidden, Invalid
from governance.lib import validation
from memory import marked_words, sql
from memory.context import building, recalling
from memory.context.items import Assignment, Size
from memory.models import (
    ActorType,
    Agent,
    Document,
    Message,
    Note,
    Reading,
    Source,
    Status,
    UsefulReport,
)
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
    *,
    actor: Actor,
    scope: Scope,
    work: str | None,
    budget: Size,
    job: str | None = None,
    as_of: datetime | None = None,
) -> building.Context:
    """What the scope's agent reads when it starts. For a person it is the exact preview.

    That is, bar the earlier messages, if they may not read the agent's transcripts.
    """
    actor.require(Can.READ)
    if not scope.agent_id:
        raise Invalid("Name the agent whose context you want.", field="agent")
    agent = actor.agent or lookups.one(lookups.agents(actor), "agent", id=scope.agent_id)
    assignment = replace(_assignment(actor, agent, work, job), as_of=as_of)
    return _give(actor, Reading.CONTEXT, building.build(scope, assignment, budget))


def recall(
    *,
    actor: Actor,
    session_id: UUID,
    work: str,
    budget: Size,
    holding: Collection[UUID] | None = None,
) -> building.Context:
    """Return what a session should read on a later turn. With no news, it leaves no receipt."""
    actor.require(Can.READ)
    if actor.session is None or actor.session.id != session_id:
        actor, _ = sessions.inside(actor, session_id)
    assert actor.agent and actor.session
    assignment = _assignment(actor, actor.agent, work, None)
    recalled = recalling.recall(actor.session.scope, assignment, budget, holding)
    return _give(actor, Reading.RECALL, recalled) if recalled.text else recalled


def _assignment(actor: Actor, agent: Agent, work: str | None, job: str | None) -> Assignment:
    session = actor.session
    return Assignment(
        validation.text(work, "work", validation.QUERY_LENGTH),
        validation.text(job, "job", validation.NAME_LENGTH) or (session.job if session else ""),
        session.task_id if session else None,
        actor.session_id,
        zone=ZoneInfo(actor.company.time_zone),
        # Only a model can tell what must never be kept, and no model has sifted the messages.
        with_messages=verbs.may_read_transcripts(actor, agent) and not agent.never_keep,
    )


def _give(actor: Actor, reading: Reading, built: building.Context) -> building.Context:
    if any(item.outside for item in built.items):
        _mark_session(actor, "a customer's earlier words")
    receipt = leave_receipt(
        actor,
        reading,
        built.items,
        passage_ids=[item.passage_id for item in built.items if item.passage_id],
        gone_ids=[notice.id for notice in built.notices],
        lessons_left_out=built.lessons_left_out,
    )
    return replace(built, receipt=receipt)


def _mark_session(actor: Actor, what: str) -> None:
    if actor.session and actor.session.trust != Trust.OUTSIDE:
        marked = sessions.report_outside_content(
            actor=actor, session_id=actor.session.id, description=f"Minutebook handed it {what}."
        )
        actor.session.trust, actor.session.outside_since = marked.trust, marked.outside_since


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
    actor: Actor,
    items: Sequence[Kept | Message | Source],
    reading: Reading = Reading.LOOKUP,
    passage_ids: Sequence[int] = (),
) -> None:
    """Ready items for an agent: a receipt, the mark of outside words, notes' importance.

    A person gets none of those, but the quotes from the transcripts that they may read.
    """
    notes = [item for item in items if isinstance(item, Note)]
    for note in () if actor.agent else notes:
        if note.quote and note.agent and verbs.may_read_transcripts(actor, note.agent):
            note.shown_quote = note.quote
    if not actor.agent or not items:
        return
    outside = [item for item in items if isinstance(item, Message | Source) and item.outside]
    if outside:
        is_source = isinstance(outside[0], Source)
        what = "a source's text" if is_source else "an outside message from a transcript"
        _mark_session(actor, what)
    leave_receipt(actor, reading, items, passage_ids=passage_ids)
    if not notes:
        return
    reports = sql.prepared(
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


def leave_receipt(
    actor: Actor,
    reading: Reading,
    items: Sequence[Versioned],
    *,
    passage_ids: Sequence[int] = (),
    gone_ids: Sequence[str] = (),
    lessons_left_out: int = 0,
) -> UUID | None:
    """Record what an agent was given, and which items it was told no longer hold."""
    if not actor.agent:
        return None
    receipt_id, given = uuid4(), dict.fromkeys((item.id, item.version) for item in items)
    current = {item.id for item in items if not getattr(item, "outdated", False)}
    sql.prepared(
        """INSERT INTO memory_receipt (id, created_at, company_id, agent_id, session_id, reading,
                                       item_ids, versions, passage_ids, retracted_ids,
                                       lessons_left_out)
           VALUES (%s, %s, %s, %s, %s, %s, %s::uuid[], %s::integer[], %s::bigint[], %s::uuid[],
                   %s)""",
        [
            receipt_id,
            timezone.now(),
            actor.company.id,
            actor.agent.id,
            actor.session_id,
            reading.value,
            sql.array_literal(id_ for id_, _ in given),
            sql.array_literal(version for _, version in given),
            sql.array_literal(passage_ids),
            sql.array_literal({*gone_ids, *(id_ for id_, _ in given)} - current),
            lessons_left_out,
        ],
    )
    if actor.session:
        marked_words.count_read(actor.company.id, actor.session.id)
    return receipt_id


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
