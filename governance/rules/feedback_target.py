"""The piece of work that feedback is about, and the warnings that follow from it."""

from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from governance.models import Drafting, Event, Feedback, Standing, Warned
from memory import sql
from memory.models import ReadsOutside, Session, Task
from memory.text.repeats import repeats
from memory.text.screening import suspicion
from memory.trust import Trust
from memory.versions import all_versions

_OUTSIDE = {Warned.OUTSIDE_TASK, Warned.OUTSIDE_SESSION}


def on_same_work(feedback: Feedback) -> QuerySet[Feedback]:
    """All feedback on this task or, with no task named, on this session."""
    same = _same_task(feedback)
    if not same:
        same = Q(session_id=feedback.session_id) if feedback.session_id else Q(id=feedback.id)
    return Feedback.objects.filter(same, company_id=feedback.company_id)


def feedback_on_session(session: Session) -> Q:
    """On the session itself, and on any task that it did or added to."""
    own = Feedback.objects.filter(session=session)
    added_to = all_versions(Task).filter(session_id=session.id).values("id")
    return Q(company_id=session.company_id) & (
        Q(session=session)
        | _same_task(session)
        | Q(task_ref__in=own.exclude(task_ref="").values("task_ref"))
        | Q(task__in=own.values("task"))
        | Q(task__in=added_to)
    )


def _same_task(row: Feedback | Session) -> Q:
    named = {"task_id": row.task_id, "task_ref": row.task_ref}
    return Q(*((name, value) for name, value in named.items() if value), _connector=Q.OR)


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


def names_work(feedback: Feedback) -> bool:
    return bool(feedback.task_id or feedback.task_ref or feedback.session_id)


def fellows(feedback: Feedback) -> QuerySet[Feedback]:
    """Return the comments that could share a draft with this one, itself included."""
    if not names_work(feedback):
        return Feedback.objects.filter(id=feedback.id)
    work = {name: getattr(feedback, name) for name in ("task_id", "task_ref", "session_id")}
    return _from_same_side(feedback).filter(**work)


def copies(feedback: Feedback) -> QuerySet[Feedback]:
    """Return the other feedback that says the same, and so would give the same draft."""
    rows = fellows(feedback) if _closes_exchange(feedback) else _from_same_side(feedback)
    return rows.filter(event=feedback.event, text__iexact=feedback.text).exclude(id=feedback.id)


def _from_same_side(feedback: Feedback) -> QuerySet[Feedback]:
    """Keep the staff's apart, so that nobody else can delay their draft or put a warning on it."""
    staff = Q(standing=Standing.STAFF)
    return Feedback.objects.filter(
        staff if feedback.from_staff else ~staff,
        Q(project_id=feedback.project_id),
        agent_id=feedback.agent_id,
        subject=feedback.subject,
    )


def _closes_exchange(feedback: Feedback) -> bool:
    return feedback.event == Event.ACCEPTED or not feedback.text


def material(comments: Sequence[Feedback], *, by_model: bool) -> list[Feedback]:
    """Return what a lesson is drafted from: the comments, and any exchange that they close.

    What gave a declined draft stays out. With no model a draft only quotes, so whatever has had
    its own turn stays out too. The list is empty if that leaves nothing to learn from.
    """
    closing = [one for one in comments if _closes_exchange(one)]
    if not closing:
        return list(comments)
    own = [one.id for one in comments]
    earlier = list(exchange(closing[-1]).exclude(id__in=own).select_related("proposal"))
    spent = [
        one
        for one in earlier
        if one.text and (one.declined if by_model else one.draft_outcome != Drafting.NONE)
    ]
    behind = [*(one for one in earlier if one not in spent), *comments]
    if spent and not any(map(criticises, behind)):
        return []
    return sorted(behind, key=lambda one: (one.created_at, one.id))


def criticises(feedback: Feedback) -> bool:
    return bool(feedback.text) and feedback.event not in (Event.ACCEPTED, Event.POSITIVE)


def of_origin(feedback: Feedback) -> list[Warned]:
    """The warnings that come from the work itself, whatever is written about it."""
    same_work = on_same_work(feedback)
    tasks = all_versions(Task).filter(id__in=same_work.values("task"))
    did_the_work = (
        Q(id__in=same_work.values("session_id"))
        | Q(id__in=tasks.values("session_id"))
        | _same_task(feedback)
    )
    sessions = Session.objects.filter(did_the_work, company_id=feedback.company_id)
    # They may be another agent's, whose lock the caller doesn't hold. This keeps reports out.
    query, parameters = sessions.values("trust").query.sql_with_params()
    trusts = {trust for (trust,) in sql.rows(f"{query} FOR SHARE", parameters)}
    always_outside = feedback.agent.reads_outside_content == ReadsOutside.ALWAYS
    found = {
        Warned.OUTSIDE_TASK: same_work.filter(task_from_outside=True).exists()
        or tasks.filter(from_outside=True).exists(),
        Warned.OUTSIDE_SESSION: always_outside
        or Trust.OUTSIDE in trusts
        or tasks.filter(trust=Trust.OUTSIDE, from_outside=False).exists()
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


def of_words(lesson: str, said: Iterable[str]) -> list[Warned]:
    found = {
        Warned.REPEATS_FEEDBACK: any(repeats(lesson, text) for text in said),
        Warned.SCREENED: suspicion(lesson) is not None,
    }
    return [warning for warning, applies in found.items() if applies]


def trust_of_lesson(warnings: Sequence[str]) -> Trust:
    if _OUTSIDE.intersection(warnings):
        return Trust.OUTSIDE
    return Trust.UNCHECKED if warnings else Trust.TRUSTED
