"""What an import holds for a person's check: changes to instructions, and what has left a file.

A held line keeps its record, and is planned afresh whenever it is shown or ticked.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, QuerySet

from governance.access.actor import Actor
from governance.actions.importing import planning, staging, steps
from governance.actions.importing.planning import Planning
from governance.actions.items import documents, notes
from governance.errors import Conflict
from governance.models import Import, ImportLine, LineOutcome
from memory.models import Document, Note
from memory.versions import Kept

_LEFT = "It has left the file."


class Held(NamedTuple):
    """All that one import's held lines would do to one item."""

    leaves: bool
    # With none, and unless it leaves, the change no longer applies and `remark` says why.
    after: Kept | None
    earlier: list[Note]
    outside: bool
    doubtful: bool
    remark: str


def lines(**of: object) -> QuerySet[ImportLine]:
    return ImportLine.objects.filter(entry__isnull=False, number__lte=F("run__done"), **of)


def foresee(actor: Actor, run: Import, item_ids: Collection[UUID]) -> dict[UUID, Held]:
    by_item = _by_item(run, item_ids)
    changing = [one for some in by_item.values() for one in some if one.outcome != LineOutcome.LEFT]
    changes = Planning(actor, run, writes=False, checked=True).settle(changing) if changing else {}
    found = {}
    for item_id, some in by_item.items():
        planned = [changes[line.number] for line in some if line.number in changes]
        found[item_id] = Held(
            leaves=some[-1].outcome == LineOutcome.LEFT,
            after=planned[-1].after if planned else None,
            earlier=[value for step in planned for value in step.earlier],
            outside=any(line.entry["outside"] for line in some),
            doubtful=any(line.entry.get("doubtful") for line in some),
            remark=some[-1].remark,
        )
    return found


def carry_out(actor: Actor, run: Import, items: Sequence[Kept]) -> list[Kept]:
    """Make the changes that are held for these items, and return those that are still in memory.

    The caller holds the company's lock, and checks what comes back.
    """
    by_item, staying = _by_item(run, [item.id for item in items]), []
    checked = Planning(actor, run, writes=True, checked=True)
    for item in items:
        some = by_item.get(item.id, [])
        if some and some[-1].outcome == LineOutcome.LEFT:
            _remove(actor, item, some[-1])
        else:
            staying.append(item)
            if some:
                _change(checked, item, some)
        if some:
            staging.update(some)
    if by_item:
        _recount([run.id])
    return staying


def drop(rows: QuerySet[ImportLine], why: str) -> int:
    """Leave the items as they are, and return how many lines were held for them."""
    run_ids = set(rows.values_list("run", flat=True))
    # A line goes on naming its item for `editions`, but its record mustn't pass for imported.
    count = rows.update(entry=None, outcome=LineOutcome.SKIPPED, remark=why, identity="")
    _recount(run_ids)
    return count


def _by_item(run: Import, item_ids: Collection[UUID]) -> dict[UUID, list[ImportLine]]:
    found = defaultdict(list)
    for line in lines(run=run, item_id__in=item_ids).order_by("number"):
        assert line.item_id
        found[line.item_id].append(line)
    return found


def _change(checked: Planning, item: Kept, some: Sequence[ImportLine]) -> None:
    changes = checked.settle(some)
    for line in some:
        if line.item_id != item.id or not changes:
            raise Conflict(f"A change that you ticked no longer applies. {line.remark}".strip())
    item.refresh_from_db()


def _remove(actor: Actor, item: Kept, line: ImportLine) -> None:
    reason = f"{steps.REASON} {_LEFT}"
    if isinstance(item, Document):
        documents.delete(actor=actor, document=item, reason=reason)
    else:
        assert isinstance(item, Note)
        notes.delete(actor=actor, note=item, reason=reason)
    planning.forget_records_of(item.id)
    line.version, line.remark = item.version, "A person checked that it should go."


def _recount(run_ids: Collection[UUID]) -> None:
    for run in Import.objects.filter(id__in=run_ids):
        run.recount()
        run.save(update_fields=["counts"])
