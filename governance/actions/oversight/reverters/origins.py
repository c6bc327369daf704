"""The part that sessions, proposals, sources and imports have in a withdrawal."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.access.actor import Actor
from governance.actions.core import audit, item_writes, notifications
from governance.actions.importing import runs
from governance.actions.oversight.reverters.base import Part, Reverter
from governance.actions.sources import sources
from governance.errors import Conflict
from governance.models import Batch, BatchItem, Import, Proposal, ProposalStatus
from governance.models.imports import UNCONFIRMED
from memory.models import Session, Source, Status
from memory.store import hiding, messages


class Sessions(Reverter):
    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        hiding.hide_transcripts([session.id for session in part.leaving])
        return ()

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        Session.objects.filter(id=item.item_id).update(withdrawn=False)
        messages.put_in_search(Session.objects.get(id=item.item_id))
        item_writes.embed_soon(actor.company.id)
        return ""


class Proposals(Reverter):
    def leaving(self, actor: Actor, ids: Collection[UUID]) -> Any:
        undecided = [ProposalStatus.PENDING, ProposalStatus.WITHDRAWN]
        rows = Proposal.objects.filter(company=actor.company, id__among=ids, status__in=undecided)
        return rows.select_related("agent")

    def take_out(self, actor: Actor, row: Proposal) -> None:
        if row.pending:
            _set_status(actor, row, ProposalStatus.WITHDRAWN)

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        proposal = Proposal.objects.filter(id=item.item_id).first()
        if proposal is None:
            return "It has since been deleted."
        _set_status(actor, proposal, ProposalStatus.PENDING)
        return ""


class Sources(Reverter):
    def leaving(self, actor: Actor, ids: Collection[UUID]) -> Any:
        return super().leaving(actor, ids).exclude(status=Status.DELETED)

    def take_out(self, actor: Actor, row: Source) -> None:
        sources.take_out(actor, row, Status.WITHDRAWN)

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        sources.put_back(Source.objects.get(id=item.item_id))
        return ""


class Imports(Reverter):
    def take_out(self, actor: Actor, row: Import) -> None:
        """Mark an import as withdrawn, stopping it if it is under way."""
        if row.status in UNCONFIRMED:
            raise Conflict("This import has changed nothing yet, so discard it instead.")
        row.withdrawn = True
        runs.skip_the_rest(row, "The import was withdrawn first.")

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        Import.objects.filter(id=item.item_id).update(withdrawn=False)
        return ""


def _set_status(actor: Actor, proposal: Proposal, status: ProposalStatus) -> None:
    withdrawn = status == ProposalStatus.WITHDRAWN
    proposal.status = status
    proposal.version += 1
    proposal.decided_at = timezone.now() if withdrawn else None
    proposal.decided_by_name = actor.name if withdrawn else ""
    proposal.save()
    notifications.settle(proposal.id)
    audit.record(actor, "proposal.withdrawn" if withdrawn else "proposal.put_back", proposal)
