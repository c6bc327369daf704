"""A task's part in a withdrawal."""

from uuid import UUID

from django.db.models import Min

from governance.access.actor import Actor
from governance.actions import recording
from governance.lineage import Family
from governance.models import BatchItem, Proposal, Step
from memory.models import Change, Session, Task
from memory.trust import lowest
from memory.versions import Version, all_versions

_CONTENT = (*Task.WORDED, "status", "priority")


def changed(family: Family) -> list[tuple[Task, Version]]:
    """Older tasks that these sessions changed or handed over, each with its version from before."""
    written = all_versions(Task).filter(session_id__in=family["session"]).order_by()
    first: dict[UUID, int] = dict(written.values_list("id").annotate(Min("version")))
    handovers = Proposal.objects.filter(id__in=family["proposal"], task__isnull=False)
    for task_id, version in handovers.values_list("handed_over", "target_version"):
        if task_id and version:
            first[task_id] = min(version, first.get(task_id, version))
    older = Task.objects.filter(id__in=first.keys() - family["task"], withdrawn=False)
    return [
        (task, _last_sound_version(task, before=first[task.id]))
        for task in older.select_related("agent").order_by("created_at")
    ]


def withdraw(actor: Actor, task: Task) -> None:
    if not task.withdrawn:
        task.withdrawn = True
        recording.save(actor, task, Change.WITHDRAWN)


def return_to(actor: Actor, task: Task, version: Version, how: Change, reason: str = "") -> None:
    """Like restoring a note, it never raises trust."""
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


def _last_sound_version(task: Task, *, before: int) -> Version:
    """Going back must not bring back the words of a session that was withdrawn earlier."""
    withdrawn = Session.objects.filter(company_id=task.company_id, withdrawn=True).values("id")
    earlier = list(task.history.filter(version__lt=before).order_by("version"))
    theirs = set(task.history.filter(session_id__in=withdrawn).values_list("version", flat=True))
    sound, is_sound = earlier[0], True
    for version in earlier:
        is_sound = version.change == Change.RESTORED or (is_sound and version.version not in theirs)
        sound = version if is_sound else sound
    return sound
