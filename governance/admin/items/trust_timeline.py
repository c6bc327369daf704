"""Where a session's trust fell, and why, in words that quote no message."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memory.models import OutsideReport, ReadsOutside, Session, Task
from memory.trust import Trust, is_marked
from memory.versions import all_versions


@dataclass(frozen=True)
class Fall:
    trust: str
    why: str
    # None for a session that was marked from its start.
    at: datetime | None = None
    # The first message at or after the fall, if there is one.
    message_id: UUID | None = None
    report: OutsideReport | None = None


def of(session: Session) -> list[Fall]:
    if not session.marked:
        return []
    start = _at_start(session)
    falls = [start] if start else []
    if session.outside_since and not (start and start.trust == Trust.OUTSIDE):
        falls.append(_later(session, session.outside_since))
    return falls


def _at_start(session: Session) -> Fall | None:
    # As it was then, because the session may itself have marked its task since.
    before = all_versions(Task).filter(id__in=[session.task_id], updated_at__lte=session.created_at)
    task = before.order_by("version").last()
    began_outside = session.outside_since == session.created_at
    if task and is_marked(task.trust) and (task.trust == Trust.OUTSIDE or not began_outside):
        return Fall(task.trust, "Its task was marked when it began.")
    if session.outside_since and not began_outside:
        return None
    if began_outside and session.agent.reads_outside_content == ReadsOutside.ALWAYS:
        return Fall(session.trust, "The agent is set to always read outside content.")
    if session.opened_from:
        return Fall(session.trust, "It was opened from a marked session.")
    if session.task_id:
        return Fall(session.trust, "Its task turned out to hold marked words.")
    return Fall(session.trust, "Nothing vouched for what it read.")


def _later(session: Session, at: datetime) -> Fall:
    ids = session.messages.order_by("position").values_list("id", flat=True)
    outside = ids.filter(outside=True)
    cause = (outside.filter(at__lte=at) | outside.filter(created_at__lte=at)).first()
    if cause:
        return Fall(Trust.OUTSIDE, "It read a message of outside content.", at, cause)
    following = ids.filter(at__gte=at).first()
    if report := session.reports.filter(at__lte=at).first():
        return Fall(
            Trust.OUTSIDE, "It was reported to read outside content.", at, following, report
        )
    why = "It was given outside content, or read it in a message that is no longer kept."
    return Fall(Trust.OUTSIDE, why, at, following)
