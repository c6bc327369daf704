"""Says what withdrawing and putting back really did, and what stayed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Count, Q
from django.template.defaultfilters import pluralize

from governance.actions.oversight.leftovers import Leftover
from governance.actions.oversight.withdrawal_plan import LaterWrite
from governance.admin.core.items import count_of
from governance.models import Batch, BatchItem, Undoing
from memory.models import Note, Status

# How many of a batch's items came back, and how many didn't. Pages list paragraphs under documents.
_LISTED = ~Q(items__item_type="paragraph")
RETURNS = {
    "came_back": Count("items", filter=_LISTED & Q(items__left_because="")),
    "stayed_out": Count("items", filter=_LISTED & ~Q(items__left_because="")),
}


class Said(NamedTuple):
    message: str
    level: int = messages.SUCCESS


class Badge(NamedTuple):
    label: str
    style: str


def contents(batch: Any) -> str:
    """Return "2 notes, 1 task" and the like, for a batch that is annotated with its counts."""
    names = ("document", "task", "source", "profile", "action", "episode")
    others = [count_of(name, n) for name in names if (n := getattr(batch, f"{name}s"))]
    return ", ".join([count_of("note", batch.notes), *others])


def withdrawn(copies: int) -> Said:
    if not copies:
        return Said("Withdrawn. No agent gets the withdrawn words now.")
    stay = f"{copies:,} word-for-word {pluralize(copies, 'copy stays,copies stay')}"
    return Said(f"Withdrawn, but {stay}, so agents may still get these words.", messages.WARNING)


def rolled_back(stayed: Sequence[Leftover], copies: int) -> Said:
    stay = []
    if stayed:
        stay += [f"{len(stayed):,} of its notes {pluralize(stayed, 'stays,stay')}"]
    if copies:
        stay += [f"{copies:,} word-for-word {pluralize(copies, 'copy stays,copies stay')}"]
    if not stay:
        return Said("Rolled back.")
    return Said(f"Rolled back, but {' and '.join(stay)}.", messages.WARNING)


def put_back(batch: Batch) -> Said:
    """Return the result of putting the batch back. A reflection's own row isn't memory."""
    items = batch.items.exclude(item_type__in=["paragraph", "reflection"])
    left = items.exclude(left_because="")
    what = "reflection" if batch.root_type == "reflection" else "withdrawal"
    if not (count := left.count()):
        return Said(f"The {what} was put back.")
    reasons = " ".join(sorted(set(left.values_list("left_because", flat=True))))
    if count == items.count():
        return Said(f"Nothing came back. {reasons}", messages.WARNING)
    rest = f"{count:,} item{pluralize(count)} didn't come back"
    return Said(f"Only part of the {what} was put back: {rest}. {reasons}", messages.WARNING)


def badge(batch: Any) -> Badge:
    """Return how a batch stands. It has been annotated with `RETURNS`."""
    if not batch.put_back_at:
        return Badge("Withdrawn", "error")
    if not batch.stayed_out:
        return Badge("Put back", "success")
    return Badge("Partly put back" if batch.came_back else "Nothing came back", "warning")


def fate(batch: Batch, item: BatchItem, thing: Any, paragraphs: int) -> str:
    """Return what became of an item that putting back didn't leave out."""
    if batch.put_back_at:
        said = "Put back."
    elif paragraphs:
        said = f"{pluralize(paragraphs, 'This paragraph was,These paragraphs were')} withdrawn."
    elif getattr(thing, "message_count", 0):
        said = "Withdrawn, and its transcript has left search."
    elif item.step == Undoing.REVERTED and not item.version:
        said = "It was out already, or had lost that edit. The edit stays out while this does."
    elif item.step == Undoing.REVERTED:
        said = "Went back to before the change."
    else:
        return "Withdrawn."
    if isinstance(thing, Note) and thing.status != Status.ACTIVE:
        return f"{said} It is {thing.status} now, so no agent gets it."
    return said


def ticks_add(ticked: Sequence[LaterWrite]) -> str:
    """Return the start of the heading over what the ticks change."""
    if all(write.is_copy for write in ticked):
        return f"The ticked {pluralize(ticked, 'copy adds,copies add')}"
    return f"Your {pluralize(ticked, 'tick adds,ticks add')}"
