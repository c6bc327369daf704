from django.contrib.postgres.fields import ArrayField
from django.db import models

from governance.models.job import Job
from governance.models.membership import Invitation, Membership
from memory.models import Company
from memory.models.base import Record


class Topic(models.TextChoices):
    PROPOSED_MEMORY = "proposed_memory", "Proposed company memory"
    PROPOSED_LESSONS = "proposed_lessons", "Proposed lessons"
    RECOMMENDED_ACTIONS = "recommended_actions", "Recommended actions"
    NEEDS_ATTENTION = "needs_attention", "Needs attention"


class DestinationKind(models.TextChoices):
    CHAT = "chat", "Chat channel"
    WEBHOOK = "webhook", "Signed webhook"


class Destination(Record):
    """A chat channel or a webhook. Its address holds a token, so only `label` is ever shown."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=DestinationKind)
    label = models.CharField(max_length=300)
    encrypted_url = models.TextField()
    encrypted_secret = models.TextField(blank=True)
    topics = ArrayField(models.CharField(max_length=20, choices=Topic))

    @property
    def topic_labels(self) -> list[str]:
        return [Topic(topic).label for topic in self.topics]


class Notification(Record):
    """Says that something waits, and links to it. It never quotes the words."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    membership = models.ForeignKey(
        Membership, models.CASCADE, null=True, related_name="+", db_index=False
    )
    destination = models.ForeignKey(Destination, models.CASCADE, null=True, related_name="+")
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
    """One message on its way out: a burst of notifications, or an invitation."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    membership = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")
    destination = models.ForeignKey(
        Destination, models.CASCADE, null=True, related_name="deliveries"
    )
    invitation = models.ForeignKey(Invitation, models.CASCADE, null=True, related_name="deliveries")
    items = models.JSONField(default=list)
    encrypted_link = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempts = models.JSONField(default=list)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (models.Index(fields=["company", "-created_at", "-id"], name="delivery_newest"),)
