"""A company's Slack app or Telegram bot, who has linked to it, and what they have sent."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from governance.models.job import Job
from governance.models.membership import Membership
from memory.models import Company
from memory.models.base import Record


class ChatService(models.TextChoices):
    SLACK = "slack"
    TELEGRAM = "telegram"


class ChatBot(Record):
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    service = models.CharField(max_length=10, choices=ChatService)
    # The service's own ids. Telegram has no workspaces.
    workspace_id = models.CharField(max_length=64, blank=True)
    user_id = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    workspace_name = models.CharField(max_length=200, blank=True)
    encrypted_token = models.TextField()
    # What shows that a request comes from the service.
    encrypted_secret = models.TextField()
    heard_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["company", "service"], name="chat_bot_once"),
            # A bot sends its messages to one address.
            models.UniqueConstraint(
                fields=["service", "workspace_id", "user_id"], name="chat_bot_in_one_company"
            ),
        )


class ChatLink(Record):
    """Says that one of the service's users is this person."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    bot = models.ForeignKey(ChatBot, models.CASCADE, related_name="links", db_index=False)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+", db_index=False)
    sender_id = models.CharField(max_length=64)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["bot", "sender_id"], name="chat_sender_once"),
            models.UniqueConstraint(fields=["membership", "bot"], name="chat_person_once"),
        )


class ChatCode(Record):
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    membership = models.OneToOneField(Membership, models.CASCADE, related_name="+")
    code_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ChatMessage(Record):
    """A message to a bot. The row outlasts its words, to tell a redelivery. No reply is stored."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    bot = models.ForeignKey(ChatBot, models.CASCADE, related_name="messages", db_index=False)
    key = models.CharField(max_length=150)
    sender_id = models.CharField(max_length=64)
    # Where it was said, until that channel has been told of the answer. Empty for a private chat.
    channel_id = models.CharField(max_length=64, blank=True)
    thread_id = models.CharField(max_length=64, blank=True)
    text = models.TextField(blank=True)
    answered = models.BooleanField(default=False)
    # The audits or reflections whose result the sender is still to be told.
    awaited = ArrayField(models.UUIDField(), default=list, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["bot", "key"], name="chat_message_once"),)
        indexes = (models.Index(fields=["bot", "sender_id", "created_at"], name="chat_of_sender"),)
