"""Reading history. A version is a row of django-simple-history's table."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet

from memory import item_types
from memory.models import (
    Action,
    ActorType,
    Change,
    Document,
    Episode,
    LateMark,
    Note,
    Profile,
    Task,
)
from memory.models.task import CLOSED
from memory.trust import Trust, lowest

# django-simple-history builds the class at run time, so type checkers can't name it.
Version = Any
# For type checkers: the types in `item_types.KEPT`, and those in `item_types.BY_VERSION`.
Kept = Note | Document | Task | Profile | Action | Episode
Markable = Note | Task | Action | Episode
_GOING_BACK = (Change.RESTORED, Change.PUT_BACK)


def all_versions(of: type[Kept] = Note) -> QuerySet[Version]:
    rows: QuerySet[Version] = of.history.all()
    return rows


def apply_late_marks(versions: Sequence[Version]) -> None:
    """Give loaded versions of any type the trust that their words deserve today. None is saved."""
    by_item = defaultdict(list)
    for version in versions:
        by_item[version.id].append(version)
    for mark in LateMark.objects.filter(item_id__in=by_item):
        _apply(mark, by_item[mark.item_id])


def reopenings(history: Sequence[Version]) -> list[int]:
    """Return the numbers of a task's versions in which an agent opened it again."""
    return [
        after.version
        for before, after in pairwise(history)
        if before.status in CLOSED
        and after.status not in CLOSED
        and after.changed_by_type == ActorType.AGENT
    ]


def assignment_reached_at(history: Sequence[Version], first_version: int) -> int | None:
    """Return where a mark from this version on reaches a task's assignment, if it does.

    That is at its making, at an undo that brought it back, or at an agent's reopening. The history
    starts at the version before.
    """
    if first_version == 1:
        return 1
    before, first = history[:2]
    reworded = any(getattr(before, name) != getattr(first, name) for name in Task.ASSIGNMENT)
    if reworded and first.change in _GOING_BACK:
        return first_version
    return min(reopenings(history), default=None)


def bringing_back(marked: Sequence[Version], later: Sequence[Version]) -> list[Version]:
    """Return the later versions that went back to marked words, which no check has covered.

    A mark stops at a person's check, but restoring or undoing can reach back past that.
    """
    words = {said for version in marked for said in _told_apart(version)}
    covered = {said for version in later if version.checked for said in _told_apart(version)}
    found = []
    for version in later:
        came_back = words & _told_apart(version)
        if version.trust == Trust.TRUSTED or version.instance_type is Task:
            came_back -= covered
        if came_back and version.change in _GOING_BACK:
            found.append(version)
    return found


def _told_apart(version: Version) -> set[Any]:
    """Return what distinguishes this version's words. With no fingerprint, each field does."""
    if version.instance_type is Episode:
        return {version.measured_at}
    if hasattr(version, "fingerprint"):
        return {version.fingerprint}
    return {getattr(version, name) for name in item_types.of(version).said} - {""}


def _apply(mark: LateMark, versions: Sequence[Version]) -> None:
    covered = [one for one in versions if mark.first_version <= one.version <= mark.last_version]
    assigned_at = (
        _assignment_falls_at(mark) if covered and covered[0].instance_type is Task else None
    )
    for version in covered:
        if lowest(version.trust, mark.trust) != version.trust:
            version.trust = Trust(mark.trust)
            version.trust_reason = "These words were marked later."
        if assigned_at and version.version >= assigned_at:
            version.assignment_trusted = False


def _assignment_falls_at(mark: LateMark) -> int | None:
    span = (mark.first_version - 1, mark.last_version)
    history = all_versions(Task).filter(id=mark.item_id, version__range=span).order_by("version")
    return assignment_reached_at(list(history), mark.first_version)
