"""Making and changing tasks, by agents and by people."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import item_writes, late_marks
from governance.errors import Conflict, Forbidden, Invalid
from governance.lib import locks, validation
from governance.rules import vetting
from governance.rules.vetting import Verdict
from memory import item_types
from memory.models import Agent, Change, Origin, Priority, Task, TaskStatus
from memory.models.task import CLOSED
from memory.scope import Scope
from memory.text.chunking import headline
from memory.trust import Trust

DESCRIPTION_LENGTH = 10_000

_CLEANERS: dict[str, Any] = {
    "title": lambda value: " ".join(
        validation.words(value, "title", validation.NAME_LENGTH, required=True).split()
    ),
    "description": lambda value: validation.words(value, "description", DESCRIPTION_LENGTH),
    "done_when": lambda value: validation.words(value, "done_when", validation.NOTE_LENGTH),
    "progress": lambda value: validation.words(value, "progress", validation.NOTE_LENGTH),
    "status": lambda value: validation.choice(value, "status", TaskStatus),
    "priority": lambda value: validation.choice(value, "priority", Priority),
    "from_outside": bool,
}


def cleaned(fields: Mapping[str, Any]) -> dict[str, Any]:
    for name in fields.keys() - _CLEANERS.keys():
        raise Invalid(f"“{name}” can't be set on a task.", field=name)
    return {name: _CLEANERS[name](value) for name, value in fields.items()}


def from_text(text: str) -> dict[str, str]:
    """The first line is the title, if it is short enough for one."""
    most = validation.NAME_LENGTH + len("\n") + DESCRIPTION_LENGTH
    first, _, rest = validation.words(text, "text", most, required=True).partition("\n")
    if len(first) <= validation.NAME_LENGTH:
        return cleaned({"title": first, "description": rest})
    return cleaned({"title": headline(first), "description": text})


@transaction.atomic
def add(*, actor: Actor, scope: Scope, fields: Mapping[str, Any], checked: bool = False) -> Task:
    """The scope's agent is the assignee."""
    actor.require(Can.SAVE_OWN_MEMORY if actor.agent else Can.ADD_TASKS)
    if not scope.agent_id:
        raise Invalid("Name the agent that the task is for.", field="assignee")
    task = Task(
        **scope.as_owner,
        origin=Origin.SESSION if actor.agent else Origin.PERSON,
        person_approved=actor.answers_as_person,
        **actor.as_author,
        **cleaned({"title": "", **fields}),
    )
    item_writes.begin(actor, scope.agent_id)
    verdict = vetting.vet(actor, *_said(vars(task)))
    if task.from_outside:
        verdict = verdict.no_higher_than(Trust.OUTSIDE, late_marks.BEGAN_OUTSIDE)
    vars(task).update(verdict.as_fields(actor, checked=checked))
    item_writes.save(actor, task, Change.CREATED, checked=checked)
    item_writes.link_to_parents(actor, task, verdict.repeated_ids)
    return task


@transaction.atomic
def save_as_note(*, actor: Actor, scope: Scope, fields: Mapping[str, Any]) -> tuple[Task, bool]:
    """A note of the kind `task`: the task, and whether it is new. An open one isn't made twice."""
    actor.require(Can.SAVE_OWN_MEMORY if actor.agent else Can.ADD_TASKS)
    for name in sorted(fields.keys() - {"text", "kind"}):
        if fields[name]:
            raise Invalid(f"A task has no “{name}”. Use `tasks` to say more.", field=name)
    words = from_text(fields["text"])
    item_writes.begin(actor, scope.agent_id)
    same = Task.objects.filter(**scope.as_owner, **words, withdrawn=False)
    if existing := same.exclude(status__in=CLOSED).first():
        return existing, False
    return add(actor=actor, scope=scope, fields=words), True


@transaction.atomic
def edit(
    *,
    actor: Actor,
    task: Task,
    fields: Mapping[str, Any],
    seen_version: int | None = None,
    reason: str = "",
    checked: bool = False,
) -> Task:
    """Change the fields given, `assignee` among them. Only the check raises trust."""
    actor.require(Can.SAVE_OWN_MEMORY if actor.agent else Can.ADD_TASKS)
    if not actor.agent and not verbs.may_edit_task(actor, task):
        raise Forbidden("A task is changed by its author, its agent's manager, or any manager.")
    wanted = cleaned({name: fields[name] for name in fields if name != "assignee"})
    assignee = _assignee(actor, task, fields.get("assignee"))
    if wanted.get("from_outside"):
        locks.whole_company(actor.company.id)
    item_writes.take(actor, task, seen_version, assignee.id)
    if task.withdrawn:
        raise Conflict("This task was withdrawn. Put its batch back instead.")
    if wanted.pop("from_outside", task.from_outside) != task.from_outside:
        if task.from_outside:
            raise Invalid("A task that began outside stays so.", field="from_outside")
        late_marks.task_began_outside(actor, task)
    changes = {name: value for name, value in wanted.items() if getattr(task, name) != value}
    if assignee.id != task.agent_id:
        changes["agent"] = assignee
    if not changes and not (checked and task.trust != Trust.TRUSTED):
        return task
    _require_no_proposal_needed(actor, task, changes)
    verdict = _vet(actor, task, changes)
    how = Change.EDITED if changes else Change.CHECKED
    if actor.answers_as_person and (checked or changes.keys() & {*Task.ASSIGNMENT, "agent"}):
        task.person_approved = True
    # Reopening brings back an order that had ended, which a stranger's words mustn't bring about.
    revived_by_marked = _reopens(task, changes) and vetting.ceiling(actor).marked
    task.assignment_trusted = task.instructs and not revived_by_marked
    for name, value in (changes | verdict.as_fields(actor, checked=checked)).items():
        setattr(task, name, value)
    item_writes.save(actor, task, how, reason=reason, checked=checked)
    item_writes.link_to_parents(actor, task, verdict.repeated_ids)
    return task


def require_own(actor: Actor, assignee: str | None) -> None:
    if actor.agent and assignee and assignee != actor.agent.slug:
        raise Conflict(
            "A task goes to another agent only by a proposal. Propose it with `assignee`.",
            field="assignee",
            code="needs_proposal",
        )


def _assignee(actor: Actor, task: Task, slug: str | None) -> Agent:
    require_own(actor, slug)
    return lookups.agent(actor, slug, field="assignee") if slug else task.agent


def _said(fields: Mapping[str, Any]) -> list[str]:
    """All the words together, and then each field alone, as a short one can stand whole."""
    words = [fields[name] for name in item_types.TASK.worded if fields.get(name)]
    return ["\n".join(words), *words]


def _reopens(task: Task, changes: Mapping[str, Any]) -> bool:
    return not task.is_open and changes.get("status", task.status) not in CLOSED


def _vet(actor: Actor, task: Task, changes: Mapping[str, Any]) -> Verdict:
    said = changes.keys() & item_types.TASK.worded
    verdict = vetting.vet(actor, *_said(changes))
    # Moving a task along adds no words, so it costs trust only where it could be an attack.
    if not said and not (verdict.marked and (actor.session or _reopens(task, changes))):
        verdict = Verdict(Trust.TRUSTED)
    if "agent" in changes and task.trust != Trust.TRUSTED:
        verdict = verdict.no_higher_than(Trust.UNCHECKED, "It holds another agent's words.")
    return verdict.no_higher_than(task.trust, task.trust_reason)


def _require_no_proposal_needed(actor: Actor, task: Task, changes: Mapping[str, Any]) -> None:
    if not actor.agent:
        return
    cancels = changes.get("status") == TaskStatus.CANCELLED
    if (
        actor.session
        and actor.session.subject != task.subject
        and changes.keys() & item_types.TASK.worded
    ):
        why = "This session serves one subject, and the task is read by all. Change only its status"
    elif task.person_approved and changes.keys() & Task.ASSIGNMENT:
        why = "A person wrote or approved this task. Write in `progress`"
    elif task.person_approved and cancels and not task.marked and vetting.ceiling(actor).marked:
        why = "A marked session, or a call with no session, can't cancel a person's task. Block it"
    else:
        return
    raise Conflict(f"{why}, or propose another task.", code="needs_proposal")
