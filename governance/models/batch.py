from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.models import Company
from memory.models.base import Authored, Record


class Batch(Record, Authored):
    """Changes that were made as one, and can be put back as one. It holds ids and no words."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    root_type = models.CharField(max_length=20)
    root_id = models.UUIDField(db_index=True)
    put_back_at = models.DateTimeField(null=True)
    put_back_by_name = models.CharField(max_length=254, blank=True)


class Undoing(models.TextChoices):
    WITHDRAWN = "withdrawn"
    REVERTED = "reverted"


class BatchItem(models.Model):
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items", db_index=False)
    item_type = models.CharField(max_length=20)
    item_id = models.UUIDField(db_index=True)
    step = models.CharField(max_length=10, choices=Undoing, default=Undoing.WITHDRAWN)
    # For a reverted item, the version that reverting made, if it had anything to change.
    version = models.PositiveIntegerField(null=True)
    # The versions whose edits it undoes, and the one that the item would be at if no batch stood.
    # A document's base is simply the version that the batch found.
    undoes = ArrayField(models.PositiveIntegerField(), default=list, db_default=[])
    base_version = models.PositiveIntegerField(default=0, db_default=0)
    # Why putting the batch back left this item as it was, if it did.
    left_because = models.TextField(blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["batch", "item_id"], name="batch_item_once"),
        )

    @property
    def spoiled_versions(self) -> range:
        """Return the run of versions in which a reverted item held what was withdrawn."""
        return range(min(self.undoes), self.version or self.base_version + 1)
