from django.contrib.postgres.fields import ArrayField
from django.db import models

from governance.models.job import STUCK, Job
from memory.models import Agent, Company, Episode, Project
from memory.models.base import Authored, Record


class ReflectionStatus(models.TextChoices):
    QUEUED = "queued", "Under way"
    DONE = "done"
    OVER_BUDGET = "over_budget", "Stopped: the model budget is spent"
    FAILED = "failed"
    ROLLED_BACK = "rolled_back", "Rolled back"


class Reflection(Record, Authored):
    """One run over an agent's new outcomes. It holds ids and no words."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="reflections", db_index=False)
    # None for all of the agent's projects.
    project = models.ForeignKey(Project, models.PROTECT, null=True, related_name="+")
    # The Monday that it is for, unless a person asked for it.
    scheduled_for = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    with_model = models.BooleanField(default=False)
    # The model's conclusions that broke a rule, such as by holding a figure of its own.
    rejected = models.PositiveIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)
    rolled_back = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["agent", "scheduled_for"], name="reflection_once_a_week"
            ),
        )
        indexes = (
            models.Index(fields=["company", "-created_at", "-id"], name="reflection_newest"),
        )

    @property
    def status(self) -> ReflectionStatus:
        if self.rolled_back:
            return ReflectionStatus.ROLLED_BACK
        if self.finished_at:
            return ReflectionStatus.DONE
        stuck = self.job and self.job.state in STUCK
        return ReflectionStatus(self.job.state if stuck and self.job else "queued")

    @property
    def error(self) -> str:
        return self.job.error if self.job and not self.finished_at else ""


class Reflected(models.Model):
    """Says that a reflection has taken an episode's outcome, as it stood then."""

    reflection = models.ForeignKey(Reflection, models.CASCADE, related_name="episodes")
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="reflected")
    measured_at = models.DateTimeField()


class Effect(models.TextChoices):
    ADDED = "added"
    STRENGTHENED = "strengthened", "Added evidence"
    CORRECTED = "corrected", "Corrected its figures"


class Conclusion(Record):
    """One version of a note that a reflection wrote, and the episodes that stand behind it."""

    reflection = models.ForeignKey(Reflection, models.CASCADE, related_name="conclusions")
    effect = models.CharField(max_length=12, choices=Effect)
    note_id = models.UUIDField(db_index=True)
    note_version = models.PositiveIntegerField()
    episode_ids = ArrayField(models.UUIDField())
