from django.db import models

from memory.models.agent import Agent
from memory.models.base import Record, Scoped, one_of
from memory.models.company import Company
from memory.models.task import Task
from memory.trust import Trust, is_marked

# How the external id begins of a session that a model opened for itself.
UNWATCHED = "unwatched:"


class Session(Record, Scoped):
    """One run of an agent. Its trust only falls, and its writes take that trust."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="sessions", db_index=False)
    opened_from = models.UUIDField(null=True, blank=True, db_index=True)
    external_id = models.CharField(max_length=200, blank=True)
    work = models.TextField(blank=True)
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="sessions")
    task_ref = models.CharField(max_length=200, blank=True)
    job = models.CharField(max_length=200, blank=True)
    extract = models.BooleanField(default=True)
    trust = models.CharField(max_length=10, choices=Trust)
    outside_since = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    withdrawn = models.BooleanField(default=False)
    # It counts those that retention has deleted too, so no position is used twice.
    message_count = models.PositiveIntegerField(default=0)
    # When the newest message came that the passes haven't been asked to read.
    unread_since = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = (
            one_of("session", "trust", Trust),
            models.UniqueConstraint(
                fields=["agent", "external_id"],
                condition=~models.Q(external_id=""),
                name="session_external_id",
            ),
        )
        indexes = (
            models.Index(fields=["agent", "-created_at", "-id"], name="session_newest"),
            models.Index(fields=["company", "task_ref"], name="session_task_ref"),
            models.Index(fields=["company", "subject"], name="session_subject"),
            models.Index(
                fields=["unread_since"],
                condition=models.Q(unread_since__isnull=False),
                name="session_unread",
            ),
        )

    @property
    def marked(self) -> bool:
        return is_marked(self.trust)

    @property
    def unwatched(self) -> bool:
        return self.external_id.startswith(UNWATCHED)


class OutsideReport(Record):
    """A harness's word that the session read outside content at `at`."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="reports")
    description = models.TextField(blank=True)
    at = models.DateTimeField()
