"""A task's part in a withdrawal."""

import copy
from collections.abc import Collection, Iterable
from itertools import pairwise
from uuid import UUID

from governance.actions.oversight.reverters.base import Edit, ItemReverter
from governance.actions.oversight.reverters.undone_edits import Past, differing
from governance.models import Proposal
from governance.rules import lineage
from governance.rules.lineage import Family
from memory import item_types
from memory.models import Change, Task
from memory.trust import Trust, lowest, rank
from memory.versions import Version, all_versions, reopenings

_CONTENT = (*item_types.TASK.worded, "status", "priority")
_NOT_COVERED = "Earlier words came back, which the check didn't cover."


class Tasks(ItemReverter):
    restores = ("status", "priority")
    also_compared = ("agent_id",)
    vouching = ("trust", "trust_reason", "assignment_trusted", "person_approved")

    def without(self, past: Past, undone: set[int]) -> Version:
        """Return an unsaved version in which only the fields that these changed have gone back."""
        history = [one for number, one in past.versions.items() if number <= past.base.version]
        return _without(history, past.with_buried(undone)) if undone else past.base


def edits(family: Family, changed: Iterable[Version]) -> set[Edit]:
    """Return older tasks' edits that came from the family, or repeat an item since it changed."""
    found = set(
        all_versions(Task).filter(session_id__in=family["session"]).values_list("id", "version")
    )
    handovers = Proposal.objects.filter(id__in=family["proposal"], task__isnull=False)
    for task_id, version in handovers.values_list("handed_over", "target_version"):
        if task_id and version:
            found.add((task_id, version))
    found.update(lineage.versions_written(family, "task"))
    found.update(lineage.task_edits(to_id__among=set().union(*family.values())))
    for change in changed:
        found.update(lineage.task_edits(to_id=change.id, created_at__gte=change.updated_at))
    return {edit for edit in found if edit[0] not in family["task"]}


def rewordings(edited: Collection[Edit]) -> list[Version]:
    """Return each task's first version that one of these edits gave other words."""
    first: dict[UUID, Version] = {}
    history = all_versions(Task).filter(id__in={task_id for task_id, _ in edited})
    for before, after in pairwise(history.order_by("id", "version")):
        if (after.id, after.version) in edited and differing(before, after, item_types.TASK.worded):
            first.setdefault(after.id, after)
    return list(first.values())


def _without(history: list[Version], theirs: set[int]) -> Version:
    task = history[-1].instance
    touched = {
        name
        for before, after in pairwise(history)
        if after.version in theirs
        for name in differing(before, after, _CONTENT)
    }
    result = copy.copy(history[-1])
    result.version = min(theirs) - 1
    for name in touched:
        sound = _last_sound(history, name, theirs)
        words = getattr(sound, name)
        if name in item_types.TASK.worded and words and words != getattr(result, name):
            trust, reason = sound.trust, sound.trust_reason
            # The check may have let the task go to an agent whose words these aren't.
            if trust == Trust.OWN and any(later.checked for later in history[sound.version :]):
                trust, reason = Trust.UNCHECKED, _NOT_COVERED
            if lowest(result.trust, trust) != result.trust:
                result.trust, result.trust_reason = trust, reason
        setattr(result, name, words)
    result.assignment_trusted = task.instructs and not differing(task, result, Task.ASSIGNMENT)
    _regain_trust(result, history, theirs)
    return result


def _regain_trust(result: Version, history: list[Version], unsound: set[int]) -> None:
    """Give back the trust that the task had before the edits, with the very words that had it."""
    earlier, *since = history[max(result.version, 1) - 1 :]
    reopened = set(reopenings([earlier, *since])) - unsound
    if earlier.agent_id == result.agent_id and not differing(earlier, result, _CONTENT):
        if not result.assignment_trusted:
            result.person_approved = earlier.person_approved
        if rank(earlier.trust) < rank(result.trust):
            result.trust, result.trust_reason = earlier.trust, earlier.trust_reason
    elif differing(earlier, result, Task.ASSIGNMENT) or reopened:
        # A reopening that stands may have been a marked session's, which ends an instruction.
        return
    result.assignment_trusted |= earlier.instance.instructs


def _last_sound(history: list[Version], name: str, unsound: set[int]) -> Version:
    """An edit of spoiled words is spoiled too. A status that somebody chose afterwards isn't."""
    sound, is_spoiled = history[0], False
    # Undoing can bring spoiled words back, and with them the sound version that they replaced.
    replaced: dict[object, Version] = {}
    for before, after in pairwise(history):
        value = getattr(after, name)
        if value == getattr(before, name):
            continue
        if after.change in (Change.RESTORED, Change.PUT_BACK):
            sound, is_spoiled = replaced.get(value, after), value in replaced
        elif after.version in unsound or (is_spoiled and name in item_types.TASK.worded):
            replaced[value], is_spoiled = sound, True
        else:
            sound, is_spoiled = after, False
    return sound
