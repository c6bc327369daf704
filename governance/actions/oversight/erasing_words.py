"""Erasing's part in the rows that lose some words, and stay."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from governance.lib import validation
from governance.rules.erasure import changes
from governance.rules.erasure.changes import Cut
from governance.rules.erasure.places import PLACES, Place
from memory.models import Message, Source
from memory.store import erasing as store
from memory.store import messages, sources
from memory.text.chunking import headline


def make_cuts(cuts: Sequence[Cut]) -> set[UUID]:
    """Return the ids of the rows that were changed. An import's lines are left to the caller."""
    by_row: dict[tuple[str, str, int], dict[str, list[Cut]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for cut in cuts:
        if cut.place != "importline":
            by_row[cut.place, cut.row, cut.version][cut.column].append(cut)
    for (name, row_id, version), columns in by_row.items():
        place = PLACES[name]
        rows = place.every_wording().filter(id=row_id)
        # A backup may be older than the row.
        if old := (rows.filter(version=version) if version else rows).values(*columns).first():
            new = {
                column: "" if column in place.labels else changes.after(ours, old[column])
                for column, ours in columns.items()
            }
            _write(place, place.model.objects.get(id=row_id), version, new)
    return {UUID(row_id) for _, row_id, _ in by_row}


def _write(place: Place, item: Any, version: int, fields: dict[str, Any]) -> None:
    if version:
        if version < item.version and hasattr(item, "fingerprint"):
            fields["fingerprint"] = ""
        store.overwrite(item, version, fields)
    elif isinstance(item, Message):
        vars(item).update(fields)
        messages.rewrite(item)
    elif isinstance(item, Source):
        # A title made from the first words may hold only a piece of what is erased.
        if "text" in fields and item.title == headline(item.text[: validation.NOTE_LENGTH]):
            fields["title"] = headline(fields["text"][: validation.NOTE_LENGTH])
        vars(item).update(fields)
        sources.rewrite(item)
    else:
        place.model.objects.filter(id=item.id).update(**fields)
