from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from memory import sql
from memory.models import LateMark, Link, Passage, Session, UsefulReport


def erase(*, notes: Collection[UUID], sessions: Collection[UUID]) -> None:
    """Delete notes with their history, passages, vectors and links, and sessions whole."""
    gone = [*notes, *sessions]
    Link.objects.filter(Q(from_id__in=gone) | Q(to_id__in=gone)).delete()
    LateMark.objects.filter(note__in=notes).delete()
    Passage.objects.filter(item_id__in=gone).delete()
    UsefulReport.objects.filter(Q(note__in=notes) | Q(session_id__in=sessions)).delete()
    Session.objects.filter(id__in=sessions).delete()
    # In SQL, because deleting through the model would write the words into history once more.
    for table in ("memory_historicalnote", "memory_note"):
        sql.rows(f"DELETE FROM {table} WHERE id = ANY(%s::uuid[])", [sql.array_literal(notes)])
