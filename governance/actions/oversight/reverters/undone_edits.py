"""Works out which of an item's versions the standing withdrawals have undone.

Each withdrawal records the versions that it undoes, even if it finds nothing to change. An item
is then always its last written version without those, whichever batch comes or goes first.
"""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any

from governance.models import BatchItem, Undoing
from governance.rules import evidence
from memory import item_types
from memory.models import ActorType, Change
from memory.versions import Version, apply_late_marks

HELD = "Another withdrawal holds it too."
CHANGED = "It has been changed since."


class Past:
    """An item's versions at today's trust, with what withdrawals have recorded about them."""

    def __init__(self, item: Any, compared: Iterable[str]) -> None:
        self.item = item
        history = list(item.history.order_by("version"))
        apply_late_marks(history)
        self.versions: dict[int, Version] = {version.version: version for version in history}
        listed = BatchItem.objects.filter(item_id=item.id, step=Undoing.REVERTED)
        self.records = list(listed.select_related("batch").order_by("id"))
        self.standing = [record for record in self.records if not record.batch.put_back_at]
        self._reverts = {record.version for record in self.records if record.version}
        # Late marks, for instance, which leave the words as they were.
        self._passive = {
            after.version
            for before, after in pairwise(history)
            if _only_follows(after) or not (after.checked or differing(before, after, compared))
        }
        self.base = self._base()

    def written_since(self, version: int) -> bool:
        """Say whether anything but undoing has changed or checked the item after this version."""
        return any(
            number > version and later.change not in (Change.WITHDRAWN, Change.PUT_BACK)
            for number, later in self.versions.items()
            if number not in self._passive and number not in self._reverts
        )

    def undone(self, adding: Collection[int] = ()) -> set[int]:
        """Return the withdrawn versions whose changes are in the base, with these."""
        current = [one for one in self.standing if not self.written_since(one.base_version)]
        return {*adding, *(version for record in current for version in record.undoes)}

    def with_buried(self, undone: set[int]) -> set[int]:
        """Add the withdrawn versions that going back to before these would uncover."""
        buried = {
            version
            for record in self.standing
            for version in record.undoes
            for later in undone
            if version < later and self._last_written(later - 1) <= record.base_version
        }
        return undone if buried <= undone else self.with_buried(undone | buried)

    def left_behind(self) -> set[int]:
        """Return the versions that were undone when somebody wrote anew, and so left no trace."""
        restorings = {n for n, one in self.versions.items() if one.change == Change.RESTORED}
        restored = max(restorings - self._reverts, default=0)
        return {
            version
            for record in self.records
            if record in self.standing or record.left_because == CHANGED
            if record.base_version >= restored and self.written_since(record.base_version)
            for version in range(min(record.undoes), record.base_version + 1)
        }

    def _last_written(self, version: int) -> int:
        while version in self._passive:
            version -= 1
        return version

    def _base(self) -> Version:
        """Return the version that the item would be at if no withdrawal stood."""
        of = item_types.of(self.item)
        if self.records and (self.standing or of.is_withdrawn(self.item)):
            recorded = self.records[-1].base_version
            if not self.written_since(recorded):
                return self.versions[recorded]
        return next(one for one in reversed(self.versions.values()) if not of.is_withdrawn(one))


def differing(one: Any, other: Any, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(one, name) != getattr(other, name)]


def _only_follows(version: Version) -> bool:
    """Say whether a reflected note merely took a corrected outcome's figures."""
    return (version.changed_by_type, version.change_reason) == (ActorType.SYSTEM, evidence.FOLLOWED)
