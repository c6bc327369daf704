from django.db import models

from memory.models.base import Authored, Record
from memory.models.company import Company


class LinkKind(models.TextChoices):
    DERIVED_FROM = "derived_from"
    SUPERSEDES = "supersedes"
    CONTRADICTS = "contradicts"
    SUPPORTS = "supports"
    TRIGGERED_BY = "triggered_by"


class Link(Record, Authored):
    """Reads as a sentence: `from` is derived from, supersedes or supports `to`."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=LinkKind)
    from_type = models.CharField(max_length=20)
    from_id = models.UUIDField()
    to_type = models.CharField(max_length=20)
    to_id = models.UUIDField(db_index=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["from_id", "to_id", "kind"], name="link_once"),
            models.CheckConstraint(
                name="link_joins_two", condition=~models.Q(from_id=models.F("to_id"))
            ),
        )
