from django.contrib.postgres.fields import ArrayField
from django.db import models

from governance.models.job import Job
from memory.models import Company
from memory.models.base import Authored, Record


class TakedownKind(models.TextChoices):
    WITHDRAWAL = "withdrawal"
    ERASURE = "erasure"
    LATE_MARK = "late_mark", "Late mark"


class Takedown(Record, Authored):
    """A large withdrawal, erasure or late mark. It holds for readers already, and a job ends it."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=12, choices=TakedownKind)
    # A withdrawal's batch, or the item or session that a mark began from.
    about_id = models.UUIDField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    total = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)

    @property
    def finished(self) -> bool:
        return self.done == self.total


class Portion(models.Model):
    """As much of a takedown as one transaction finishes. That transaction deletes it."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    takedown = models.ForeignKey(Takedown, models.CASCADE, related_name="portions")
    item_type = models.CharField(max_length=20)
    item_ids = ArrayField(models.UUIDField())
