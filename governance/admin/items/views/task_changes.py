"""The forms that add tasks, edit them and move them along."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.items import tasks
from governance.admin.core.visit import Visit, button, page
from governance.admin.items.forms.tasks import HandOverForm, StatusForm, TaskForm
from governance.admin.items.views.tasks import about, wording
from governance.errors import Forbidden, Invalid
from memory import item_types
from memory.models import Task


@page(Can.ADD_TASKS)
def add(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    form = visit.form(TaskForm, actor=visit.actor)
    form.drop("progress", "assignee", "reason", "version")
    if form.is_valid():
        scope = form.scope(slug)
        task = tasks.add(
            actor=visit.actor,
            scope=scope,
            fields=form.pick(*item_types.TASK.worded, "status", "priority", "from_outside"),
            checked=form.cleaned_data["checked"],
        )
        return _saved(visit, task, "Saved.")
    return visit.render(
        "items/task_form.html",
        title=f"Add a task for {agent}",
        form=form,
        submit="Add task",
        back=reverse("admin:agent_tasks", args=[slug]),
    )


@page(Can.ADD_TASKS)
def edit(visit: Visit, id: UUID) -> HttpResponse:
    task = _to_change(visit, id)
    form = visit.form(TaskForm, actor=visit.actor, initial=TaskForm.initial_for(task))
    form.drop("project", "subject", *(["from_outside"] if task.from_outside else []))
    if form.is_valid():
        tasks.edit(actor=visit.actor, task=task, fields=form.changes(), **form.seen())
        changed = task.version != form.cleaned_data["version"]
        return _saved(visit, task, "Saved." if changed else "Nothing was changed.")
    return visit.render(
        "items/task_form.html",
        title="Edit task",
        form=form,
        since=form.catch_up(task, wording),
        submit="Save changes",
        back=reverse("admin:task", args=[id]),
        **about(visit, task),
    )


@page(Can.ADD_TASKS)
def hand_over(visit: Visit, id: UUID) -> HttpResponse:
    task = _to_change(visit, id)
    form = visit.form(HandOverForm, actor=visit.actor, task=task)
    if form.is_valid():
        tasks.edit(actor=visit.actor, task=task, fields=form.pick("assignee"), **form.seen())
        return _saved(visit, task, f"Handed over to {task.agent}.")
    return visit.render(
        "items/task_form.html",
        title=f"Hand over a task of {task.agent}",
        form=form,
        submit="Hand over",
        back=reverse("admin:task", args=[id]),
        **about(visit, task),
    )


@button(Can.ADD_TASKS)
def move(visit: Visit, id: UUID) -> HttpResponse:
    task = lookups.task(visit.actor, id)
    form = StatusForm(visit.request.POST)
    if not form.is_valid():
        raise Invalid("Part of the form was missing. Go back, and try again.")
    with visit.saying_conflicts():
        tasks.edit(
            actor=visit.actor,
            task=task,
            fields=form.pick("status"),
            seen_version=form.cleaned_data["version"],
        )
        visit.say(f"The task was moved to “{task.get_status_display()}”.")
    return redirect(visit.came_from(reverse("admin:task", args=[id])))


def _to_change(visit: Visit, id: UUID) -> Task:
    task = lookups.task(visit.actor, id)
    if not verbs.may_edit_task(visit.actor, task):
        raise Forbidden("A task is changed by its author, its agent's manager, or any manager.")
    return task


def _saved(visit: Visit, task: Task, said: str) -> HttpResponse:
    if not task.instructs:
        still = f"{task.agent} gets it only as {task.standing.label}, until someone checks it."
        visit.say(f"{said} {still}", level=messages.WARNING)
    else:
        visit.say(said)
    return redirect("admin:task", task.id)
