"""Takes something bad out of memory with all that came from it, as one batch."""

import hashlib
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance import audit, lineage, locks
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import (
    notifications,
    reverting_documents,
    reverting_notes,
    reverting_outcomes,
    reverting_profiles,
    reverting_tasks,
    sources,
)
from governance.actions.importing import runs
from governance.actions.reverting_documents import Reversal
from governance.actions.reverting_tasks import Edit
from governance.errors import Conflict, Stale
from governance.lineage import Family
from governance.models import (
    Batch,
    BatchItem,
    Import,
    Proposal,
    ProposalStatus,
    Reflection,
    Step,
)
from governance.models.imports import UNCONFIRMED
from memory.models import Action, Change, Episode, Note, Profile, Session, Source, Status, Task
from memory.models.base import Record
from memory.store import messages
from memory.versions import Kept, Version

_WENT_BACK = "Went back to version {}, from before what was withdrawn."

Root = Note | Session | Source | Import | Reflection | Episode | Action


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
    sources: list[Source]
    # Each with the fields that would change.
    profiles: list[tuple[Profile, dict[str, Any]]]
    actions: list[Action]
    episodes: list[Episode]
    # Older episodes whose outcome a session recorded. Each goes back to the version given.
    episode_reverts: list[tuple[Episode, Version]]

    @property
    def in_memory(self) -> list[Kept]:
        """All that agents read, and that would change."""
        reverted: list[Any] = [item for item, _ in (*self.reverts, *self.task_reverts)]
        reverted += [item for item, _ in (*self.profiles, *self.episode_reverts)]
        documents = [reversal.document for reversal in self.documents if reversal.changes_it]
        return [*self.notes, *self.tasks, *self.actions, *self.episodes, *reverted, *documents]

    @property
    def digest(self) -> str:
        """Names exactly what a preview showed."""
        changing: list[Kept | Proposal | Source] = [*self.in_memory, *self.proposals, *self.sources]
        listed = sorted(f"{item.id}/{item.version}" for item in changing)
        return hashlib.sha256(" ".join(listed).encode()).hexdigest()


def holding(root: Root) -> Batch | None:
    """Its own withdrawal, unless that has been put back."""
    return Batch.objects.filter(root_id=root.id, put_back_at=None).first()


def preview(*, actor: Actor, root: Root) -> Plan:
    actor.require(right_to_withdraw(root.type_name))
    family, changed, task_edits = _reach(root)
    # An import's many notes share a few agents and projects.
    in_memory = lookups.notes(actor).select_related(None).prefetch_related("agent", "project")
    in_memory = in_memory.order_by("created_at")
    return Plan(
        sessions=list(lookups.sessions(actor).filter(id__in=family["session"])),
        notes=list(in_memory.filter(id__in=family["note"])),
        reverts=[
            (note, reverting_notes.last_sound_version(note, before=changed[note.id].version))
            for note in in_memory.filter(id__in=changed.keys() - family["note"])
            if reverting_notes.may_revert(note, family["session"])
        ],
        proposals=list(
            Proposal.objects.filter(company=actor.company)
            .select_related("agent")
            .filter(id__in=family["proposal"])
            .filter(status__in=[ProposalStatus.PENDING, ProposalStatus.WITHDRAWN])
        ),
        documents=reverting_documents.plan(family),
        tasks=list(lookups.tasks(actor).filter(id__in=family["task"]).order_by("created_at")),
        task_reverts=reverting_tasks.plan(task_edits),
        sources=list(
            lookups.sources(actor).filter(id__in=family["source"]).exclude(status=Status.DELETED)
        ),
        profiles=reverting_profiles.plan(family),
        actions=list(lookups.actions(actor).filter(id__in=family["action"])),
        episodes=list(lookups.episodes(actor).filter(id__in=family["episode"])),
        episode_reverts=reverting_outcomes.plan(family),
    )


@transaction.atomic
def withdraw(*, actor: Actor, root: Root, seen_digest: str | None) -> Batch:
    """`seen_digest` is that of the preview that the person read, if they were shown one."""
    actor.require(right_to_withdraw(root.type_name))
    actor.require_confirmed()
    locks.whole_company(actor.company.id)
    if holding(root):
        raise Conflict(f"This {root.type_name} has already been withdrawn.")
    plan = preview(actor=actor, root=root)
    if seen_digest not in (None, plan.digest):
        raise Stale("Memory has changed since you saw this preview. Read it again, then confirm.")
    batch = Batch.objects.create(
        company=actor.company, root_type=root.type_name, root_id=root.id, **actor.as_author
    )
    taken: list[Record] = [*plan.sessions, *plan.notes, *plan.tasks, *plan.proposals, *plan.sources]
    if isinstance(root, Import):
        _stop(root)
        taken.append(root)
    if isinstance(root, Reflection):
        reverting_outcomes.roll_back(actor, root)
        taken.append(root)
    measured: list[Action | Episode] = [*plan.actions, *plan.episodes]
    items = [_item(batch, row) for row in (*taken, *measured)]
    for item in measured:
        reverting_outcomes.withdraw(actor, item)
    for episode, earlier in plan.episode_reverts:
        reverting_outcomes.return_to(actor, episode, earlier, Change.RESTORED)
        items.append(_item(batch, episode, step=Step.REVERTED, version=episode.version))
    for session in plan.sessions:
        session.withdrawn, session.ended_at = True, session.ended_at or timezone.now()
        session.save(update_fields=["withdrawn", "ended_at"])
        messages.take_out_of_search(session)
    for task in plan.tasks:
        reverting_tasks.withdraw(actor, task)
    reverting_notes.withdraw(actor, plan.notes)
    for source in plan.sources:
        sources.take_out(actor, source, Status.WITHDRAWN)
    for profile, fields in plan.profiles:
        reverting_profiles.carry_out(actor, profile, fields)
        items.append(_item(batch, profile, step=Step.REVERTED, version=profile.version))
    for proposal in plan.proposals:
        if proposal.pending:
            set_proposal_status(actor, proposal, ProposalStatus.WITHDRAWN)
    for note, earlier in plan.reverts:
        reason = _WENT_BACK.format(earlier.version)
        reverting_notes.return_to(actor, note, earlier, Change.RESTORED, reason)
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
    BatchItem.objects.bulk_create(items, batch_size=5000)
    if isinstance(root, Reflection):
        reverting_outcomes.recount(actor, batch)
    audit.record(actor, "batch.withdrawn", batch, root=root.id, count=len(items))
    return batch


def right_to_withdraw(root_type: str) -> Can:
    """Rolling a reflection back is part of managing its agent."""
    return Can.MANAGE_AGENTS if root_type == "reflection" else Can.WITHDRAW


def _stop(run: Import) -> None:
    """One that is under way goes no further."""
    run.refresh_from_db()
    if run.status in UNCONFIRMED:
        raise Conflict("This import has changed nothing yet, so discard it instead.")
    run.withdrawn = True
    runs.skip_the_rest(run, "The import was withdrawn first.")


def _reach(root: Root) -> tuple[Family, dict[UUID, Version], set[Edit]]:
    """All that came from the root, and the changes that it made to older notes and tasks."""
    family = lineage.descendants(root.company_id, [(root.type_name, root.id)], edited_tasks=False)
    task_edits: set[Edit] = set()
    while True:
        notes = reverting_notes.changed_by(family)
        changed = [*notes.values(), *reverting_tasks.rewordings(task_edits)]
        changed += reverting_outcomes.reported_by(family)
        # What was derived from a changed item since the change came from the root too.
        since = {ref for change in changed for ref in lineage.children_since(change)}
        since = {ref for ref in since if ref[1] not in family[ref[0]]}
        more_edits = reverting_tasks.edits(family, changed) - task_edits
        if not since and not more_edits:
            return family, notes, {edit for edit in task_edits if edit[0] not in family["task"]}
        task_edits |= more_edits
        for name, ids in lineage.descendants(root.company_id, since, edited_tasks=False).items():
            family[name] |= ids


def set_proposal_status(actor: Actor, proposal: Proposal, status: ProposalStatus) -> None:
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
        company_id=batch.company_id,
        batch_id=batch.id,
        item_type=row.type_name,
        item_id=row.id,
        **details,
    )
