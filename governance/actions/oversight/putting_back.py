"""Undoes a withdrawal."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes
from governance.actions.oversight import (
    reverted_items,
    reverting_documents,
    reverting_notes,
    reverting_outcomes,
    reverting_profiles,
    reverting_tasks,
    taking_out,
    withdrawn_versions,
)
from governance.actions.oversight.withdrawing import right_to_withdraw, set_proposal_status
from governance.actions.sources import sources
from governance.errors import Conflict, Forbidden
from governance.lib import locks
from governance.models import Batch, BatchItem, Import, Proposal, ProposalStatus, Undoing
from memory.models import Session, Source
from memory.store import messages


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
    taking_out.catch_up(actor.company.id)
    batch.put_back_at, batch.put_back_by_name = timezone.now(), actor.name
    batch.save()
    # Reverted notes go first, as one may be holding the key of a note that is coming back.
    # Documents go last, once it is known which of their paragraphs are free, and in the reverse
    # of the order that they went in, which frees their paths.
    still_out = BatchItem.objects.filter(step=Undoing.WITHDRAWN, batch__put_back_at=None)
    held = batch.items.filter(item_id__in=still_out.values("item_id"))
    held.update(left_because=reverted_items.HELD)
    items = list(batch.items.filter(left_because="").order_by("step", "id"))
    documents = [item for item in reversed(items) if item.item_type == "document"]
    reverted = [i for i in items if i.step == Undoing.REVERTED and i.item_type != "document"]
    withdrawn = [item for item in items if item.step == Undoing.WITHDRAWN]
    _put_each_back(actor, reverted)
    note_ids = [item.item_id for item in withdrawn if item.item_type == "note"]
    done = reverting_notes.put_plain_ones_back(actor, note_ids)
    _put_each_back(actor, [*(item for item in withdrawn if item.item_id not in done), *documents])
    if batch.root_type == "reflection":
        reverting_outcomes.recount(actor, batch)
    reverting_outcomes.follow_outcomes(actor, batch)
    audit.record(actor, "batch.put_back", batch)
    return batch


def _put_each_back(actor: Actor, items: list[BatchItem]) -> None:
    for item in items:
        if why := _PUT_BACK[item.item_type](actor, item):
            BatchItem.objects.filter(id=item.id).update(left_because=why)


def _put_source_back(actor: Actor, item: BatchItem) -> str:
    sources.put_back(Source.objects.get(id=item.item_id))
    return ""


def _put_import_back(actor: Actor, item: BatchItem) -> str:
    Import.objects.filter(id=item.item_id).update(withdrawn=False)
    return ""


def _put_session_back(actor: Actor, item: BatchItem) -> str:
    Session.objects.filter(id=item.item_id).update(withdrawn=False)
    messages.put_in_search(Session.objects.get(id=item.item_id))
    item_writes.embed_soon(actor.company.id)
    return ""


def _put_proposal_back(actor: Actor, item: BatchItem) -> str:
    proposal = Proposal.objects.filter(id=item.item_id).first()
    if proposal is None:
        return "It has since been deleted."
    set_proposal_status(actor, proposal, ProposalStatus.PENDING)
    return ""


_PUT_BACK = {
    "note": reverting_notes.put_back,
    "profile": reverting_profiles.put_back,
    "action": reverting_outcomes.put_action_back,
    "episode": reverting_outcomes.put_episode_back,
    "reflection": reverting_outcomes.put_reflection_back,
    "source": _put_source_back,
    "import": _put_import_back,
    "session": _put_session_back,
    "proposal": _put_proposal_back,
    "task": reverting_tasks.put_back,
    "paragraph": reverting_documents.put_paragraph_back,
    "document": reverting_documents.put_back,
}
