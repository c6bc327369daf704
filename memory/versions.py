"""Reading a note's history. A version is a row of django-simple-history's table."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from memory.models import Note, Session
from memory.trust import Trust, lowest

# django-simple-history builds the class at run time, so type checkers can't name it.
Version = Any


def all_versions() -> QuerySet[Version]:
    rows: QuerySet[Version] = Note.history.all()
    return rows


def trust_of(version: Version) -> Trust:
    """What its words deserve today. A late report marks them without rewriting history."""
    of_note = all_versions().filter(id=version.id)
    since = of_note.filter(version__gte=version.version, fingerprint=version.fingerprint)
    trust = lowest(*since.values_list("trust", flat=True))
    until = of_note.filter(version__lte=version.version)
    last_check = until.filter(checked=True).order_by("-version").first()
    had_read_outside = Session.objects.filter(
        id=OuterRef("session_id"), outside_since__lte=OuterRef("updated_at")
    )
    unchecked = until.filter(version__gt=last_check.version if last_check else 0)
    return Trust.OUTSIDE if unchecked.filter(Exists(had_read_outside)).exists() else trust
