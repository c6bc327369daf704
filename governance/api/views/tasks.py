from uuid import UUID

from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import tasks
from governance.api.base import Call, Hands, Needs, Paging, Reply, Route, route
from governance.api.fields import OPTIONAL, Input, Many, Text
from governance.api.serializers.working import TaskSerializer, TaskVersionSerializer
from governance.api.views.notes import HistoryPaging, OfSubject, Why
from governance.errors import Forbidden
from memory.models import Priority, Task, TaskStatus


class TaskFields(Input):
    title = Text("One line, up to 200 characters.", required=True)
    description = Text()
    done_when = Text("How to tell that it is finished.")
    progress = Text("How it is going. An agent may write this on a person's task too.")
    status = s.ChoiceField(TaskStatus.values, help_text="`todo` at first.", **OPTIONAL)
    priority = s.ChoiceField(Priority.values, help_text="`medium` at first.", **OPTIONAL)
    from_outside = s.BooleanField(help_text="It began outside the company.", **OPTIONAL)


_FIELDS = tuple(TaskFields._declared_fields)


class NewTask(TaskFields):
    assignee = Text("The agent's slug. An agent gives a task to another only by a proposal.")
    agent = Text("The same as `assignee`.")
    project = Text()
    subject = Text()


class TaskEdit(TaskFields, Why):
    clearable = ("description", "done_when", "progress")
    title = Text()
    assignee = Text("For people: give it to another agent.")


class TaskFilters(Paging):
    status = Many(s.ChoiceField(TaskStatus.values))
    priority = Many(s.ChoiceField(Priority.values))
    agent = Text()
    project = Text()
    subject = Text()


_TO_ADD = Needs.by_caller(agent=Can.SAVE_OWN_MEMORY, other=Can.ADD_TASKS)


class Tasks(Route):
    @route("list_tasks", Can.READ, Hands.ITEMS, query=TaskFilters)
    def get(self, call: Call) -> Reply[list[TaskSerializer]]:
        """An agent's own tasks, newest first. A person's key lists every agent's."""
        rows = lookups.tasks(call.actor, call.scope()).filter(withdrawn=False)
        return call.paged(call.matching(rows, "status", "priority", "agent", "project", "subject"))

    @route("add_task", _TO_ADD, Hands.NOTHING, body=NewTask, status=201)
    def post(self, call: Call) -> Reply[TaskSerializer]:
        """Add a task. A person's key needs the `decide` scope, and names the `assignee`."""
        if assignee := call.data.get("assignee"):
            tasks.require_own(call.actor, assignee)
            call.data["agent"] = assignee
        task = tasks.add(actor=call.actor, scope=call.scope(), fields=call.pick(*_FIELDS))
        return Reply(task)


class OneTask(Route):
    @route("get_task", Can.READ, Hands.ITEMS, query=OfSubject)
    def get(self, call: Call, id: UUID) -> Reply[TaskSerializer]:
        """One task."""
        return Reply(_task(call, id))

    @route("edit_task", Needs.TO_FIND, Hands.ITEMS, query=OfSubject, body=TaskEdit)
    def patch(self, call: Call, id: UUID) -> Reply[TaskSerializer]:
        """Change the fields given. Its trust falls if a marked session does."""
        task = tasks.edit(
            actor=call.actor,
            task=_task(call, id),
            fields=call.pick(*_FIELDS, "assignee"),
            **call.seen(),
        )
        return Reply(task)


class History(Route):
    @route("list_task_versions", Can.READ, Hands.NOTHING, query=HistoryPaging)
    def get(self, call: Call, id: UUID) -> Reply[list[TaskVersionSerializer]]:
        """For people: every version, newest first. Earlier ones may be another agent's words."""
        task = _task(call, id)
        if call.actor.agent:
            raise Forbidden("Only people read the history of a task.")
        return call.listing(*call.versions(task, "agent"))


def _task(call: Call, task_id: UUID) -> Task:
    return lookups.task(call.actor, task_id, subject=call.data.get("subject"))
