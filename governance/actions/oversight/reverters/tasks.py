"""A task's part in a withdrawal."""

import copy
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.oversight.reverters.base import (
    Edit,
    ItemReverter,
    Reach,
)
from governance.models import Proposal
from governance.rules import lineage
from governance.rules.lineage import Family
from memory import item_types
from memory.models import Change, Session, Task
from memory.trust import Trust, lowest, rank
from memory.versions import Version, all_versions, apply_late_marks, reopenings

_CONTENT = (*item_types.TASK.worded, "status", "priority")
_NOT_COVERED = "Earlier words came back, which the check didn't cover."


class Tasks(ItemReverter):
    restores = ("status", "priority")
    also_compared = ("agent_id",)
    vouching = ("trust", "trust_reason", "assignment_trusted", "person_approved")

    def reverts(self, actor: Actor, reach: Reach) -> list[Any]:
        """Return each task that would change, with an unsaved version of it without the edits."""
        edited = reach.task_edits
        older = Task.objects.filter(id__in={task_id for task_id, _ in edited}, withdrawn=False)
        undone = [
            (task, _without(task, {version for task_id, version in edited if task_id == task.id}))
            for task in older.select_related("agent").order_by("created_at")
        ]
        return [(task, version) for task, version in undone if _differing(task, version, _CONTENT)]


def edits(family: Family, changed: Iterable[Version]) -> set[Edit]:
    """Return older tasks' edits that came from the family, or repeat an item since it changed."""
    found = set(
        all_versions(Task).filter(session_id__in=family["session"]).values_list("id", "version")
    )
    handovers = Proposal.objects.filter(id__in=family["proposal"], task__isnull=False)
    for task_id, version in handovers.values_list("handed_over", "target_version"):
        if task_id and version:
            found.add((task_id, version))
    found.update((one.id, one.version) for one in lineage.versions_written(family, "task"))
    found.update(lineage.task_edits(to_id__among=set().union(*family.values())))
    for change in changed:
        found.update(lineage.task_edits(to_id=change.id, created_at__gte=change.updated_at))
    return {edit for edit in found if edit[0] not in family["task"]}


def rewordings(edited: Collection[Edit]) -> list[Version]:
    """Return each task's first version that one of these edits gave other words."""
    first: dict[UUID, Version] = {}
    history = all_versions(Task).filter(id__in={task_id for task_id, _ in edited})
    for before, after in pairwise(history.order_by("id", "version")):
        if (after.id, after.version) in edited and _differing(
            before, after, item_types.TASK.worded
        ):
            first.setdefault(after.id, after)
    return list(first.values())


def _without(task: Task, theirs: set[int]) -> Version:
    """Only the fields that these versions changed go back, so the rest of the work stands."""
    history = list(task.history.order_by("version"))
    apply_late_marks(history)
    withdrawn = Session.objects.filter(company_id=task.company_id, withdrawn=True).values("id")
    # Going back must not bring back the words of a session that was withdrawn earlier.
    unsound = theirs.union(
        task.history.filter(session_id__in=withdrawn).values_list("version", flat=True)
    )
    touched = {
        name
        for before, after in pairwise(history)
        if after.version in theirs
        for name in _differing(before, after, _CONTENT)
    }
    result = copy.copy(history[-1])
    result.version = min(theirs) - 1
    for name in touched:
        sound = _last_sound(history, name, unsound)
        words = getattr(sound, name)
        if name in item_types.TASK.worded and words and words != getattr(result, name):
            trust, reason = sound.trust, sound.trust_reason
            # The check may have let the task go to an agent whose words these aren't.
            if trust == Trust.OWN and any(later.checked for later in history[sound.version :]):
                trust, reason = Trust.UNCHECKED, _NOT_COVERED
            if lowest(result.trust, trust) != result.trust:
                result.trust, result.trust_reason = trust, reason
        setattr(result, name, words)
    result.assignment_trusted = task.instructs and not _differing(task, result, Task.ASSIGNMENT)
    _regain_trust(result, history, unsound)
    return result


def _regain_trust(result: Version, history: list[Version], unsound: set[int]) -> None:
    """Give back the trust that the task had before the edits, with the very words that had it."""
    earlier, *since = history[max(result.version, 1) - 1 :]
    reopened = set(reopenings([earlier, *since])) - unsound
    if earlier.agent_id == result.agent_id and not _differing(earlier, result, _CONTENT):
        if not result.assignment_trusted:
            result.person_approved = earlier.person_approved
        if rank(earlier.trust) < rank(result.trust):
            result.trust, result.trust_reason = earlier.trust, earlier.trust_reason
    elif _differing(earlier, result, Task.ASSIGNMENT) or reopened:
        # A reopening that stands may have been a marked session's, which ends an instruction.
        return
    result.assignment_trusted |= earlier.instance.instructs


def _last_sound(history: list[Version], name: str, unsound: set[int]) -> Version:
    """An edit of spoiled words is spoiled too. A status that somebody chose afterwards isn't."""
    sound, spoiled, is_spoiled = history[0], set(), False
    for before, after in pairwise(history):
        value = getattr(after, name)
        if value == getattr(before, name):
            continue
        if after.change in (Change.RESTORED, Change.PUT_BACK):
            is_spoiled = value in spoiled
        else:
            is_spoiled = after.version in unsound or (is_spoiled and name in item_types.TASK.worded)
        if is_spoiled:
            spoiled.add(value)
        else:
            sound = after
    return sound


def _differing(one: Task | Version, other: Version, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(one, name) != getattr(other, name)]
