"""A task's part in a withdrawal."""

import copy
from collections.abc import Collection, Iterable
from itertools import pairwise
from uuid import UUID

from governance import lineage
from governance.access.actor import Actor
from governance.actions import recording
from governance.lineage import Family
from governance.models import BatchItem, Proposal, Step
from memory.models import Change, Session, Task
from memory.trust import Trust, lowest
from memory.versions import Version, all_versions

_CONTENT = (*Task.WORDED, "status", "priority")
_NOT_COVERED = "Earlier words came back, which the check didn't cover."

# A task's id, and one of its versions.
Edit = tuple[UUID, int]


def edits(family: Family, changed: Iterable[Version]) -> set[Edit]:
    """Those of older tasks that came from the family, or repeat an item since it changed so."""
    found = set(
        all_versions(Task).filter(session_id__in=family["session"]).values_list("id", "version")
    )
    handovers = Proposal.objects.filter(id__in=family["proposal"], task__isnull=False)
    for task_id, version in handovers.values_list("handed_over", "target_version"):
        if task_id and version:
            found.add((task_id, version))
    found.update((one.id, one.version) for one in lineage.versions_written(family, "task"))
    found.update(lineage.task_edits(to_id__in=set().union(*family.values())))
    for change in changed:
        found.update(lineage.task_edits(to_id=change.id, created_at__gte=change.updated_at))
    return {edit for edit in found if edit[0] not in family["task"]}


def rewordings(edited: Collection[Edit]) -> list[Version]:
    """Each task's first version that one of these edits gave other words."""
    first: dict[UUID, Version] = {}
    history = all_versions(Task).filter(id__in={task_id for task_id, _ in edited})
    for before, after in pairwise(history.order_by("id", "version")):
        if (after.id, after.version) in edited and _differing(before, after, Task.WORDED):
            first.setdefault(after.id, after)
    return list(first.values())


def plan(edited: Collection[Edit]) -> list[tuple[Task, Version]]:
    """Each task that would change, with an unsaved version that shows it without these edits."""
    older = Task.objects.filter(id__in={task_id for task_id, _ in edited}, withdrawn=False)
    undone = [
        (task, _without(task, {version for task_id, version in edited if task_id == task.id}))
        for task in older.select_related("agent").order_by("created_at")
    ]
    return [(task, version) for task, version in undone if _differing(task, version, _CONTENT)]


def withdraw(actor: Actor, task: Task) -> None:
    if not task.withdrawn:
        task.withdrawn = True
        recording.save(actor, task, Change.WITHDRAWN)


def return_to(actor: Actor, task: Task, version: Version, how: Change, reason: str = "") -> None:
    """Like restoring a note, it never raises trust."""
    task.assignment_trusted = task.instructs and not _differing(task, version, Task.ASSIGNMENT)
    vars(task).update({name: getattr(version, name) for name in _CONTENT})
    if lowest(task.trust, version.trust) != task.trust:
        task.trust, task.trust_reason = version.trust, version.trust_reason
    recording.save(actor, task, how, reason=reason)


def put_back(actor: Actor, item: BatchItem) -> str:
    task = Task.objects.get(id=item.item_id)
    if item.step == Step.WITHDRAWN:
        task.withdrawn = False
        recording.save(actor, task, Change.PUT_BACK)
    elif task.version == item.version:
        return_to(actor, task, task.history.get(version=task.version - 1), Change.PUT_BACK)
    else:
        return "It has been changed since."
    return ""


def _without(task: Task, theirs: set[int]) -> Version:
    """Only the fields that these versions changed go back, so the rest of the work stands."""
    history = list(task.history.order_by("version"))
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
        if name in Task.WORDED and words and words != getattr(result, name):
            trust, reason = sound.trust, sound.trust_reason
            # They may be another agent's, or have been marked where no version records it.
            if trust == Trust.OWN and any(later.checked for later in history[sound.version :]):
                trust, reason = Trust.UNCHECKED, _NOT_COVERED
            if lowest(result.trust, trust) != result.trust:
                result.trust, result.trust_reason = trust, reason
        setattr(result, name, words)
    return result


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
            is_spoiled = after.version in unsound or (is_spoiled and name in Task.WORDED)
        if is_spoiled:
            spoiled.add(value)
        else:
            sound = after
    return sound


def _differing(one: Task | Version, other: Version, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(one, name) != getattr(other, name)]
