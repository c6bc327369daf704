from django.contrib.postgres.indexes import GinIndex
from django.db import models

from memory.models import ActorType, Company
from memory.models.base import Record


class Channel(models.TextChoices):
    PAGE = "page"
    API = "api", "API"
    MCP = "mcp", "MCP"
    CHAT = "chat"
    COMMAND = "command"
    JOB = "job"
    SETUP = "setup", "Set-up"
    INVITATION = "invitation"
    SIGN_ON = "sign_on", "Single sign-on"


class AuditEvent(Record):
    """Append-only, by a database trigger. So it holds nothing that erasing might need to remove."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    action = models.CharField(max_length=50)
    actor_type = models.CharField(max_length=10, choices=ActorType)
    actor_id = models.UUIDField(null=True)
    actor_name = models.CharField(max_length=254)
    key_prefix = models.CharField(max_length=15, blank=True)
    channel = models.CharField(max_length=10, choices=Channel)
    session_id = models.UUIDField(null=True)
    target_type = models.CharField(max_length=30)
    target_id = models.UUIDField()
    details = models.JSONField(default=dict)

    class Meta:
        indexes = (
            models.Index(fields=["company", "-created_at", "-id"], name="audit_newest"),
            models.Index(fields=["company", "action", "-created_at", "-id"], name="audit_action"),
            models.Index(fields=["actor_id", "-created_at", "-id"], name="audit_actor"),
            models.Index(fields=["target_id"], name="audit_target"),
            # Finds the approvals of an item, whose events have the proposal as their target.
            GinIndex(
                fields=["details"],
                opclasses=["jsonb_path_ops"],
                condition=models.Q(action="proposal.approved"),
                name="audit_approved_item",
            ),
        )
