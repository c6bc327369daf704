from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from simple_history.models import HistoricalRecords

from memory.models.agent import Agent
from memory.models.base import ActorType, Authored, Record, Scoped, one_of
from memory.models.company import Company
from memory.trust import Trust, is_marked


class Kind(models.TextChoices):
    ANTI_PATTERN = "anti_pattern", "Anti-pattern"
    CONSTRAINT = "constraint"
    CORRECTION = "correction"
    PREFERENCE = "preference"
    LESSON = "lesson"
    FACT = "fact"
    SKILL = "skill"
    CONTACT = "contact"
    OBSERVATION = "observation"


DEFAULT_IMPORTANCE: dict[str, float] = {
    Kind.ANTI_PATTERN: 1.0,
    Kind.CONSTRAINT: 0.9,
    Kind.CORRECTION: 0.9,
    Kind.PREFERENCE: 0.9,
    Kind.LESSON: 0.8,
    Kind.FACT: 0.7,
    Kind.SKILL: 0.7,
    Kind.CONTACT: 0.6,
    Kind.OBSERVATION: 0.4,
}
RULE_KINDS = (Kind.ANTI_PATTERN.value, Kind.CONSTRAINT.value)
LESSON_KINDS = (Kind.LESSON.value, Kind.CORRECTION.value)
USEFUL_STEP = 0.05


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
    SUPERSEDED = "superseded"
    DELETED = "deleted"
    WITHDRAWN = "withdrawn"


class Change(models.TextChoices):
    CREATED = "created"
    EDITED = "edited"
    CHECKED = "checked"
    RESTORED = "restored"
    MARKED = "marked"
    SUPERSEDED = "superseded"
    DELETED = "deleted"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    PUT_BACK = "put_back", "Put back"


def _no_history_user(*args: Any, **kwargs: Any) -> None:
    """Agents and apps aren't users, so each version names its actor in `changed_by_*`."""


class NoteQuerySet(models.QuerySet["Note"]):
    def served(self) -> "NoteQuerySet":
        unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        return self.filter(unexpired, status=Status.ACTIVE)


class Note(Record, Scoped, Authored):
    """One thing to remember. Write it only through `memory.store`."""

    text = models.TextField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.FACT)
    key = models.CharField(max_length=200, blank=True)
    summary = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    entities = ArrayField(models.TextField(), default=list, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    importance = models.FloatField()
    confidence = models.FloatField()
    expires_at = models.DateTimeField(null=True, blank=True)
    fingerprint = models.CharField(max_length=64)

    trust = models.CharField(max_length=10, choices=Trust)
    trust_reason = models.TextField(blank=True)
    # A person wrote or approved these words, so no agent may change them.
    person_approved = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    origin = models.CharField(max_length=20, choices=Origin)
    origin_id = models.UUIDField(null=True, blank=True)

    # The latest change. History copies these, which tells each version's story.
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField()
    change = models.CharField(max_length=12, choices=Change)
    change_reason = models.TextField(blank=True)
    checked = models.BooleanField(default=False)
    changed_by_type = models.CharField(max_length=10, choices=ActorType)
    changed_by_id = models.UUIDField(null=True, blank=True)
    changed_by_name = models.CharField(max_length=254)
    session_id = models.UUIDField(null=True, blank=True)

    history = HistoricalRecords(
        history_user_id_field=models.UUIDField(null=True),
        history_user_getter=_no_history_user,
        history_user_setter=_no_history_user,
    )
    objects = NoteQuerySet.as_manager()

    class Meta:
        constraints = (
            one_of("note", "trust", Trust),
            one_of("note", "status", Status),
            models.CheckConstraint(
                name="note_shares",
                condition=Q(importance__range=(0, 1), confidence__range=(0, 1)),
            ),
            models.CheckConstraint(
                name="note_shared_or_trusted_needs_a_person",
                condition=Q(person_approved=True)
                | (Q(agent__isnull=False) & ~Q(trust=Trust.TRUSTED)),
            ),
            models.UniqueConstraint(
                fields=["fingerprint", "company", "agent", "project", "subject", "kind", "key"],
                condition=Q(status=Status.ACTIVE),
                nulls_distinct=False,
                name="note_no_duplicate",
            ),
            models.UniqueConstraint(
                fields=["key", "company", "agent", "project", "subject"],
                condition=Q(status=Status.ACTIVE) & ~Q(key=""),
                nulls_distinct=False,
                name="note_one_a_key",
            ),
        )
        indexes = (
            models.Index(fields=["company", "agent", "-created_at", "-id"], name="note_newest"),
            models.Index(
                fields=["company", "agent", "kind", "trust"],
                include=["expires_at"],
                condition=Q(status=Status.ACTIVE),
                name="note_census",
            ),
        )

    def __str__(self) -> str:
        # Never the text: this string ends up in logs.
        return f"note {self.id}"

    @property
    def marked(self) -> bool:
        return is_marked(self.trust)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def served(self) -> bool:
        return self.status == Status.ACTIVE and not self.expired


class UsefulReport(models.Model):
    """An agent's word that a note helped. Kept apart, so that it makes no new version."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="useful_reports", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    session_id = models.UUIDField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["note", "agent", "session_id"],
                nulls_distinct=False,
                name="useful_once_a_session",
            ),
        )


class LateMark(models.Model):
    """Says that some versions deserve less trust than they were saved with. History stays true."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    first_version = models.PositiveIntegerField()
    last_version = models.PositiveIntegerField()
    trust = models.CharField(max_length=10, choices=Trust)
