"""Whether an agent got more requests for changes after a lesson, as plain counts."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.models import Event
from memory.models import Agent, Kind, Note

DAYS = 30


@dataclass(frozen=True)
class Effect:
    agent: Agent
    days: int
    days_since: int
    changes_before: int
    feedback_before: int
    changes_after: int
    feedback_after: int


def of_lesson(actor: Actor, note: Note) -> Effect | None:
    if note.kind != Kind.LESSON or not note.agent or not verbs.may_read_feedback(actor, note.agent):
        return None
    at, window = note.created_at, timedelta(days=DAYS)
    before, after, changes = (
        Q(created_at__lt=at),
        Q(created_at__gte=at),
        Q(event=Event.CHANGES_REQUESTED),
    )
    around = lookups.feedback(actor).filter(
        agent=note.agent, created_at__range=(at - window, at + window)
    )
    counts = around.aggregate(
        changes_before=Count("id", filter=before & changes),
        feedback_before=Count("id", filter=before),
        changes_after=Count("id", filter=after & changes),
        feedback_after=Count("id", filter=after),
    )
    return Effect(note.agent, DAYS, min(DAYS, (timezone.now() - at).days), **counts)
