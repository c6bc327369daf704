"""How many more lessons may be drafted for an agent today."""

from dataclasses import dataclass

from governance.models import Fate, Feedback, Finding, Job, JobKind, PassKind, Standing
from governance.models.feedback import WAITING
from governance.models.job import STUCK
from memory.models import Agent

DAILY_DRAFTS = 10
# For apps, agents, the Portal and transcripts together, so that none can crowd out the staff.
DAILY_DRAFTS_FROM_OTHERS = DAILY_DRAFTS // 2
DAILY_DRAFTS_FROM_TRANSCRIPTS = 3


@dataclass(frozen=True)
class Room:
    for_staff: int
    for_others: int
    for_transcripts: int


def room(agent: Agent) -> Room:
    """Return the drafts left today.

    Feedback takes its place when its job is queued. It keeps it if the draft is dropped as a
    repeat, and frees it if the job gets stuck.
    """
    today = {"agent": agent, "created_at__gte": agent.company.start_of_today()}
    jobs = Job.objects.filter(**today, kind=JobKind.DRAFT_LESSON).exclude(state__in=STUCK)
    drafted = [job.target_id for job in jobs if job.target_id]
    of_staff = Feedback.objects.filter(id__in=drafted, standing=Standing.STAFF)
    staff_ids = set(of_staff.values_list("id", flat=True))
    of_others = sum(one not in staff_ids for one in drafted)
    of_transcripts = Finding.objects.filter(
        **today, session_pass__kind=PassKind.LESSONS, fate__in=[Fate.SAVED, Fate.DRAFTED]
    ).count()
    in_all = DAILY_DRAFTS - len(drafted) - of_transcripts
    for_others = min(in_all, DAILY_DRAFTS_FROM_OTHERS - of_others - of_transcripts)
    for_transcripts = min(for_others, DAILY_DRAFTS_FROM_TRANSCRIPTS - of_transcripts)
    return Room(max(in_all, 0), max(for_others, 0), max(for_transcripts, 0))


def left_for_transcripts(agent: Agent) -> int:
    """Return how many lessons transcripts may give now. Feedback that waits goes before them."""
    if Feedback.objects.filter(WAITING, agent=agent).exists():
        return 0
    return room(agent).for_transcripts
