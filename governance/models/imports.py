from django.db import models

from governance.import_entries import EntryType
from governance.models.job import STUCK, Job
from memory.models import Agent, Company
from memory.models.base import Authored, Record


class ImportStatus(models.TextChoices):
    READING = "reading", "Reading the file"
    PREVIEW = "preview", "Waiting for you to confirm"
    IMPORTING = "importing", "Importing"
    DONE = "done", "Done"
    FAILED = "failed", "Couldn't be read"


UNCONFIRMED = (ImportStatus.READING, ImportStatus.PREVIEW, ImportStatus.FAILED)


class LineOutcome(models.TextChoices):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    FAILED = "failed"
    # An earlier edition of the file had it. Only a person's check takes it out of memory.
    LEFT = "left", "Left the file"


class Import(Record, Authored):
    """One file or folder on its way in. It is first read into lines, which a person confirms."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="+")
    # Whoever it is for. With none, the company, or the owners that the file names.
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    name = models.TextField()
    format = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=ImportStatus, default=ImportStatus.READING)
    failure = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # How many lines have been read, and how many of those carried out.
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    # Lines by outcome: as it turned out for those that are done, and as foreseen for the rest.
    counts = models.JSONField(default=dict)
    withdrawn = models.BooleanField(default=False)

    def recount(self) -> None:
        self.counts = dict(self.lines.values_list("outcome").annotate(models.Count("id")))

    def lines_with(self, name: str) -> "models.QuerySet[ImportLine]":
        """Return, in order, the lines whose entry has this field set."""
        having = self.lines.filter(entry__has_key=name)
        return having.exclude(**{f"entry__{name}": None}).order_by("number")

    @property
    def under_way(self) -> bool:
        working = self.status in (ImportStatus.READING, ImportStatus.IMPORTING)
        return working and not (self.job and self.job.state in STUCK)

    @property
    def error(self) -> str:
        return self.failure or (self.job.error if self.job else "")


class Upload(models.Model):
    """A file that waits for a worker to read it. Any worker may, so it isn't on a disk."""

    run = models.OneToOneField(Import, models.CASCADE, primary_key=True, related_name="upload")
    content = models.BinaryField()


class ImportLine(models.Model):
    """What became, or would become, of one record."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="lines", db_index=False)
    number = models.PositiveIntegerField()
    place = models.TextField()
    type = models.CharField(max_length=12, choices=EntryType)
    outcome = models.CharField(max_length=10, choices=LineOutcome)
    remark = models.TextField(blank=True)
    # The record, checked and redacted. Once it is carried out, the line holds no words. One that
    # the import has passed and that still has it is held for a person's check.
    entry = models.JSONField(null=True)
    # Of the record and its owner, to know it when it comes again.
    digest = models.CharField(max_length=32, blank=True)
    # Of the item that it stands for, to notice two records that stand for one.
    identity = models.CharField(max_length=32, blank=True)
    # The id that the file knows it by.
    foreign_id = models.UUIDField(null=True)
    # When another system last changed the record with that id.
    source_time = models.DateTimeField(null=True)
    item_id = models.UUIDField(null=True)
    # The item's version that this line wrote.
    version = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["run", "number"], name="line_number"),)
        indexes = (
            models.Index(fields=["identity"], name="line_identity"),
            models.Index(
                fields=["item_id"], condition=models.Q(item_id__isnull=False), name="line_item"
            ),
            models.Index(
                fields=["foreign_id", "run"],
                condition=models.Q(foreign_id__isnull=False),
                name="line_foreign_id",
            ),
        )
