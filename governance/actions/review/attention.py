"""What people do about a job that is stuck."""

from uuid import UUID

from django.db import transaction

from governance import jobs
from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, notifications
from governance.actions.review import feedback
from governance.models import Job, JobKind


@transaction.atomic
def run_again(*, actor: Actor, job_id: UUID) -> Job | None:
    """Return the job that now does the work, or None if a draft has to wait for room."""
    actor.require(Can.DECIDE_MANAGED_LESSONS)
    job = lookups.one(company_lookups.stuck_jobs(actor), "stuck job", id=job_id)
    if job.kind == JobKind.DRAFT_LESSON and job.target_id:
        return feedback.redraft(actor=actor, feedback_id=job.target_id).job
    notifications.settle(job.id)
    jobs.requeue(job)
    audit.record(actor, "job.run_again", job, kind=job.kind)
    return job
