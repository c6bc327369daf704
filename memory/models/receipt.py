from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from memory.models.agent import Agent
from memory.models.base import Record
from memory.models.company import Company
from memory.models.session import Session


class Reading(models.TextChoices):
    CONTEXT = "context"
    RECALL = "recall"
    SEARCH = "search"
    LOOKUP = "lookup", "Look-up"


class Receipt(Record):
    """Which versions one read gave an agent. The two arrays run in step."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="receipts")
    reading = models.CharField(max_length=10, choices=Reading)
    item_ids = ArrayField(models.UUIDField())
    versions = ArrayField(models.PositiveIntegerField())
    # Where it gave only passages of a document, which they were.
    passage_ids = ArrayField(models.BigIntegerField(), db_default=[])
    # The items that it gave only as outdated, or said had gone.
    retracted_ids = ArrayField(models.UUIDField(), db_default=[])
    # For a context, how many approved lessons didn't fit.
    lessons_left_out = models.PositiveIntegerField(db_default=0)

    class Meta:
        indexes = (
            models.Index(fields=["company", "-created_at", "-id"], name="receipt_newest"),
            models.Index(
                fields=["agent", "-created_at"],
                include=["lessons_left_out"],
                condition=models.Q(reading="context"),
                name="receipt_contexts",
            ),
            GinIndex(fields=["item_ids"], name="receipt_items"),
        )


class OldReading(models.Model):
    """What an agent was given, by receipts that retention has deleted. Its transcripts may stay."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+")
    # That of the first of those receipts.
    created_at = models.DateTimeField()
    item_ids = ArrayField(models.UUIDField())
    versions = ArrayField(models.PositiveIntegerField())


class WithheldReplies(models.Model):
    """No context offers what the agent said in this session from then on.

    It may have been retelling withdrawn or erased words, and no test of wording could tell.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    since = models.DateTimeField()
    # The withdrawal, whose putting back lifts this.
    batch_id = models.UUIDField(null=True, db_index=True)
