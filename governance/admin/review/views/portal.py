"""The Portal, where clients give feedback, and the choice of the agents that it lists."""

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.company import agents
from governance.actions.review import feedback
from governance.admin.core.visit import Visit, page
from governance.admin.review.feedback_forms import FeedbackForm, PortalAgentsForm


@page(Can.GIVE_FEEDBACK)
def portal(visit: Visit) -> HttpResponse:
    listed = list(lookups.portal_agents(visit.actor).order_by("name"))
    form = visit.form(FeedbackForm, agents=listed)
    if form.is_valid():
        feedback.give(
            actor=visit.actor,
            agent=lookups.agent(visit.actor, form.cleaned_data["agent"]),
            **form.pick("event", "text", "task_ref"),
        )
        return visit.done("Thank you. Your feedback was received.", "portal")
    shown = visit.newest(lookups.feedback(visit.actor).filter(author_id=visit.actor.id))
    return visit.render("review/portal.html", form=form, agents=listed, feedback=shown)


@page(Can.MANAGE_COMPANY)
def settings(visit: Visit) -> HttpResponse:
    every = list(lookups.agents(visit.actor).order_by("name"))
    form = visit.form(PortalAgentsForm, agents=every)
    if form.is_valid():
        slugs = form.cleaned_data["agents"]
        agents.list_in_portal(actor=visit.actor, slugs=slugs)
        names = ", ".join(agent.name for agent in every if agent.slug in slugs)
        return visit.done(f"Saved. The Portal lists {names or 'no agent'}.", "admin:portal_agents")
    return visit.render("review/portal_agents.html", tab="portal", form=form, agents=every)
