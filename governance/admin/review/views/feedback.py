"""An agent's Feedback tab."""

from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.items.notes import SaveResult
from governance.actions.review import feedback, lessons
from governance.admin.core import standings
from governance.admin.core.visit import Visit, button, page
from governance.admin.items.forms.tasks import TaskFeedbackForm
from governance.admin.review import proposal_details
from governance.admin.review.feedback_forms import OwnLessonForm
from governance.admin.review.lists import AgentFeedback
from governance.models import Drafting, ProposalType
from memory.models import Agent, Task

_TASKS_OFFERED = 50


@page(Can.READ_MANAGED_FEEDBACK)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    initial = {name: visit.request.GET.get(name) for name in ("session", "task")}
    form = visit.form(TaskFeedbackForm, tasks=_tasks_offered(visit, agent), initial=initial)
    if form.is_valid():
        given = feedback.give(
            actor=visit.actor,
            agent=agent,
            session_id=form.cleaned_data["session"],
            task_id=form.cleaned_data.get("task"),
            **form.pick("event", "text", "task_ref", "task_from_outside"),
        )
        return visit.done(f"Feedback saved. {given.drafting.label}.", "admin:agent_feedback", slug)
    drafts = proposal_details.queue(visit.actor).filter(agent=agent, type=ProposalType.LESSON)
    listed = AgentFeedback(visit, agent)
    shown = listed.listing()
    return listed.show(
        "review/agent_feedback.html",
        tab="feedback",
        form=form,
        waiting=list(drafts[:30]),
        list=shown,
        drafting=any(given.drafting == Drafting.QUEUED for given in shown.result_list),
        may_decide=verbs.may_decide_lessons(visit.actor, agent),
    )


@page(Can.DECIDE_ANY_LESSON)
def save_as_lesson(visit: Visit, id: UUID) -> HttpResponse:
    given = lookups.one(lookups.feedback(visit.actor), "feedback", id=id)
    form = visit.form(OwnLessonForm, project=given.project)
    if form.is_valid():
        note, outcome = lessons.save_as_lesson(
            actor=visit.actor, feedback_id=id, **form.cleaned_data
        )
        if outcome == SaveResult.DUPLICATE:
            said = "The agent already has this lesson, so no second note was made."
            standings.say_saved(visit, note, said)
        elif note.marked:
            said = "Saved as information, because it repeats the feedback and wasn't checked."
            visit.say(said, level=messages.WARNING)
        else:
            where = f", in the project {note.project}" if note.project else ""
            visit.say(f"Saved. {given.agent} gets it as an instruction{where}.")
        return redirect("admin:note", note.id)
    return visit.render("review/save_as_lesson.html", nav="agents", given=given, form=form)


@button(Can.DECIDE_MANAGED_LESSONS)
def redraft(visit: Visit, id: UUID) -> HttpResponse:
    given = lookups.one(lookups.feedback(visit.actor), "feedback", id=id)
    with visit.saying_conflicts():
        drafting = feedback.redraft(actor=visit.actor, feedback_id=id).drafting
        level = messages.SUCCESS if drafting == Drafting.QUEUED else messages.WARNING
        visit.say(f"{drafting.label}.", level=level)
    return redirect("admin:agent_feedback", given.agent.slug)


def _tasks_offered(visit: Visit, agent: Agent) -> list[Task]:
    """The latest to change, and the one that the person came from, however old it is."""
    rows = lookups.tasks(visit.actor).filter(agent=agent, withdrawn=False)
    offered = list(rows.order_by("-updated_at")[:_TASKS_OFFERED])
    with suppress(ValueError):
        named = UUID(visit.request.POST.get("task") or visit.request.GET.get("task", ""))
        if all(task.id != named for task in offered):
            offered += lookups.tasks(visit.actor).filter(id=named)
    return offered
