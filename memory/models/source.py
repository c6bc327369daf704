from django.db import models

from memory.models.base import Authored, Origin, Record, Scoped, Status, one_of
from memory.trust import Trust


class Medium(models.TextChoices):
    URL = "url", "Web page"
    TEXT = "text", "Pasted text"
    FILE = "file", "File"
    NOTION = "notion", "Notion page"
    CLIP = "clip", "Clipped page"


class Source(Record, Scoped, Authored):
    """Something that the company or an agent has read. Its words never change, nor their trust."""

    version = 1
    trust = Trust.OUTSIDE.value
    trust_reason = "It is a source's own text."
    marked = outside = True
    origin = Origin.SOURCE.value
    # Set on a loaded source whose words its reader may not have.
    withheld = False

    medium = models.CharField(max_length=10, choices=Medium)
    title = models.TextField()
    url = models.TextField(blank=True)
    text = models.TextField()
    length = models.PositiveIntegerField()
    # What reading it left out.
    remark = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    session_id = models.UUIDField(null=True, db_index=True)
    # When a signal last called for an audit. The next audit to start after that clears it.
    review_due_at = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            one_of("source", "status", Status),
            # A withdrawn one counts, so that a feed can't bring it back.
            models.UniqueConstraint(
                fields=["fingerprint", "company", "agent", "project", "subject"],
                condition=~models.Q(status=Status.DELETED),
                nulls_distinct=False,
                name="source_no_duplicate",
            ),
        )
        indexes = (models.Index(fields=["company", "-created_at", "-id"], name="source_newest"),)

    @property
    def served(self) -> bool:
        return self.status == Status.ACTIVE

    @property
    def review_due(self) -> bool:
        return self.served and self.review_due_at is not None
