"""How many more lessons may be drafted for an agent today. Dropped drafts count too."""

from governance.models import Fate, Finding, Job, JobKind, PassKind
from governance.models.job import STUCK
from memory.models import Agent

DAILY_DRAFTS = 10
DAILY_DRAFTS_FROM_TRANSCRIPTS = 3


def drafts_left(agent: Agent, *, from_transcript: bool = False) -> int:
    """Feedback takes its place when its job is queued, and frees it if the job gets stuck."""
    today = {"agent": agent, "created_at__gte": agent.company.start_of_today()}
    of_feedback = Job.objects.filter(**today, kind=JobKind.DRAFT_LESSON).exclude(state__in=STUCK)
    of_transcripts = Finding.objects.filter(
        **today,
        session_pass__kind=PassKind.LESSONS,
        fate__in=[Fate.SAVED, Fate.DRAFTED, Fate.DUPLICATE],
    ).count()
    left = DAILY_DRAFTS - of_feedback.count() - of_transcripts
    if from_transcript:
        left = min(left, DAILY_DRAFTS_FROM_TRANSCRIPTS - of_transcripts)
    return max(left, 0)
