"""The Portal, where clients give feedback."""

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.review import feedback
from governance.admin.core.visit import Visit, page
from governance.admin.review.feedback_forms import FeedbackForm


@page(Can.GIVE_FEEDBACK)
def portal(visit: Visit) -> HttpResponse:
    agents = list(lookups.agents(visit.actor).order_by("name"))
    form = visit.form(FeedbackForm, agents=agents)
    if form.is_valid():
        feedback.give(
            actor=visit.actor,
            agent=lookups.agent(visit.actor, form.cleaned_data["agent"]),
            **form.pick("event", "text", "task_ref"),
        )
        return visit.done("Thank you. Your feedback was received.", "portal")
    shown = visit.newest(lookups.feedback(visit.actor).filter(author_id=visit.actor.id))
    return visit.render("review/portal.html", form=form, agents=agents, feedback=shown)
