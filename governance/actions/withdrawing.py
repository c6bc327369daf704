"""Takes a bad session or note out of memory with all that came from it, as one batch."""

import copy
import hashlib
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Min, Q
from django.utils import timezone

from governance import audit, lineage, locks
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import (
    notes,
    notifications,
    recording,
    reverting_documents,
    reverting_tasks,
    writing,
)
from governance.actions.reverting_documents import Reversal
from governance.actions.reverting_tasks import Edit
from governance.errors import Conflict, Stale
from governance.lineage import Family
from governance.models import Batch, BatchItem, Proposal, ProposalStatus, Step
from memory.models import Change, Note, Session, Status, Task
from memory.models.base import Record
from memory.store import messages
from memory.versions import Kept, Version, all_versions

_WENT_BACK = "Went back to version {}, from before a withdrawn session."


@dataclass(frozen=True)
class Plan:
    sessions: list[Session]
    notes: list[Note]
    # Older notes that a session only changed or removed. Each goes back to the version given.
    reverts: list[tuple[Note, Version]]
    proposals: list[Proposal]
    documents: list[Reversal]
    tasks: list[Task]
    task_reverts: list[tuple[Task, Version]]

    @property
    def in_memory(self) -> list[Kept]:
        """The notes, documents and tasks that would change."""
        reverted: list[Any] = [item for item, _ in (*self.reverts, *self.task_reverts)]
        documents = [reversal.document for reversal in self.documents if reversal.changes_it]
        return [*self.notes, *self.tasks, *reverted, *documents]

    @property
    def digest(self) -> str:
        """Names exactly what a preview showed."""
        changing: list[Kept | Proposal] = [*self.in_memory, *self.proposals]
        listed = sorted(f"{item.id}/{item.version}" for item in changing)
        return hashlib.sha256(" ".join(listed).encode()).hexdigest()


def preview(*, actor: Actor, root: Note | Session) -> Plan:
    actor.require(Can.WITHDRAW)
    family, changed, task_edits = _reach(root)
    in_memory = lookups.notes(actor).order_by("created_at")
    return Plan(
        sessions=list(lookups.sessions(actor).filter(id__in=family["session"])),
        notes=list(in_memory.filter(id__in=family["note"])),
        reverts=[
            (note, _last_sound_version(note, before=changed[note.id].version))
            for note in in_memory.filter(id__in=changed.keys() - family["note"])
            if _may_revert(note, family["session"])
        ],
        proposals=list(
            lookups.proposals(actor)
            .filter(id__in=family["proposal"])
            .filter(status__in=[ProposalStatus.PENDING, ProposalStatus.WITHDRAWN])
        ),
        documents=reverting_documents.plan(family),
        tasks=list(lookups.tasks(actor).filter(id__in=family["task"]).order_by("created_at")),
        task_reverts=reverting_tasks.plan(task_edits),
    )


@transaction.atomic
def withdraw(*, actor: Actor, root: Note | Session, seen_digest: str) -> Batch:
    actor.require(Can.WITHDRAW)
    actor.require_confirmed()
    locks.whole_company(actor.company.id)
    if lookups.batches(actor).filter(root_id=root.id, put_back_at=None).exists():
        raise Conflict(f"This {root.type_name} has already been withdrawn.")
    plan = preview(actor=actor, root=root)
    if plan.digest != seen_digest:
        raise Stale("Memory has changed since you saw this preview. Read it again, then confirm.")
    batch = Batch.objects.create(
        company=actor.company, root_type=root.type_name, root_id=root.id, **actor.as_author
    )
    taken: list[Record] = [*plan.sessions, *plan.notes, *plan.tasks, *plan.proposals]
    items = [_item(batch, row) for row in taken]
    for session in plan.sessions:
        session.withdrawn, session.ended_at = True, session.ended_at or timezone.now()
        session.save(update_fields=["withdrawn", "ended_at"])
        messages.take_out_of_search(session)
    for task in plan.tasks:
        reverting_tasks.withdraw(actor, task)
    for note in plan.notes:
        if note.status != Status.WITHDRAWN:
            writing.change(actor, note, Change.WITHDRAWN, status=Status.WITHDRAWN)
    for proposal in plan.proposals:
        if proposal.pending:
            _set_status(actor, proposal, ProposalStatus.WITHDRAWN)
    for note, earlier in plan.reverts:
        _return_to(actor, note, earlier, Change.RESTORED, _WENT_BACK.format(earlier.version))
        items.append(_item(batch, note, step=Step.REVERTED, version=note.version))
    for task, earlier in plan.task_reverts:
        reason = _WENT_BACK.format(earlier.version)
        reverting_tasks.return_to(actor, task, earlier, Change.RESTORED, reason)
        items.append(_item(batch, task, step=Step.REVERTED, version=task.version))
    # One that comes back goes last, as another that is leaving may stand at its path.
    for reversal in sorted(plan.documents, key=lambda reversal: reversal.revived):
        reverting_documents.carry_out(actor, reversal)
        version = reversal.document.version if reversal.changes_it else None
        items += [_item(batch, row) for row in reversal.withdrawn]
        items.append(_item(batch, reversal.document, step=Step.REVERTED, version=version))
    BatchItem.objects.bulk_create(items)
    audit.record(actor, "batch.withdrawn", batch, root=root.id, count=len(items))
    return batch


@transaction.atomic
def put_back(*, actor: Actor, batch_id: UUID) -> Batch:
    """Undo a batch. An item that has moved on since is left alone, and says why."""
    actor.require(Can.WITHDRAW)
    actor.require_confirmed()
    locks.whole_company(actor.company.id)
    batch = lookups.one(lookups.batches(actor), "batch", id=batch_id)
    if batch.put_back_at:
        raise Conflict(f"{batch.put_back_by_name} has already put this back.")
    batch.put_back_at, batch.put_back_by_name = timezone.now(), actor.name
    batch.save()
    # Reverted notes go first, as one may be holding the key of a note that is coming back.
    # Documents go last, once it is known which of their paragraphs are free, and in the reverse
    # of the order that they went in, which frees their paths.
    items = batch.items.order_by("step", "id")
    documents = items.filter(item_type="document").reverse()
    for item in (*items.exclude(item_type="document"), *documents):
        elsewhere = BatchItem.objects.filter(
            item_id=item.item_id, step=Step.WITHDRAWN, batch__put_back_at=None
        )
        if elsewhere.exists():
            item.left_because = "Another withdrawal holds it too."
        else:
            item.left_because = _PUT_BACK[item.item_type](actor, item)
        item.save(update_fields=["left_because"])
    audit.record(actor, "batch.put_back", batch)
    return batch


def _reach(root: Note | Session) -> tuple[Family, dict[UUID, Version], set[Edit]]:
    """All that came from the root, and the changes that it made to older notes and tasks."""
    family = lineage.descendants(root.company_id, [(root.type_name, root.id)], edited_tasks=False)
    task_edits: set[Edit] = set()
    while True:
        notes = _changed_by(family["session"], family["proposal"], but=family["note"])
        changed = [*notes.values(), *reverting_tasks.rewordings(task_edits)]
        # What was derived from a changed item since the change came from the root too.
        since = {ref for change in changed for ref in lineage.children_since(change)}
        since = {ref for ref in since if ref[1] not in family[ref[0]]}
        more_edits = reverting_tasks.edits(family, changed) - task_edits
        if not since and not more_edits:
            return family, notes, {edit for edit in task_edits if edit[0] not in family["task"]}
        task_edits |= more_edits
        for name, ids in lineage.descendants(root.company_id, since, edited_tasks=False).items():
            family[name] |= ids


def _changed_by(
    sessions: set[UUID], proposals: set[UUID], *, but: set[UUID]
) -> dict[UUID, Version]:
    """Each older note's first version that came from these sessions, directly or by proposal."""
    written = all_versions().filter(session_id__in=sessions).order_by()
    first = dict(written.values_list("id").annotate(Min("version")))
    changes = Proposal.objects.filter(id__in=proposals, target__isnull=False)
    for note_id, version in changes.values_list("note", "note_version"):
        if version:
            first[note_id] = min(version, first.get(note_id, version))
    return {
        note_id: all_versions().get(id=note_id, version=version)
        for note_id, version in first.items()
        if note_id not in but
    }


def _last_sound_version(note: Note, *, before: int) -> Version:
    """Going back must not bring back the words of a session that was withdrawn earlier."""
    withdrawn = Session.objects.filter(company_id=note.company_id, withdrawn=True).values("id")
    approved = note.approvals.filter(session__in=withdrawn).values("note_version")
    theirs = note.history.filter(Q(session_id__in=withdrawn) | Q(version__in=approved))
    first = note.history.get(version=1)
    new_words = theirs.exclude(fingerprint=first.fingerprint).values("fingerprint")
    sound = note.history.filter(version__lt=before).exclude(fingerprint__in=new_words)
    return sound.exclude(version__in=theirs.values("version")).order_by("-version").first() or first


def _may_revert(note: Note, sessions: set[UUID]) -> bool:
    """A note that somebody else removed stays removed."""
    if note.status == Status.ACTIVE:
        return True
    removals = note.history.filter(change__in=[Change.DELETED, Change.SUPERSEDED])
    last = removals.order_by("-version").first()
    return note.status != Status.WITHDRAWN and last is not None and last.session_id in sessions


def _return_to(actor: Actor, note: Note, version: Version, how: Change, reason: str) -> str:
    """Make the note as it was at `version`. Says why, if it can't be served again."""
    fields = notes.as_restored(note, version) | {"expires_at": version.expires_at}
    as_it_was = copy.copy(note)
    vars(as_it_was).update(fields)
    replaced = version.status == Status.ACTIVE and writing.rival(as_it_was) is not None
    status = Status.SUPERSEDED if replaced else version.status
    writing.change(actor, note, how, reason=reason, status=status, **fields)
    return "Another note now has its words or its key, so it is superseded." if replaced else ""


def _put_note_back(actor: Actor, item: BatchItem) -> str:
    note = Note.objects.get(id=item.item_id)
    if item.step == Step.WITHDRAWN:
        before = note.history.exclude(status=Status.WITHDRAWN).latest("version")
    elif note.version == item.version:
        before = note.history.get(version=note.version - 1)
    else:
        return "It has been changed since."
    return _return_to(actor, note, before, Change.PUT_BACK, "")


def _put_session_back(actor: Actor, item: BatchItem) -> str:
    Session.objects.filter(id=item.item_id).update(withdrawn=False)
    messages.put_in_search(Session.objects.get(id=item.item_id))
    recording.embed_soon(actor.company.id)
    return ""


def _put_proposal_back(actor: Actor, item: BatchItem) -> str:
    proposal = Proposal.objects.filter(id=item.item_id).first()
    if proposal is None:
        return "It has since been deleted."
    _set_status(actor, proposal, ProposalStatus.PENDING)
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


def _item(batch: Batch, row: Record, **details: object) -> BatchItem:
    return BatchItem(
        company=batch.company, batch=batch, item_type=row.type_name, item_id=row.id, **details
    )


_PUT_BACK = {
    "note": _put_note_back,
    "session": _put_session_back,
    "proposal": _put_proposal_back,
    "task": reverting_tasks.put_back,
    "paragraph": reverting_documents.put_paragraph_back,
    "document": reverting_documents.put_back,
}
