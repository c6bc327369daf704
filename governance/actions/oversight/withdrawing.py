"""Takes something bad out of memory with all that came from it, as one batch."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, notifications
from governance.actions.importing import runs
from governance.actions.oversight import (
    later_writes,
    reverting_documents,
    reverting_notes,
    reverting_outcomes,
    reverting_profiles,
    reverting_tasks,
    taking_out,
    withdrawn_versions,
)
from governance.actions.oversight.reverting_tasks import Edit
from governance.actions.oversight.withdrawal_plan import LaterWrite, Plan
from governance.actions.sources import sources
from governance.errors import Conflict, Invalid, Stale
from governance.lib import locks
from governance.models import (
    Batch,
    BatchItem,
    Import,
    Proposal,
    ProposalStatus,
    Reflection,
    Undoing,
)
from governance.models.imports import UNCONFIRMED
from governance.rules import evidence, lineage
from governance.rules.lineage import Family
from memory import sql
from memory.models import Action, Change, Episode, Note, Session, Source, Status, Task
from memory.models.base import Record
from memory.versions import Version, all_versions, apply_late_marks

_WENT_BACK = "Went back to version {}, from before what was withdrawn."
NOT_ON_OFFER = (
    "Something that you ticked isn't on offer, or is no longer. Read the preview again, "
    "then confirm."
)

Root = Note | Session | Source | Import | Reflection | Episode | Action


def holding(root: Root) -> Batch | None:
    """Return the batch that holds this root out of memory, if any."""
    return Batch.objects.filter(root_id=root.id, put_back_at=None).first()


def preview(*, actor: Actor, root: Root, also: Collection[UUID] = ()) -> Plan:
    """Return what withdrawing the root would change, with the later writes named in `also`.

    An id that isn't on offer is left out of `Plan.ticked`, and `withdraw` refuses it.
    """
    return with_ticks(actor, root, _plan(actor, root, []), also)


def with_ticks(actor: Actor, root: Root, plan: Plan, also: Collection[UUID]) -> Plan:
    """Return the root's plan with these later writes added.

    Ticked words are withdrawn words too, so they put their own readers' writes on offer.
    """
    if also:
        actor.require(Can.WITHDRAW)
    while waiting := set(also) - {write.id for write in plan.ticked}:
        offered = later_writes.among(actor, plan, waiting)
        if not offered:
            break
        plan = _plan(actor, root, [*plan.ticked, *offered])
    return plan


def _plan(actor: Actor, root: Root, ticked: list[LaterWrite]) -> Plan:
    actor.require(right_to_withdraw(root.type_name))
    family, changed, task_edits = _reach(root, ticked)
    # An import's many notes share a few agents and projects.
    in_memory = lookups.notes(actor).select_related(None).prefetch_related("agent", "project")
    in_memory = in_memory.order_by("created_at")
    undone = withdrawn_versions.undone_already(root.company_id, changed)
    return Plan(
        sessions=list(lookups.sessions(actor).filter(id__in=family["session"])),
        notes=list(in_memory.filter(id__among=family["note"])),
        reverts=[
            (note, _last_sound(note, changed[note.id].version, undone.get(note.id, ())))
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
        episode_reverts=_episode_reverts(family, ticked),
        reached=set().union(*family.values()),
        task_edits=task_edits,
        ticked=ticked,
    )


@transaction.atomic
def withdraw(
    *, actor: Actor, root: Root, seen_digest: str | None, also: Collection[UUID] = ()
) -> Batch:
    """Take the root out of memory, with the later writes in `also` and all that came from either.

    `seen_digest` is that of the preview that the person read, if they were shown one.
    """
    actor.require(right_to_withdraw(root.type_name))
    actor.require_confirmed()
    locks.whole_company(actor.company.id)
    taking_out.catch_up(actor.company.id, item_type="document")
    if holding(root):
        raise Conflict(f"This {root.type_name} has already been withdrawn.")
    plan = preview(actor=actor, root=root, also=also)
    if len(plan.ticked) != len(set(also)):
        raise Invalid(NOT_ON_OFFER, field="also")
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
    emptied = [reversal for reversal in plan.documents if reversal.empties_it]
    taken += [*plan.actions, *plan.episodes, *(row for one in emptied for row in one.withdrawn)]
    _list_withdrawn(batch, taken)
    BatchItem.objects.bulk_create(
        _item(batch, one.document, step=Undoing.REVERTED) for one in emptied
    )
    taking_out.begin(actor, batch, plan)
    items = []
    for episode, earlier in plan.episode_reverts:
        reverting_outcomes.return_to(actor, episode, earlier, Change.RESTORED)
        items.append(_item(batch, episode, step=Undoing.REVERTED, version=episode.version))
    for source in plan.sources:
        sources.take_out(actor, source, Status.WITHDRAWN)
    for profile, fields in plan.profiles:
        reverting_profiles.carry_out(actor, profile, fields)
        items.append(_item(batch, profile, step=Undoing.REVERTED, version=profile.version))
    for proposal in plan.proposals:
        if proposal.pending:
            set_proposal_status(actor, proposal, ProposalStatus.WITHDRAWN)
    for note, earlier in plan.reverts:
        reason = _WENT_BACK.format(earlier.version)
        reverting_notes.return_to(actor, note, earlier, Change.RESTORED, reason)
        items.append(_item(batch, note, step=Undoing.REVERTED, version=note.version))
    for task, earlier in plan.task_reverts:
        reason = _WENT_BACK.format(earlier.version)
        reverting_tasks.return_to(actor, task, earlier, Change.RESTORED, reason)
        items.append(_item(batch, task, step=Undoing.REVERTED, version=task.version))
    # One that comes back goes last, as another that is leaving may stand at its path.
    staying = [reversal for reversal in plan.documents if not reversal.empties_it]
    for reversal in sorted(staying, key=lambda reversal: reversal.revived):
        reverting_documents.carry_out(actor, reversal)
        version = reversal.document.version if reversal.changes_it else None
        items += [_item(batch, row) for row in reversal.withdrawn]
        items.append(_item(batch, reversal.document, step=Undoing.REVERTED, version=version))
    BatchItem.objects.bulk_create(items, batch_size=5000)
    if isinstance(root, Reflection):
        reverting_outcomes.recount(actor, batch)
    reverting_outcomes.follow_outcomes(actor, batch)
    ticks = {"ticked": len(plan.ticked)} if plan.ticked else {}
    count = len(taken) + len(emptied) + len(items)
    audit.record(actor, "batch.withdrawn", batch, root=root.id, count=count, **ticks)
    return batch


def right_to_withdraw(root_type: str) -> Can:
    """Rolling a reflection back is part of managing its agent."""
    return Can.MANAGE_AGENTS if root_type == "reflection" else Can.WITHDRAW


def _stop(run: Import) -> None:
    """Mark an import as withdrawn, stopping it if it is under way."""
    run.refresh_from_db()
    if run.status in UNCONFIRMED:
        raise Conflict("This import has changed nothing yet, so discard it instead.")
    run.withdrawn = True
    runs.skip_the_rest(run, "The import was withdrawn first.")


def _reach(
    root: Root, ticked: Sequence[LaterWrite]
) -> tuple[Family, dict[UUID, Version], set[Edit]]:
    """Return all that came from the root or a tick, and its changes to older notes and tasks."""
    roots = [(root.type_name, root.id), *((one.type, one.id) for one in ticked if one.made)]
    family = lineage.descendants(root.company_id, roots, edited_tasks=False)
    task_edits: set[Edit] = {
        (one.id, version) for one in _edits(ticked, Task) for version in one.versions
    }
    note_edits, outcomes = _first_edits(ticked, Note), _first_edits(ticked, Episode)
    while True:
        notes = reverting_notes.changed_by(family)
        reported = [*reverting_outcomes.reported_by(family), *outcomes]
        # A note that only took over a corrected outcome's figures goes back with the outcome.
        followed = [one for outcome in reported for one in evidence.merely_following(outcome)]
        for edit in (*note_edits, *followed):
            if edit.id not in notes or edit.version < notes[edit.id].version:
                notes[edit.id] = edit
        changed = [*notes.values(), *reverting_tasks.rewordings(task_edits)]
        # What was derived from a changed item since the change came from the root too.
        since = {ref for change in changed for ref in lineage.children_since(change)}
        for outcome in reported:
            only_follow = {("note", one.id) for one in evidence.merely_following(outcome)}
            since |= set(lineage.children_since(outcome)) - only_follow
        since = {ref for ref in since if ref[1] not in family[ref[0]]}
        more_edits = reverting_tasks.edits(family, [*changed, *reported]) - task_edits
        if not since and not more_edits:
            return family, notes, {edit for edit in task_edits if edit[0] not in family["task"]}
        task_edits |= more_edits
        for name, ids in lineage.descendants(root.company_id, since, edited_tasks=False).items():
            family[name] |= ids


def _last_sound(note: Note, before: int, undone: Collection[int]) -> Version:
    """Going back must not bring back an edit that an earlier withdrawal undid."""
    sound = reverting_notes.last_sound_version(note, before=before)
    while sound.version > 1 and sound.version in undone:
        sound = reverting_notes.last_sound_version(note, before=sound.version)
    apply_late_marks([sound])
    return sound


def _edits(ticked: Sequence[LaterWrite], of: type[Note | Task | Episode]) -> list[LaterWrite]:
    return [one for one in ticked if one.type == of._meta.model_name and not one.made]


def _first_edits(ticked: Sequence[LaterWrite], of: type[Note | Episode]) -> list[Version]:
    return [all_versions(of).get(id=one.id, version=one.versions[0]) for one in _edits(ticked, of)]


def _episode_reverts(family: Family, ticked: Sequence[LaterWrite]) -> list[tuple[Episode, Version]]:
    """Return each episode that loses an outcome, with the version that it goes back to.

    Going back must not bring back an outcome from a session that was withdrawn earlier.
    """
    reverts = {episode.id: (episode, sound) for episode, sound in reverting_outcomes.plan(family)}
    for bad in _first_edits(ticked, Episode):
        goes_further = bad.id in reverts and reverts[bad.id][1].version < bad.version
        if goes_further or bad.id in family["episode"]:
            continue
        episode = Episode.objects.select_related("agent").get(id=bad.id)
        withdrawn = Session.objects.filter(agent=episode.agent_id, withdrawn=True).values("id")
        spoiled = episode.history.filter(session_id__in=withdrawn).exclude(measured_at=None)
        earlier = episode.history.filter(version__lt=bad.version)
        sound = earlier.exclude(measured_at__in=spoiled.values("measured_at")).latest("version")
        reverts[bad.id] = (episode, sound)
    apply_late_marks([sound for _, sound in reverts.values()])
    return list(reverts.values())


def set_proposal_status(actor: Actor, proposal: Proposal, status: ProposalStatus) -> None:
    withdrawn = status == ProposalStatus.WITHDRAWN
    proposal.status = status
    proposal.version += 1
    proposal.decided_at = timezone.now() if withdrawn else None
    proposal.decided_by_name = actor.name if withdrawn else ""
    proposal.save()
    notifications.settle(proposal.id)
    audit.record(actor, "proposal.withdrawn" if withdrawn else "proposal.put_back", proposal)


def _list_withdrawn(batch: Batch, rows: Sequence[Record]) -> None:
    """Add the rows to the batch in SQL, as the ORM takes seconds over an import's."""
    sql.rows(
        """INSERT INTO governance_batchitem
               (company_id, batch_id, step, left_because, item_type, item_id)
           SELECT %s, %s, 'withdrawn', '', * FROM unnest(%s::text[], %s::uuid[])""",
        [
            batch.company_id,
            batch.id,
            sql.array_literal(row.type_name for row in rows),
            sql.array_literal(row.id for row in rows),
        ],
    )


def _item(batch: Batch, row: Record, **details: object) -> BatchItem:
    return BatchItem(
        company_id=batch.company_id,
        batch_id=batch.id,
        item_type=row.type_name,
        item_id=row.id,
        **details,
    )
