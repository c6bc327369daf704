"""Chooses the job that a free worker runs next, so that companies take turns."""

from collections.abc import Iterator

from django.utils import timezone

from governance.jobs.seats import Seats, Want
from governance.llm import budget
from governance.models import Job, JobKind
from governance.models.job import LIVE

_NEVER_ASK_A_MODEL = (
    JobKind.IMPORT,
    JobKind.TAKEDOWN,
    JobKind.EMBED,
    JobKind.GATHER_NOTIFICATIONS,
    JobKind.DELIVER,
)


def candidates(seats: Seats) -> Iterator[tuple[Job, Want]]:
    """Yield jobs that are due and may have a seat, best first. A company's go oldest first."""
    due = Job.objects.filter(state__in=LIVE, kind__in=seats.kinds, due_at__lte=timezone.now())
    line = ("company_id", "agent_id", "kind")
    heads = due.order_by(*line, "due_at").distinct(*line).values("id")
    by_want: dict[Want, list[Job]] = {}
    for job in (
        Job.objects.filter(id__in=heads).select_related("company", "agent").order_by("due_at")
    ):
        by_want.setdefault(Want(job.company_id, _needs_model(job)), []).append(job)
    for want in seats.in_order(by_want):
        for job in by_want[want]:
            yield job, want


def _needs_model(job: Job) -> bool:
    """Asked as the job is about to start, since a model may be set or unset while it waits."""
    return job.kind not in _NEVER_ASK_A_MODEL and bool(budget.model_of(job.company, job.agent))
