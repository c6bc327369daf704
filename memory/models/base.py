"""Columns that many tables share."""

import uuid
from typing import Any

from django.db import models
from django.utils import timezone
from simple_history.models import HistoricalRecords

from memory.scope import Scope
from memory.trust import Standing, Trust, is_marked, standing_of

SUBJECT_LENGTH = 200


class ActorType(models.TextChoices):
    PERSON = "person"
    AGENT = "agent"
    APP = "app"
    SYSTEM = "system"


class Origin(models.TextChoices):
    SESSION = "session", "Saved by the agent"
    SESSION_REPORT = "session_report", "Checkpoint"
    FEEDBACK = "feedback", "Saved from feedback"
    LESSON = "lesson", "Approved lesson"
    PERSON = "person", "Written by a person"
    PROPOSAL = "proposal", "Approved proposal"
    REFLECTION = "reflection"
    SOURCE = "source"
    IMPORT = "import"


class Status(models.TextChoices):
    ACTIVE = "active"
    SUPERSEDED = "superseded", "Replaced"
    DELETED = "deleted"
    WITHDRAWN = "withdrawn"


class Change(models.TextChoices):
    CREATED = "created"
    EDITED = "edited"
    CHECKED = "checked"
    DECIDED = "decided"
    RESTORED = "restored"
    MARKED = "marked"
    SUPERSEDED = "superseded", "Replaced"
    DELETED = "deleted"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    PUT_BACK = "put_back", "Put back"


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        """Name the row without its words, which must stay out of logs."""
        return f"{self.type_name} {self.id}"

    @property
    def type_name(self) -> str:
        """How links, batches and the audit log name this kind of row."""
        return str(self._meta.model_name)


class Scoped(models.Model):
    """The four columns that `Scope` filters on. No agent means the whole company.

    Each table indexes them for its own queries: an index a column would slow every save.
    """

    company = models.ForeignKey("memory.Company", models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(
        "memory.Agent", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    project = models.ForeignKey(
        "memory.Project", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    subject = models.CharField(max_length=SUBJECT_LENGTH, blank=True, default="")

    class Meta:
        abstract = True

    @property
    def scope(self) -> Scope:
        return Scope(self.company_id, self.agent_id, self.project_id, self.subject)


class Authored(models.Model):
    """Names an author without a foreign key, so the row outlives whoever it mentions."""

    author_type = models.CharField(max_length=10, choices=ActorType)
    author_id = models.UUIDField(null=True, blank=True)
    author_name = models.CharField(max_length=254)

    class Meta:
        abstract = True


class Vetted(models.Model):
    """Words whose trust the server has set."""

    trust = models.CharField(max_length=10, choices=Trust)
    trust_reason = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def marked(self) -> bool:
        return is_marked(self.trust)

    @property
    def standing(self) -> Standing:
        return standing_of(self.trust)


class Versioned(models.Model):
    """The latest change. History copies these, which tells each version's story."""

    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField()
    change = models.CharField(max_length=12, choices=Change)
    change_reason = models.TextField(blank=True)
    checked = models.BooleanField(default=False)
    changed_by_type = models.CharField(max_length=10, choices=ActorType)
    changed_by_id = models.UUIDField(null=True, blank=True)
    changed_by_name = models.CharField(max_length=254)
    session_id = models.UUIDField(null=True, blank=True)

    class Meta:
        abstract = True


def history(**options: Any) -> Any:
    return HistoricalRecords(
        **options,
        history_user_id_field=models.UUIDField(null=True),
        history_user_getter=_no_history_user,
        history_user_setter=_no_history_user,
    )


def _no_history_user(*args: Any, **kwargs: Any) -> None:
    """Agents and apps aren't users, so each version names its actor in `changed_by_*`."""


def one_of(table: str, column: str, choices: type[models.TextChoices]) -> models.CheckConstraint:
    return models.CheckConstraint(
        name=f"{table}_{column}_known", condition=models.Q(**{f"{column}__in": choices.values})
    )
