"""Reading tasks: an agent's Tasks tab, one task and its history."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.admin.core import histories
from governance.admin.core.visit import Visit, page
from governance.admin.items.lists import Tasks
from memory.models import Task, TaskStatus

_LISTED = 20


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    return Tasks(visit, lookups.agent(visit.actor, slug)).show(
        "items/agent_tasks.html", tab="tasks"
    )


@page(Can.READ)
def task(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.task(visit.actor, id)
    sessions = lookups.sessions(visit.actor).filter(task=shown).order_by("-created_at")
    feedback = visit.newest(lookups.feedback(visit.actor).filter(task=shown))
    return visit.render(
        "items/task.html",
        tab="task",
        statuses=[choice for choice in TaskStatus.choices if choice[0] != shown.status],
        sessions=list(sessions[:_LISTED]),
        session_count=sessions.count(),
        feedback=feedback,
        reads_all_feedback=verbs.may_read_feedback(visit.actor, shown.agent),
        **about(visit, shown),
    )


@page(Can.READ)
def history(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.task(visit.actor, id)
    listed = histories.page(visit, shown, shown.history.select_related("agent"), wording)
    return visit.render("items/task_history.html", tab="history", **listed, **about(visit, shown))


def about(visit: Visit, task: Task) -> dict[str, Any]:
    """What the heading and tabs of a task's pages need."""
    return {"nav": "agents", "task": task, "may_edit": verbs.may_edit_task(visit.actor, task)}


def wording(version: Any) -> dict[str, str]:
    return {
        "Title": version.title,
        "Description": version.description,
        "Done when": version.done_when,
        "Progress": version.progress,
        "Status": version.get_status_display(),
        "Priority": version.get_priority_display(),
        "Assignee": version.agent.name,
        "Began outside the company": "Yes" if version.from_outside else "",
    }
