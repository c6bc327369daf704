"""The piece of work that feedback is about, and the warnings that follow from it."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from governance.models import Event, Feedback, Standing, Warned
from memory.models import ReadsOutside, Session
from memory.text.repeats import repeats
from memory.text.screening import suspicion
from memory.trust import Trust

_OUTSIDE = {Warned.OUTSIDE_TASK, Warned.OUTSIDE_SESSION}


def on_same_work(feedback: Feedback) -> QuerySet[Feedback]:
    """All feedback on this task or, with no task named, on this session."""
    if feedback.task_ref:
        same = Q(task_ref=feedback.task_ref)
    else:
        same = Q(session_id=feedback.session_id) if feedback.session_id else Q(id=feedback.id)
    return Feedback.objects.filter(same, company_id=feedback.company_id)


def feedback_on_session(session: Session) -> Q:
    refs = Feedback.objects.filter(session=session).exclude(task_ref="").values("task_ref")
    about = Q(session=session) | Q(task_ref__in=refs)
    if session.task_ref:
        about |= Q(task_ref=session.task_ref)
    return Q(company_id=session.company_id) & about


def exchange(feedback: Feedback) -> QuerySet[Feedback]:
    """What was said to this agent about this work, up to and including `feedback`."""
    earlier = on_same_work(feedback).filter(
        agent_id=feedback.agent_id, created_at__lte=feedback.created_at
    )
    return earlier.order_by("created_at", "id")


def calls_for_lesson(feedback: Feedback) -> bool:
    if feedback.event == Event.ACCEPTED:
        return exchange(feedback).filter(event=Event.CHANGES_REQUESTED).exists()
    if feedback.event in (Event.CANCELLED, Event.NEGATIVE):
        return bool(feedback.text)
    return feedback.event == Event.CHANGES_REQUESTED


def material(feedback: Feedback) -> list[Feedback]:
    """What a lesson is drafted from: the feedback, or the exchange that it closes."""
    if feedback.event == Event.ACCEPTED or not feedback.text:
        return list(exchange(feedback))
    return [feedback]


def of_origin(feedback: Feedback) -> list[Warned]:
    """The warnings that come from the work itself, whatever is written about it."""
    same_work = on_same_work(feedback)
    did_the_work = Q(id__in=same_work.values("session_id"))
    if feedback.task_ref:
        did_the_work |= Q(task_ref=feedback.task_ref)
    outside = Session.objects.filter(company_id=feedback.company_id, trust=Trust.OUTSIDE)
    always_outside = feedback.agent.reads_outside_content == ReadsOutside.ALWAYS
    found = {
        Warned.OUTSIDE_TASK: same_work.filter(task_from_outside=True).exists(),
        Warned.OUTSIDE_SESSION: always_outside
        or outside.filter(did_the_work).exists()
        or same_work.filter(author_read_outside=True).exists(),
    }
    return [warning for warning, applies in found.items() if applies]


def of_authors(behind: Sequence[Feedback]) -> list[Warned]:
    standings = {feedback.standing for feedback in behind}
    found = {
        Standing.PORTAL: Warned.PORTAL_AUTHOR,
        Standing.AGENT_OR_APP: Warned.AGENT_OR_APP_AUTHOR,
    }
    return [warning for standing, warning in found.items() if standing in standings]


def of_words(lesson: str, behind: Sequence[Feedback]) -> list[Warned]:
    found = {
        Warned.REPEATS_FEEDBACK: any(repeats(lesson, feedback.text) for feedback in behind),
        Warned.SCREENED: suspicion(lesson) is not None,
    }
    return [warning for warning, applies in found.items() if applies]


def trust_of_lesson(warnings: Sequence[str]) -> Trust:
    if _OUTSIDE.intersection(warnings):
        return Trust.OUTSIDE
    return Trust.UNCHECKED if warnings else Trust.TRUSTED
