"""Decides whether an item that a withdrawal reverted can be put back, and to which version."""

from collections.abc import Iterable

from governance.models import BatchItem, Undoing
from governance.rules import evidence
from memory.models import ActorType
from memory.versions import Kept, Version, apply_late_marks

HELD = "Another withdrawal holds it too."
CHANGED = "It has been changed since."


def obstacle(item: BatchItem, now: Kept, content: Iterable[str]) -> str:
    """Return why the item can't be put back, or nothing if its `content` is as the batch left it.

    A late mark is no obstacle, and nor is a later withdrawal that has itself been put back.
    """
    standing = BatchItem.objects.filter(step=Undoing.REVERTED, batch__put_back_at=None)
    if standing.filter(item_id=item.item_id, version__gt=item.version).exists():
        return HELD
    as_left, *since = now.history.filter(version__gte=item.version).order_by("version")
    # A reflected note that went back may have taken today's figures in the same breath.
    while since and _only_follows(since[0]):
        as_left = since.pop(0)
    differs = any(getattr(now, name) != getattr(as_left, name) for name in content)
    return CHANGED if differs or any(version.checked for version in since) else ""


def before(item: BatchItem, now: Kept) -> Version:
    """Return the version that the withdrawal found, at the trust that it deserves today."""
    found = now.history.filter(version__lt=item.version).latest("version")
    apply_late_marks([found])
    return found


def _only_follows(version: Version) -> bool:
    return (version.changed_by_type, version.change_reason) == (ActorType.SYSTEM, evidence.FOLLOWED)
