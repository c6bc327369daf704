from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.models import Agent, Company, User
from memory.models.base import Record


class KeyScope(models.TextChoices):
    READ = "read"
    WRITE = "write"
    DECIDE = "decide"
    ERASE = "erase"


class ApiKey(Record):
    """Belongs to an agent, a person or a connected app. Only its prefix and hash are kept."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="keys")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="keys")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="keys")
    app = models.CharField(max_length=200, blank=True)
    label = models.CharField(max_length=200, blank=True)
    prefix = models.CharField(max_length=15, unique=True)
    secret_hash = models.CharField(max_length=64)
    scopes = ArrayField(models.CharField(max_length=10, choices=KeyScope))
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.CheckConstraint(
                name="key_has_one_holder",
                condition=Q(agent__isnull=False, user=None, app="")
                | Q(agent=None, user__isnull=False, app="")
                | (Q(agent=None, user=None) & ~Q(app="")),
            ),
        )

    @property
    def holder(self) -> str:
        return str(self.agent or self.user or self.app)

    @property
    def usable(self) -> bool:
        return not self.revoked_at and not (self.expires_at and self.expires_at <= timezone.now())


class KeyUse(models.Model):
    """Counts a key's requests in the current minute, for every web process at once.

    The table is unlogged, so counting never waits for the disk. A crash only resets the counts.
    """

    key = models.OneToOneField(
        ApiKey, models.CASCADE, primary_key=True, db_constraint=False, related_name="use"
    )
    minute = models.DateTimeField()
    requests = models.PositiveIntegerField()


class StoredReply(Record):
    """The first result of a POST that carried an Idempotency-Key."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+", db_index=False)
    idempotency_hash = models.CharField(max_length=64)
    request_hash = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.TextField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["key", "idempotency_hash"], name="reply_once"),
        )
