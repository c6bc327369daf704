"""Undoes a withdrawal."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit
from governance.actions.oversight import withdrawn_versions
from governance.actions.oversight.reverters import every, notes, outcomes, undone_edits
from governance.actions.oversight.withdrawing import right_to_withdraw
from governance.errors import Conflict, Forbidden
from governance.lib import locks
from governance.models import Batch, BatchItem, Undoing
from memory.store import replies


@transaction.atomic
def put_back(*, actor: Actor, batch_id: UUID) -> Batch:
    """Undo a batch. An item that has moved on since is left alone, and says why."""
    actor.require(Can.WITHDRAW, Can.MANAGE_AGENTS)
    actor.require_confirmed()
    locks.whole_company(actor.company.id)
    batch = lookups.one(Batch.objects.filter(company=actor.company), "batch", id=batch_id)
    actor.require(right_to_withdraw(batch.root_type))
    ticked = withdrawn_versions.batches_with_ticks(actor.company.id).filter(id=batch.id)
    if not actor.can(Can.WITHDRAW) and ticked.exists():
        raise Forbidden("An admin withdrew more along with this, so only an admin can put it back.")
    if batch.put_back_at:
        raise Conflict(f"{batch.put_back_by_name} has already put this back.")
    every.catch_up(actor.company.id)
    batch.put_back_at, batch.put_back_by_name = timezone.now(), actor.name
    batch.save()
    replies.release(batch.id)
    # Reverted notes go first, as one may be holding the key of a note that is coming back.
    # Documents go last, once it is known which of their paragraphs are free, and in the reverse
    # of the order that they went in, which frees their paths.
    still_out = BatchItem.objects.filter(step=Undoing.WITHDRAWN, batch__put_back_at=None)
    held = batch.items.filter(item_id__in=still_out.values("item_id"))
    held.update(left_because=undone_edits.HELD)
    items = list(batch.items.filter(left_because="").order_by("step", "id"))
    documents = [item for item in reversed(items) if item.item_type == "document"]
    reverted = [i for i in items if i.step == Undoing.REVERTED and i.item_type != "document"]
    withdrawn = [item for item in items if item.step == Undoing.WITHDRAWN]
    _put_each_back(actor, reverted)
    note_ids = [item.item_id for item in withdrawn if item.item_type == "note"]
    done = notes.put_plain_ones_back(actor, note_ids)
    _put_each_back(actor, [*(item for item in withdrawn if item.item_id not in done), *documents])
    if batch.root_type == "reflection":
        outcomes.recount(actor, batch)
    outcomes.follow_outcomes(actor, batch)
    audit.record(actor, "batch.put_back", batch)
    return batch


def _put_each_back(actor: Actor, items: list[BatchItem]) -> None:
    for item in items:
        if why := every.REVERTERS[item.item_type].put_back(actor, item):
            BatchItem.objects.filter(id=item.id).update(left_because=why)
