"""Runs one job in a worker: claims it, calls its handler, and records how it went."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.actions.core import notifications
from governance.errors import Refusal
from governance.jobs import choosing, seats
from governance.jobs.queue import offer, requeue
from governance.lib import locks, tracing
from governance.models import Job, JobKind, JobState
from governance.models.job import LIVE

logger = logging.getLogger(__name__)

HANDLERS: dict[str, Callable[[Job], None]] = {}
# The wait before each further attempt.
RETRY_SECONDS: dict[str, tuple[int, ...]] = {JobKind.DELIVER: (10, 60, 300, 1800, 7200)}
DEFAULT_RETRY_SECONDS = (5, 20)
LEASE = timedelta(seconds=30)
# A worker goes from job to job for this long, as each trip through the queue costs a poll.
STINT_SECONDS = 2
BUSY_RETRY_SECONDS = 5


class Failed(Exception):
    """A job's failure. People see its message, so it names the cause and quotes no stored words."""

    def __init__(self, message: str, *, retry: bool) -> None:
        super().__init__(message)
        self.retry = retry


class OverBudget(Exception):
    pass


class NotYet(Exception):
    """Run again in a moment, without using up an attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def run(job_id: UUID) -> None:
    """Answer the offer of a job.

    In a cluster, an offer only wakes a worker, which runs whichever jobs have the turn. One that
    is passed over is found again by the next worker to finish.
    """
    if seats.current:
        _run_in_turn(seats.current)
    elif job := _claim(job_id):
        _run(job)


def _run_in_turn(cluster: seats.Seats) -> None:
    until = time.monotonic() + STINT_SECONDS
    while True:
        try:
            if (job := _claim_next(cluster)) is None:
                return
            _run(job)
        finally:
            cluster.vacate(os.getpid())
        if time.monotonic() > until:
            # Schedules and the order to stop come through the queue, so go back to it.
            offer(job, timezone.now())
            return


@transaction.atomic
def _claim_next(cluster: seats.Seats) -> Job | None:
    locks.named(cluster.lock_name)
    for candidate, want in choosing.candidates(cluster):
        # An erasure may hold the row, and every other worker is waiting for this one.
        if job := _claim(candidate.id, skip_locked=True):
            cluster.take(want)
            return job
    return None


def _run(job: Job) -> None:
    with tracing.of(job=str(job.id), kind=job.kind, attempt=job.attempts):
        _attempt(job)


def _attempt(job: Job) -> None:
    try:
        with _keeping_lease(job), locks.bounded():
            HANDLERS[job.kind](job)
    except NotYet as wait:
        _again(job, attempts=job.attempts - 1, delay=wait.seconds)
    except OverBudget as error:
        _stop(job, JobState.OVER_BUDGET, str(error))
    except Failed as error:
        _fail(job, str(error), retry=error.retry)
    except Refusal as refusal:
        _fail(job, refusal.message, retry=True)
    except Exception as error:
        if locks.timed_out(error):
            logger.warning("A job gave up waiting for a lock, and will run again")
            _again(job, attempts=job.attempts - 1, delay=BUSY_RETRY_SECONDS)
            return
        logger.exception("A job failed")
        message = f"An unexpected {type(error).__name__} stopped it. The server's log has more."
        _fail(job, message, retry=True)
    else:
        logger.info("Finished a job")
        if job.target_id:
            _as_claimed(job).update(state=JobState.DONE, error="")
        else:
            _as_claimed(job).delete()


def _waits(job: Job) -> tuple[int, ...]:
    return RETRY_SECONDS.get(job.kind, DEFAULT_RETRY_SECONDS)


@transaction.atomic
def _claim(job_id: UUID, *, skip_locked: bool = False) -> Job | None:
    """Count the attempt before the work starts, so that one which kills its worker counts too."""
    now = timezone.now()
    rows = Job.objects.select_for_update(skip_locked=skip_locked, no_key=True)
    job = rows.filter(id=job_id, state__in=LIVE, due_at__lte=now).first()
    if job is None:
        return None
    if job.attempts > len(_waits(job)):
        _stop(job, JobState.FAILED, f"Its worker stopped midway, after {job.attempts} attempts.")
        return None
    job.state, job.attempts, job.due_at = JobState.RUNNING, job.attempts + 1, now + LEASE
    job.save(update_fields=["state", "attempts", "due_at"])
    return job


def _as_claimed(job: Job) -> QuerySet[Job]:
    """Empty once the job has been taken over by another worker, or erased."""
    return Job.objects.filter(id=job.id, state=JobState.RUNNING, attempts=job.attempts)


@contextmanager
def _keeping_lease(job: Job) -> Iterator[None]:
    """A short lease that a live worker renews lets a dead worker's job resume quickly."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            try:
                _as_claimed(job).update(due_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("A job's lease couldn't be renewed this time", exc_info=True)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _fail(job: Job, message: str, *, retry: bool) -> None:
    waits = _waits(job)
    if retry and job.attempts <= len(waits):
        job.error = message
        _again(job, attempts=job.attempts, delay=waits[job.attempts - 1])
    else:
        _stop(job, JobState.FAILED, message)


@transaction.atomic
def _again(job: Job, *, attempts: int, delay: float) -> None:
    if _as_claimed(job).select_for_update().exists():
        requeue(job, attempts=attempts, delay=delay)


@transaction.atomic
def _stop(job: Job, state: JobState, message: str) -> None:
    stopped = _as_claimed(job).update(
        state=state, error=message, due_at=timezone.now(), reported=True
    )
    logger.info("A job has stopped short, and is under Needs attention")
    if stopped and not job.reported:
        notifications.job_stuck(job)
