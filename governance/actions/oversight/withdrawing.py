"""Takes something bad out of memory with all that came from it, as one batch."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from uuid import UUID

from django.db import transaction

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, takedowns
from governance.actions.oversight import later_writes, withdrawn_versions
from governance.actions.oversight.reverters import every, notes, outcomes, tasks
from governance.actions.oversight.reverters.base import Edit, Reach, first_edits, list_withdrawn
from governance.actions.oversight.reverters.every import REVERTERS
from governance.actions.oversight.withdrawal_plan import LaterWrite, Plan
from governance.errors import Conflict, Invalid, Stale
from governance.lib import locks
from governance.models import Batch, Import, Reflection, TakedownKind
from governance.rules import evidence, lineage
from memory import item_types
from memory.item_types import BY_VERSION
from memory.models import Action, Episode, Note, Session, Source
from memory.store import replies
from memory.versions import Version, all_versions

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
    reach = _reach(root, ticked)
    parts = {name: reverter.plan(actor, reach) for name, reverter in REVERTERS.items()}
    return Plan(parts, set().union(*reach.family.values()), ticked)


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
    every.catch_up(actor.company.id, item_type="document")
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
    list_withdrawn(batch, plan.leaving(*plan.parts))
    replies.withhold(actor.company.id, *withdrawn_versions.in_plan(plan), batch.id)
    owed = {name: REVERTERS[name].apply(actor, batch, part) for name, part in plan.parts.items()}
    takedowns.finish_or_queue(actor, TakedownKind.WITHDRAWAL, batch.id, owed, every.write_versions)
    if isinstance(root, Reflection):
        outcomes.recount(actor, batch)
    outcomes.follow_outcomes(actor, batch)
    ticks = {"ticked": len(plan.ticked)} if plan.ticked else {}
    audit.record(actor, "batch.withdrawn", batch, root=root.id, count=batch.items.count(), **ticks)
    return batch


def right_to_withdraw(root_type: str) -> Can:
    """Rolling a reflection back is part of managing its agent."""
    return Can.MANAGE_AGENTS if root_type == "reflection" else Can.WITHDRAW


def _reach(root: Root, ticked: Sequence[LaterWrite]) -> Reach:
    """Return all that came from the root or a tick, and its changes to older items."""
    roots = [(root.type_name, root.id), *((one.type, one.id) for one in ticked if one.made)]
    family = lineage.descendants(root.company_id, roots, edited_tasks=False)
    edits = [one for one in ticked if not one.made]
    task_edits = {
        (one.id, version) for one in edits if one.type == "task" for version in one.versions
    }
    ticked_edits: dict[str, list[Version]] = {name: [] for name in BY_VERSION}
    for one in edits:
        first = all_versions(BY_VERSION[one.type].model).get(id=one.id, version=one.versions[0])
        ticked_edits[one.type].append(first)
    while True:
        of_notes = notes.changed_by(family)
        # Notes and tasks can also be changed by proposals, imports and reflections.
        reported = [
            edit
            for name in BY_VERSION.keys() - {"note", "task"}
            for edit in (*first_edits(name, family), *ticked_edits[name])
        ]
        # A note that only took over a corrected outcome's figures goes back with the outcome.
        following = [
            evidence.merely_following(edit) if edit.instance_type is Episode else []
            for edit in reported
        ]
        for edit in chain(ticked_edits["note"], *following):
            if edit.id not in of_notes or edit.version < of_notes[edit.id].version:
                of_notes[edit.id] = edit
        changed = [*of_notes.values(), *tasks.rewordings(task_edits)]
        # What was derived from a changed item since the change came from the root too.
        since = {ref for change in changed for ref in lineage.children_since(change)}
        for edit, followers in zip(reported, following, strict=True):
            since |= set(lineage.children_since(edit)) - {("note", one.id) for one in followers}
        since = {ref for ref in since if ref[1] not in family[ref[0]]}
        more_edits = tasks.edits(family, [*changed, *reported]) - task_edits
        if not since and not more_edits:
            by_type: dict[str, set[Edit]] = defaultdict(set, task=task_edits)
            for edit in (*of_notes.values(), *reported):
                by_type[item_types.of(edit).name].add((edit.id, edit.version))
            return Reach(family, by_type)
        task_edits |= more_edits
        for name, ids in lineage.descendants(root.company_id, since, edited_tasks=False).items():
            family[name] |= ids
