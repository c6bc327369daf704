"""Puts jobs on django-q2's queue, in the same transaction as whatever called for them."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.models import Schedule
from django_q.tasks import async_task

from governance.lib import locks
from governance.models import Job, JobKind, JobState
from memory import sql

EVERY_MINUTE = "governance.jobs.upkeep.revive"
# Whatever may wait on a model has a queue and workers of its own, so these never wait behind it.
SLOW_QUEUE = "minutebook-slow"
QUICK_KINDS = (JobKind.EMBED, JobKind.GATHER_NOTIFICATIONS, JobKind.DELIVER)
SLOW_KINDS = tuple(kind for kind in JobKind if kind not in QUICK_KINDS)
SCHEDULES = {
    EVERY_MINUTE: {"schedule_type": Schedule.MINUTES, "minutes": 1},
    "governance.actions.extraction.passes.start_for_idle_sessions": {
        "schedule_type": Schedule.HOURLY
    },
    "governance.actions.sources.source_audits.start_those_due": {"schedule_type": Schedule.WEEKLY},
    "governance.actions.outcomes.recommending.remind_of_stale": {"schedule_type": Schedule.HOURLY},
    "governance.actions.outcomes.reflecting.start_for_the_week": {"schedule_type": Schedule.WEEKLY},
    "governance.actions.oversight.retention.clean_up": {"schedule_type": Schedule.HOURLY},
    "config.housekeeping.look_after_home": {"schedule_type": Schedule.HOURLY},
}


def enqueue(
    kind: JobKind,
    company_id: UUID,
    *,
    target_id: UUID | None = None,
    agent_id: UUID | None = None,
    delay: float = 0,
) -> Job:
    due_at = timezone.now() + timedelta(seconds=delay)
    job = Job.objects.create(
        company_id=company_id,
        agent_id=agent_id,
        kind=kind,
        target_id=target_id,
        due_at=due_at,
        offered_at=due_at,
    )
    offer(job, due_at)
    return job


def ensure(
    kind: JobKind, company_id: UUID, *, agent_id: UUID | None = None, delay: float = 0
) -> None:
    """Have one sweeping job on its way, however many writes ask for it.

    This looks after the commit, so a job that is still queued is sure to see the write. If the
    process dies in between, `upkeep.revive` finds the work.
    """

    def enqueue_unless_waiting() -> None:
        if not sql.prepared(
            """SELECT 1 FROM governance_job
               WHERE company_id = %s AND kind = %s AND state IN ('queued', 'failed')
                 AND agent_id IS NOT DISTINCT FROM %s LIMIT 1""",
            [company_id, kind.value, agent_id],
        ):
            with transaction.atomic():
                enqueue(kind, company_id, agent_id=agent_id, delay=delay)

    transaction.on_commit(enqueue_unless_waiting, robust=True)


@transaction.atomic
def requeue(job: Job, *, attempts: int = 0, delay: float = 0) -> None:
    job.state = JobState.QUEUED
    job.attempts = attempts
    job.due_at = job.offered_at = timezone.now() + timedelta(seconds=delay)
    job.save(update_fields=["state", "attempts", "error", "due_at", "offered_at"])
    offer(job, job.due_at)


def offer(job: Job, at: datetime) -> None:
    """Offering a job twice is harmless: one worker claims it."""
    queue = None if job.kind in QUICK_KINDS else SLOW_QUEUE
    async_task("governance.jobs.runner.run", job.id, broker=_BrokerFrom(at, queue))


def run_later(scheduled: Callable[[UUID], None], company_id: UUID, seconds: float) -> None:
    at = timezone.now() + timedelta(seconds=seconds)
    async_task(
        f"{scheduled.__module__}.{scheduled.__name__}", company_id, broker=_BrokerFrom(at, None)
    )


@transaction.atomic
def install_schedules() -> None:
    # Or two clusters that start together would each add them all.
    locks.named("schedules")
    for function, timing in SCHEDULES.items():
        if not Schedule.objects.filter(name=function).update(func=function, **timing):
            weekly = timing["schedule_type"] == Schedule.WEEKLY
            first = last_monday() + timedelta(weeks=1) if weekly else timezone.now()
            Schedule.objects.create(name=function, func=function, next_run=first, **timing)


def last_monday() -> datetime:
    """The latest Monday, 06:00 UTC, to have come. That is when weekly work runs."""
    since = timezone.now().astimezone(UTC) - timedelta(hours=6)
    return since.replace(hour=6, minute=0, second=0, microsecond=0) - timedelta(since.weekday())


class _BrokerFrom(ORM):
    """django-q2's schedules are coarse, but its queue skips a row until its lock time passes."""

    def __init__(self, at: datetime, queue: str | None) -> None:
        super().__init__(list_key=queue)
        self.at = at

    def enqueue(self, task: str) -> int:
        row = self.get_connection().create(key=self.list_key, payload=task, lock=self.at)
        return int(row.pk)
