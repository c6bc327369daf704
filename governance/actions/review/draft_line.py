"""The line in which feedback waits for one of its agent's daily drafts.

Callers hold the agent's lock, except for the sweep.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance import jobs
from governance.actions.core import notifications
from governance.lib import locks, validation
from governance.models import Drafting, Feedback, Job, JobKind, JobState, Standing
from governance.models.feedback import WAITING
from governance.models.job import LIVE, STUCK
from governance.rules import draft_quota, feedback_target
from memory.models import Agent

# A draft about a named piece of work starts after this long with no further comment on it.
QUIET = timedelta(seconds=15)
LONGEST_HOLD = timedelta(minutes=2)
# Comments that find a draft still to be made join it, if they are no further apart than this.
CLOSE_TOGETHER = timedelta(minutes=10)
MOST_COMMENTS = 20
COPIES_WITHIN = timedelta(days=1)


def enter(feedback: Feedback) -> None:
    """Have new feedback drafted: with its fellows, now, or when there is room. A copy isn't."""
    row = Feedback.objects.filter(id=feedback.id)
    if _is_a_copy(feedback):
        row.update(draft_outcome=Drafting.DUPLICATE)
    elif job := _job_to_join(feedback):
        row.update(draft_outcome=Drafting.QUEUED, job=job)
        _hold(job)
    else:
        row.update(draft_outcome=Drafting.DAILY_LIMIT)
        admit(feedback.agent)
    feedback.refresh_from_db(fields=["draft_outcome", "job"])


def enter_again(agent: Agent, pieces: Iterable[Feedback]) -> None:
    """Put feedback back in line, remembering the draft that it had."""
    for feedback in pieces:
        feedback.earlier_draft_id = feedback.proposal_id or feedback.earlier_draft_id
        feedback.job = feedback.proposal = None
        feedback.draft_outcome = Drafting.DAILY_LIMIT
        feedback.save(update_fields=["draft_outcome", "job", "proposal", "earlier_draft"])
    admit(agent)


def call_off(job: Job) -> list[Feedback]:
    """Delete a job that has drafted nothing, and return the feedback that it was for."""
    pieces = list(Feedback.objects.filter(job=job, draft_outcome=Drafting.QUEUED))
    notifications.settle(job.id)
    Job.objects.filter(id=job.id).delete()
    return pieces


def admit(agent: Agent) -> None:
    """Start a draft for each place that is free: the staff's first, and then the oldest."""
    while first := _next(agent):
        together = [first]
        for other in _fellows(first).filter(WAITING).exclude(id=first.id)[:MOST_COMMENTS]:
            if _fits(other, together):
                together.append(other)
        quiet_in = together[-1].created_at + QUIET - timezone.now()
        job = jobs.enqueue(
            JobKind.DRAFT_LESSON,
            agent.company_id,
            target_id=first.id,
            agent_id=agent.id,
            delay=max(quiet_in.total_seconds(), 0) if feedback_target.names_work(first) else 0,
        )
        rows = Feedback.objects.filter(id__in=[one.id for one in together])
        rows.update(draft_outcome=Drafting.QUEUED, job=job)
        feedback_target.copies(first).filter(WAITING).update(draft_outcome=Drafting.DUPLICATE)


def admit_everywhere(only: UUID | None = None) -> None:
    """Fill the places that midnight, an erasure or a stuck job has freed. It runs every minute."""

    @transaction.atomic
    def admit_for(agent: Agent) -> None:
        locks.memory_of(agent.company_id, agent.id)
        admit(agent)

    sweep = jobs.Sweep(admit_everywhere, only)
    waiting = Feedback.objects.filter(WAITING).values("agent")
    for agent in Agent.objects.filter(id__in=waiting).select_related("company"):
        if _next(agent):
            sweep.do(agent.company_id, partial(admit_for, agent))


def _next(agent: Agent) -> Feedback | None:
    waiting = Feedback.objects.filter(WAITING, agent=agent).order_by("created_at", "id")
    if not waiting.exists():
        return None
    room = draft_quota.room(agent)
    of_staff = waiting.filter(standing=Standing.STAFF).first() if room.for_staff else None
    return of_staff or (waiting.first() if room.for_others else None)


def _is_a_copy(feedback: Feedback) -> bool:
    """Go by nothing that a person decided, as an agent can see the answer."""
    lately = Q(job__created_at__gte=timezone.now() - COPIES_WITHIN) & ~Q(job__state__in=STUCK)
    counted = WAITING | (lately & ~Q(draft_outcome=Drafting.NONE))
    return feedback_target.copies(feedback).filter(counted).exists()


def _fellows(feedback: Feedback) -> QuerySet[Feedback]:
    span = (feedback.created_at - CLOSE_TOGETHER, feedback.created_at + CLOSE_TOGETHER)
    rows = feedback_target.fellows(feedback).filter(created_at__range=span)
    return rows.order_by("created_at", "id")


def _job_to_join(feedback: Feedback) -> Job | None:
    on_its_way = _fellows(feedback).filter(draft_outcome=Drafting.QUEUED, job__state__in=LIVE)
    latest = on_its_way.select_related("job").last()
    if latest and _fits(feedback, list(Feedback.objects.filter(job=latest.job))):
        return latest.job
    return None


def _fits(feedback: Feedback, together: Sequence[Feedback]) -> bool:
    """Say whether one draft can take it too, and show its model no more than one piece could."""
    length = sum(len(one.text) for one in (*together, feedback))
    return len(together) < MOST_COMMENTS and length <= validation.FEEDBACK_LENGTH


def _hold(job: Job) -> None:
    """Leave time for a further comment, unless a worker has begun."""
    unstarted = Job.objects.filter(id=job.id, state=JobState.QUEUED, attempts=0)
    left = min(QUIET, job.created_at + LONGEST_HOLD - timezone.now())
    if left > timedelta() and unstarted.select_for_update(no_key=True).exists():
        jobs.requeue(job, delay=left.total_seconds())
