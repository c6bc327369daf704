import re
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory import document_history
from memory.models.base import (
    Authored,
    Origin,
    Record,
    Scoped,
    Status,
    Versioned,
    Vetted,
    history,
    one_of,
)
from memory.models.company import Company
from memory.trust import Trust

MEMORY = "MEMORY.md"
# The library's documents that every context holds, in the order that it holds them.
ALWAYS_READ = ("business_context.md", "AGENTS.md")
LOG_PATH = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}\.md$"


class SplicedVersion(models.Model):
    """A document's version. Its `text` and `paragraph_ids` are worked out when they are read."""

    text_undo = models.JSONField(db_default=[])
    paragraph_ids_undo = models.JSONField(db_default=[])

    class Meta:
        abstract = True

    @cached_property
    def text(self) -> Any:
        document_history.load([self])
        return vars(self)["text"]

    @cached_property
    def paragraph_ids(self) -> Any:
        document_history.load([self])
        return vars(self)["paragraph_ids"]


class Document(Record, Scoped, Authored, Vetted, Versioned):
    """Markdown at a path. With no agent it is the library's. Its trust is its lowest paragraph's.

    Write it only through `memory.store`.
    """

    path = models.CharField(max_length=200)
    # A path is words too. One that a marked session chose never stands among instructions.
    path_marked = models.BooleanField(default=False)
    # Nor does one that an agent chose, until a person checks the document.
    path_own = models.BooleanField(default=False, db_default=False)
    text = models.TextField(blank=True)
    paragraph_ids = ArrayField(models.UUIDField(), default=list)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    origin = models.CharField(max_length=20, choices=Origin)

    history = history(excluded_fields=["text", "paragraph_ids"], bases=[SplicedVersion])

    class Meta:
        constraints = (
            one_of("document", "trust", Trust),
            one_of("document", "status", Status),
            models.UniqueConstraint(
                fields=["company", "agent", "path", "project", "subject"],
                condition=models.Q(status=Status.ACTIVE),
                nulls_distinct=False,
                name="document_one_a_path",
            ),
        )
        indexes = (
            models.Index(fields=["company", "agent", "-created_at", "-id"], name="document_newest"),
        )

    @property
    def served(self) -> bool:
        return self.status == Status.ACTIVE

    @property
    def path_trust(self) -> Trust:
        return trust_of_path(self.path, marked=self.path_marked, own=self.path_own)

    @property
    def wholly_trusted(self) -> bool:
        """Whether a check would leave it as it is."""
        return self.trust == self.path_trust == Trust.TRUSTED and not self.path_marked


def trust_of_path(path: str, *, marked: bool, own: bool) -> Trust:
    """Return who answers for a path's words. Those that Minutebook prescribes say nothing."""
    if path in (MEMORY, *ALWAYS_READ) or re.match(LOG_PATH, path):
        return Trust.TRUSTED
    return Trust.UNCHECKED if marked else Trust.OWN if own else Trust.TRUSTED


class Paragraph(Record, Authored, Vetted):
    """Words that stand, or once stood, in a document. Versions share the rows that they keep.

    An edit or a check makes a new row, linked `derived_from` the old. A late mark lowers a row in
    place, and so in every version that holds it.
    """

    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="every_paragraph")
    # The version of the document that brought it in.
    version = models.PositiveIntegerField()
    # For a person's edit in place: the version that placed the paragraph that it replaces.
    placed_earlier = models.PositiveIntegerField(null=True)
    text = models.TextField()
    person_approved = models.BooleanField(default=False)
    checked = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    session_id = models.UUIDField(null=True, db_index=True)
    # For what a model extracted: the words that it cited, and where they stand.
    quote = models.TextField(blank=True)
    message_id = models.UUIDField(null=True)

    class Meta:
        constraints = (
            one_of("paragraph", "trust", Trust),
            models.CheckConstraint(
                name="paragraph_trusted_needs_a_person",
                condition=models.Q(person_approved=True) | ~models.Q(trust=Trust.TRUSTED),
            ),
        )

    @property
    def placed(self) -> int:
        """The version at which it took its place, which decides the headings it is served under."""
        return self.placed_earlier or self.version
