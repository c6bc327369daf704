"""Columns that many tables share."""

import uuid

from django.db import models
from django.utils import timezone

from memory.scope import Scope

SUBJECT_LENGTH = 200


class ActorType(models.TextChoices):
    PERSON = "person"
    AGENT = "agent"
    APP = "app"
    SYSTEM = "system"


class ItemType(models.TextChoices):
    """What a link, passage or receipt can point at."""

    NOTE = "note"
    SESSION = "session"


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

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


def one_of(table: str, column: str, choices: type[models.TextChoices]) -> models.CheckConstraint:
    return models.CheckConstraint(
        name=f"{table}_{column}_known", condition=models.Q(**{f"{column}__in": choices.values})
    )
