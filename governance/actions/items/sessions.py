from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, late_mark_locks, late_mark_steps, late_marks
from governance.errors import Conflict, Forbidden, Invalid
from governance.lib import locks, validation
from governance.models import AuditEvent
from memory.models import OutsideReport, Session, Task
from memory.models.base import SUBJECT_LENGTH
from memory.models.session import UNWATCHED
from memory.text.screening import find_credential
from memory.trust import Trust, lowest


@transaction.atomic
def open_session(
    *,
    actor: Actor,
    work: str | None = None,
    project: str | None = None,
    subject: str | None = None,
    task: UUID | None = None,
    task_ref: str | None = None,
    job: str | None = None,
    external_id: str | None = None,
    extract: bool = True,
    watched: bool = True,
) -> tuple[Session, bool]:
    """The session, and whether it was open already. An ended one continues at its trust."""
    if not actor.agent:
        raise Forbidden("Only an agent's key opens sessions.")
    actor.require(Can.READ)
    locks.memory_of(actor.company.id, actor.agent.id)
    trust = actor.agent.best_trust(watched=watched)
    if actor.session:
        # Or a marked session could open a clean one and carry on there.
        trust = lowest(trust, own_session(actor, actor.session.id).trust)
    session = Session(
        company=actor.company,
        agent=actor.agent,
        project=lookups.project(actor, project) if project else None,
        subject=validation.text(subject, "subject", SUBJECT_LENGTH),
        work=_without_secret(validation.text(work, "work", validation.QUERY_LENGTH)),
        task_ref=validation.text(task_ref, "task_ref", validation.NAME_LENGTH),
        job=validation.text(job, "job", validation.NAME_LENGTH),
        external_id=validation.text(external_id, "external_id", validation.NAME_LENGTH),
        extract=extract,
        opened_from=actor.session_id,
        trust=trust,
    )
    if task:
        _assign(session, lookups.one(_tasks(actor), "task", field="task", id=task))
    if session.trust == Trust.OUTSIDE:
        session.outside_since = session.created_at
    if session.external_id:
        known = actor.agent.sessions.filter(external_id=session.external_id).first()
        if known:
            return _resume(actor, known, asked=session)
    session.save(force_insert=True)
    audit.record(actor, "session.opened", session, trust=session.trust)
    return session, False


def open_unwatched(*, actor: Actor, **about: str | None) -> Session:
    """Open a session for a model itself. No harness will say what it reads, so it is unchecked."""
    named: dict[str, Any] = {"external_id": f"{UNWATCHED}{uuid4()}", **about}
    return open_session(actor=actor, watched=False, **named)[0]


@transaction.atomic
def report_outside_content(
    *, actor: Actor, session_id: UUID, description: str | None = None, at: datetime | None = None
) -> Session:
    """Mark the session and all that it has written since `at`.

    A refused report would leave words trusted, so nothing about a report is a reason to refuse:
    not the session's end, a time in the future or a description that is too long. One that meets
    a busy company must be sent again, with its `at`.
    """
    session = own_session(actor, session_id)
    require_may_steer(actor, session)
    now = timezone.now()
    at = min(at or now, now)
    if session.outside_since is None or at < session.outside_since:
        is_late = late_mark_locks.take(session, lambda: late_mark_locks.has_work_since(session, at))
        session = own_session(actor, session_id)
        if is_late:
            late_marks.session_read_outside(actor, session, at)
        else:
            late_mark_steps.lower_session(session, Trust.OUTSIDE, at)
    shortened = (description or "")[: validation.QUERY_LENGTH]
    OutsideReport.objects.create(
        company=actor.company,
        session=session,
        description=_without_secret(validation.text(shortened, "description", len(shortened))),
        at=at,
    )
    audit.record(actor, "session.read_outside_content", session, at=at)
    return session


def inside(actor: Actor, session_id: UUID) -> tuple[Actor, Session]:
    """The actor at work in the session that a route names."""
    session = own_session(actor, session_id)
    # Or a marked session could write through a clean one.
    if actor.session and actor.session.id != session.id:
        raise Invalid(
            "The header names another session than the address does.", field="Minutebook-Session"
        )
    return replace(actor, session=session), session


def own_session(actor: Actor, session_id: UUID) -> Session:
    if not actor.agent:
        raise Forbidden("Only the agent's own key writes to, reports on or ends its session.")
    rows = actor.agent.sessions.select_related("project")
    return lookups.one(rows, "session", id=session_id)


def require_may_steer(actor: Actor, session: Session) -> None:
    """Let a key that can't write end, continue or report on only the sessions that it opened.

    Keys that write share their agent's sessions, so that replacing one strands no work.
    """
    if actor.key is None or actor.can(Can.SAVE_OWN_MEMORY):
        return
    openings = AuditEvent.objects.filter(
        target_id=session.id, action__in=("session.opened", "session.continued")
    )
    if set(openings.values_list("key_prefix", flat=True)) != {actor.key.prefix}:
        raise Forbidden("This key only reads, and another key opened or continued this session.")


def _tasks(actor: Actor) -> QuerySet[Task]:
    return Task.objects.filter(agent=actor.agent, withdrawn=False).select_related("project")


def _assign(session: Session, task: Task) -> None:
    """A session starts in its task's project and subject, and at no more than its trust."""
    for field in ("project", "subject"):
        of_task, asked = getattr(task, field), getattr(session, field)
        if of_task and asked and of_task != asked:
            raise Invalid(f"This task belongs to another {field}.", field=field)
        setattr(session, field, asked or of_task)
    session.task, session.trust = task, lowest(session.trust, task.trust)


def _resume(actor: Actor, known: Session, *, asked: Session) -> tuple[Session, bool]:
    for field in ("project", "subject", "task"):
        if getattr(asked, field) and getattr(asked, field) != getattr(known, field):
            raise Conflict(f"The session with this external_id has another {field}.", field=field)
    if known.withdrawn:
        raise Conflict(
            "The session with this external_id was withdrawn. Open one with another id.",
            field="external_id",
            code="session_withdrawn",
        )
    if actor.session and lowest(known.trust, actor.session.trust) != known.trust:
        raise Conflict(
            "A marked session can't take up a clean one. Use a new external_id.",
            field="external_id",
        )
    was_open = known.ended_at is None
    if not was_open:
        require_may_steer(actor, known)
        known.ended_at = None
        known.save(update_fields=["ended_at"])
        audit.record(actor, "session.continued", known, trust=known.trust)
    return known, was_open


def _without_secret(text: str) -> str:
    """Work must be able to start and reports must land, so a secret here isn't refused."""
    credential = find_credential(text) if text else None
    return f"[Not kept, because it seemed to hold {credential}.]" if credential else text
