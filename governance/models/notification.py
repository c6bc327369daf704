from django.db import models

from governance.models.job import Job
from governance.models.membership import Membership
from memory.models import Company
from memory.models.base import Record


class Topic(models.TextChoices):
    PROPOSED_MEMORY = "proposed_memory", "Proposed company memory"
    PROPOSED_LESSONS = "proposed_lessons", "Proposed lessons"
    NEEDS_ATTENTION = "needs_attention", "Needs attention"


class Notification(Record):
    """Says that something waits, and links to it. It never quotes the words."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+", db_index=False)
    topic = models.CharField(max_length=20, choices=Topic)
    title = models.TextField()
    path = models.TextField()
    target_id = models.UUIDField(db_index=True)
    in_app = models.BooleanField()
    read = models.BooleanField(default=False)
    to_send = models.BooleanField()

    class Meta:
        indexes = (
            models.Index(fields=["membership", "-created_at", "-id"], name="notification_newest"),
            models.Index(
                fields=["membership"],
                condition=models.Q(read=False, in_app=True),
                name="notification_unread",
            ),
            models.Index(
                fields=["company"], condition=models.Q(to_send=True), name="notification_to_send"
            ),
        )


class Delivery(Record):
    """One message on its way out, holding a burst of notifications."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    items = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    sent_at = models.DateTimeField(null=True)
