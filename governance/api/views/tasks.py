from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import reading, tasks
from governance.api.base import Call, Paging, Route, list_of, route, shown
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


class Tasks(Route):
    @route("list_tasks", query=TaskFilters, gives={200: list_of(TaskSerializer)})
    def get(self, call: Call) -> Response:
        """An agent's own tasks, newest first. A person's key lists every agent's."""
        call.actor.require(Can.READ)
        rows = call.matching(
            lookups.tasks(call.actor, call.scope()).filter(withdrawn=False),
            status="status__in",
            priority="priority__in",
            agent="agent__slug",
            project="project__slug",
            subject="subject",
        )
        page = call.page(rows)
        reading.hand_over(call.actor, page.rows)
        return call.listing(TaskSerializer, page.rows, page.next_cursor)

    @route("add_task", body=NewTask, gives={201: TaskSerializer})
    def post(self, call: Call) -> Response:
        """Add a task. A person's key needs the `decide` scope, and names the `assignee`."""
        call.actor.require(Can.SAVE_OWN_MEMORY if call.actor.agent else Can.ADD_TASKS)
        if assignee := call.data.get("assignee"):
            tasks.require_own(call.actor, assignee)
            call.data["agent"] = assignee
        task = tasks.add(actor=call.actor, scope=call.scope(), fields=call.pick(*_FIELDS))
        return Response(shown(TaskSerializer, task), status=201)


class OneTask(Route):
    @route("get_task", query=OfSubject, gives={200: TaskSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """One task."""
        call.actor.require(Can.READ)
        return _whole(call, _task(call, id))

    @route("edit_task", query=OfSubject, body=TaskEdit, gives={200: TaskSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        """Change the fields given. Its trust falls if a marked session does."""
        task = tasks.edit(
            actor=call.actor,
            task=_task(call, id),
            fields=call.pick(*_FIELDS, "assignee"),
            seen_version=call.data.get("version"),
            **call.pick("reason"),
        )
        return _whole(call, task)


class History(Route):
    @route("list_task_versions", query=HistoryPaging, gives={200: list_of(TaskVersionSerializer)})
    def get(self, call: Call, id: UUID) -> Response:
        """For people: every version, newest first. Earlier ones may be another agent's words."""
        call.actor.require(Can.READ)
        task = _task(call, id)
        if call.actor.agent:
            raise Forbidden("Only people read the history of a task.")
        return call.listing(TaskVersionSerializer, *call.versions(task, "agent"))


def _task(call: Call, task_id: UUID) -> Task:
    return lookups.task(call.actor, task_id, subject=call.data.get("subject"))


def _whole(call: Call, task: Task) -> Response:
    reading.hand_over(call.actor, [task])
    return Response(shown(TaskSerializer, task))
