from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.models.agent import Agent
from memory.models.base import Record, Scoped, Status, one_of
from memory.models.company import Company
from memory.models.note import Note
from memory.models.profile import Profile
from memory.overlaps.verdicts import Verdict
from memory.text.cleaning import fingerprint
from memory.trust import Trust

# A pair that was judged to overlap, and that no person has chosen to keep whole.
UNSETTLED = Q(kept=False) & ~Q(verdict=Verdict.NEITHER)


class Judge(models.TextChoices):
    COPY = "copy", "Their words are the same"
    LINK = "link", "One was saved as a correction of the other"
    CHAT = "chat", "Found by the language model"
    LOCAL = "local", "Found by the local model"


class OverlapStatus(models.TextChoices):
    OPEN = "open"
    KEPT = "kept"
    # One of its notes is no longer served.
    SETTLED = "settled"


class OverlapQuerySet(models.QuerySet["Overlap"]):
    def open(self) -> "OverlapQuerySet":
        """Narrow to the unsettled pairs whose notes are both served now."""
        return self.filter(UNSETTLED, _is_current("note"), Q(other=None) | _is_current("other"))

    def between_instructions(self) -> "OverlapQuerySet":
        other = Q(other__trust=Trust.TRUSTED) | Q(profile__trust=Trust.TRUSTED)
        return self.filter(other, verdict=Verdict.CONFLICT, note__trust=Trust.TRUSTED)


class Overlap(Record, Scoped):
    """The verdict on two notes, or on a note and a profile's rule.

    Its scope is that of the readers who get both. It holds no words, and lasts only as long as
    the words that were judged: `memory.store.overlaps` deletes it when they change.
    """

    # Of two notes, the one with the lower id.
    note = models.ForeignKey(Note, models.CASCADE, related_name="+", db_index=False)
    other = models.ForeignKey(Note, models.CASCADE, null=True, related_name="+")
    profile = models.ForeignKey(Profile, models.CASCADE, null=True, related_name="+")
    # The fingerprint of the profile's rule.
    rule = models.CharField(max_length=64, blank=True)
    verdict = models.CharField(max_length=10, choices=Verdict)
    judge = models.CharField(max_length=10, choices=Judge)
    kept = models.BooleanField(default=False, db_default=False)

    objects = OverlapQuerySet.as_manager()

    class Meta:
        constraints = (
            one_of("overlap", "verdict", Verdict),
            models.UniqueConstraint(
                fields=["note", "other", "profile", "rule"],
                nulls_distinct=False,
                name="overlap_once",
            ),
        )
        indexes = (
            models.Index(
                fields=["company", "agent", "subject"], condition=UNSETTLED, name="overlap_open"
            ),
            # Most pairs are neither, and a context asks only for the rest.
            models.Index(fields=["note"], condition=UNSETTLED, name="overlap_open_note"),
            models.Index(fields=["other"], condition=UNSETTLED, name="overlap_open_other"),
        )

    @property
    def notes(self) -> list[Note]:
        return [self.note, self.other] if self.other else [self.note]

    @property
    def note_ids(self) -> list[UUID]:
        return [self.note_id, self.other_id] if self.other_id else [self.note_id]

    @property
    def rule_text(self) -> str:
        rules = self.profile.rules if self.profile else []
        return next((words for _, words in rules if fingerprint(words) == self.rule), "")

    @property
    def status(self) -> OverlapStatus:
        if self.kept:
            return OverlapStatus.KEPT
        both_served = all(note.served and note.holds_at(timezone.now()) for note in self.notes)
        return OverlapStatus.OPEN if both_served else OverlapStatus.SETTLED


class KeptWording(models.Model):
    """The words of a pair that a person kept whole. If they ever come back, it is kept again."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    other = models.ForeignKey(Note, models.CASCADE, null=True, related_name="+")
    profile = models.ForeignKey(Profile, models.CASCADE, null=True, related_name="+")
    # The note's fingerprint, and then the other note's or the rule's.
    fingerprints = models.CharField(max_length=128)


class Uncompared(models.Model):
    """A note or a profile that waits to be compared. Queuing it again gives it a new id."""

    company = models.ForeignKey(
        Company, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    agent = models.ForeignKey(
        Agent, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    item_id = models.UUIDField(unique=True)

    class Meta:
        indexes = (models.Index(fields=["company", "agent", "id"], name="uncompared_in_order"),)


def _is_current(side: str) -> Q:
    def unset_or(column: str, test: str) -> Q:
        return Q(**{f"{side}__{column}": None}) | Q(**{f"{side}__{column}__{test}": timezone.now()})

    in_its_time = unset_or("valid_from", "lte") & unset_or("valid_until", "gt")
    return Q(**{f"{side}__status": Status.ACTIVE}) & unset_or("expires_at", "gt") & in_its_time
