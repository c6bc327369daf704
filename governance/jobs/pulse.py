"""Whether workers are running anywhere, as the database shows it."""

from datetime import timedelta

from django.db.models import Min
from django.utils import timezone
from django_q.models import Schedule

from governance.jobs.queue import EVERY_MINUTE
from governance.models import Job, JobState

# The scheduler looks twice a minute.
_LATEST = timedelta(seconds=90)


def schedule_lag() -> timedelta | None:
    """How overdue the sweep is that runs every minute. None if no cluster has ever started."""
    due = Schedule.objects.filter(name=EVERY_MINUTE).values_list("next_run", flat=True).first()
    return max(timezone.now() - due, timedelta()) if due else None


def is_beating() -> bool:
    lag = schedule_lag()
    return lag is not None and lag < _LATEST


def longest_wait() -> timedelta:
    now = timezone.now()
    due = Job.objects.filter(state=JobState.QUEUED).aggregate(first=Min("due_at"))["first"]
    return max(now - (due or now), timedelta())
