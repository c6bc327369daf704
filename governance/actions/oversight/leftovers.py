"""Finds what agents still get after a withdrawal, or would, and says why."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from governance.models import Reflection
from governance.rules import evidence
from memory.models import Note


class Stays(StrEnum):
    PERSON = "person"
    SHARED = "shared"
    RESTORED = "restored"


_WHY = {
    Stays.PERSON: "A person edited or checked it, so it is theirs.",
    Stays.SHARED: "Another reflection stands behind it too.",
    Stays.RESTORED: "It was brought back afterwards.",
}


class Leftover(NamedTuple):
    note: Note
    reason: Stays

    @property
    def why(self) -> str:
        return _WHY[self.reason]


def of_reflection(run: Reflection, *, leaving: Collection[UUID] = ()) -> list[Leftover]:
    """Return the served notes that this run wrote in, bar those that are about to leave."""
    served = Note.objects.served().filter(id__in=run.conclusions.values("note_id"))
    notes = list(served.exclude(id__in=leaving).select_related("agent").order_by("created_at"))
    others = evidence.standing(note.id for note in notes).exclude(reflection=run)
    shared = set(others.values_list("note_id", flat=True))
    return [Leftover(note, _reason(note, shared)) for note in notes]


def _reason(note: Note, shared: Collection[UUID]) -> Stays:
    if note.person_approved:
        return Stays.PERSON
    return Stays.SHARED if note.id in shared else Stays.RESTORED
