"""Reading history. A version is a row of django-simple-history's table."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from memory.models import Action, Document, Episode, LateMark, Note, Profile, Task
from memory.trust import lowest

# django-simple-history builds the class at run time, so type checkers can't name it.
Version = Any
# What is kept with its history.
Kept = Note | Document | Task | Profile | Action | Episode
# Those whose every version is one writer's words, so that a late mark lowers versions.
Markable = Note | Task | Action | Episode
BY_VERSION: dict[str, type[Markable]] = {
    "note": Note,
    "task": Task,
    "action": Action,
    "episode": Episode,
}


def all_versions(of: type[Kept] = Note) -> QuerySet[Version]:
    rows: QuerySet[Version] = of.history.all()
    return rows


def apply_late_marks(versions: Sequence[Version]) -> None:
    """Give loaded versions the trust that their words deserve today. Nothing is saved."""
    for mark in LateMark.objects.filter(note_id__in={version.id for version in versions}):
        for version in versions:
            covered = mark.first_version <= version.version <= mark.last_version
            if version.id == mark.note_id and covered:
                version.trust = lowest(version.trust, mark.trust)
                version.trust_reason = version.trust_reason or "These words were marked later."
