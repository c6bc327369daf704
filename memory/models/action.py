"""What an agent recommends, and what came of it."""

from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory import figures
from memory.models.agent import Agent
from memory.models.base import Authored, Origin, Record, Scoped, Versioned, Vetted, history, one_of
from memory.models.task import Priority
from memory.trust import Trust

STALE_AFTER = timedelta(days=2)
URGENT_AFTER = timedelta(days=5)
FOLLOW_UP_AFTER = timedelta(days=14)
PRESSING = (Priority.HIGH.value, Priority.CRITICAL.value)


class ActionStatus(models.TextChoices):
    PENDING = "pending", "Waiting"
    APPROVED = "approved"
    REJECTED = "rejected"
    APPLIED = "applied"


class Urgency(models.TextChoices):
    REMINDER = "reminder"
    URGENT = "urgent"


def urgency_of(priority: str, recommended_at: datetime) -> Urgency | None:
    """For an action that nobody has decided. None until it is stale."""
    waited = timezone.now() - recommended_at
    if priority in PRESSING and waited >= URGENT_AFTER:
        return Urgency.URGENT
    return Urgency.REMINDER if waited >= STALE_AFTER else None


class Action(Record, Scoped, Authored, Vetted, Versioned):
    """A recommendation, and a person's decision on it. Write it only through `memory.store`."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="actions", db_index=False)
    title = models.TextField()
    description = models.TextField(blank=True)
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.MEDIUM)
    metrics_before = models.JSONField(default=dict)
    # Of the title, apart from case and final punctuation.
    fingerprint = models.CharField(max_length=64)
    status = models.CharField(max_length=10, choices=ActionStatus, default=ActionStatus.PENDING)
    decided_at = models.DateTimeField(null=True)
    decided_by_name = models.CharField(max_length=254, blank=True)
    decision_reason = models.TextField(blank=True)
    withdrawn = models.BooleanField(default=False)
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.SESSION)

    history = history()

    class Meta:
        constraints = (
            one_of("action", "trust", Trust),
            one_of("action", "status", ActionStatus),
            models.UniqueConstraint(
                fields=["agent", "fingerprint", "project", "subject"],
                condition=Q(status=ActionStatus.PENDING, withdrawn=False),
                nulls_distinct=False,
                name="action_waits_once",
            ),
        )
        indexes = (
            models.Index(fields=["company", "-created_at", "-id"], name="action_newest"),
            models.Index(fields=["agent", "-created_at", "-id"], name="action_of_agent"),
            models.Index(
                fields=["agent", "-decided_at"],
                condition=Q(status__in=["approved", "rejected"]),
                name="action_decided",
            ),
            models.Index(
                fields=["company", "created_at"],
                condition=Q(status=ActionStatus.PENDING, withdrawn=False),
                name="action_waiting",
            ),
            models.Index(
                fields=["company", "created_at"],
                condition=Q(status=ActionStatus.APPROVED, withdrawn=False),
                name="action_to_apply",
            ),
        )

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.title, self.description]))

    @property
    def waiting(self) -> bool:
        return self.status == ActionStatus.PENDING and not self.withdrawn

    @property
    def urgency(self) -> Urgency | None:
        return urgency_of(self.priority, self.created_at) if self.waiting else None

    @property
    def stale(self) -> bool:
        return self.urgency is not None


class Episode(Record, Scoped, Authored, Vetted, Versioned):
    """An action from the time that it was applied. Write it only through `memory.store`."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="episodes", db_index=False)
    action = models.OneToOneField(Action, models.CASCADE, related_name="episode")
    summary = models.TextField()
    metrics_before = models.JSONField(default=dict)
    metrics_after = models.JSONField(default=dict)
    outcome = models.TextField(blank=True)
    # When its outcome was last recorded. A reflection takes it again if this moves.
    measured_at = models.DateTimeField(null=True)
    # A person recorded the outcome, so no agent or app may change it.
    person_approved = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.SESSION)

    history = history()

    class Meta:
        constraints = (one_of("episode", "trust", Trust),)
        indexes = (
            models.Index(fields=["company", "-created_at", "-id"], name="episode_newest"),
            models.Index(fields=["agent", "-created_at", "-id"], name="episode_of_agent"),
            models.Index(
                fields=["agent", "created_at"],
                condition=Q(measured_at=None, withdrawn=False),
                name="episode_unmeasured",
            ),
        )

    @property
    def title(self) -> str:
        return self.summary.partition("\n")[0]

    @property
    def shifts(self) -> list[figures.Shift]:
        return figures.shifts(self.metrics_before, self.metrics_after)

    @property
    def text(self) -> str:
        return told(self.summary, self.outcome, self.shifts)

    @property
    def follow_up_at(self) -> datetime:
        return self.created_at + FOLLOW_UP_AFTER

    @property
    def follow_up_due(self) -> bool:
        return not (self.measured_at or self.withdrawn) and self.follow_up_at <= timezone.now()


def told(summary: str, outcome: str, shifts: list[figures.Shift]) -> str:
    labelled = (("Outcome: ", outcome), ("Figures: ", "; ".join(map(str, shifts))))
    return "\n".join([summary, *(label + words for label, words in labelled if words)])
