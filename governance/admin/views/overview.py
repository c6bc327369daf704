from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin import charts, review
from governance.admin.visit import Visit, page


@page(Can.MANAGE_AGENTS, methods=("GET", "HEAD"))
def overview(visit: Visit) -> HttpResponse:
    waiting = review.queue(visit.actor)
    return visit.render(
        "overview",
        nav="overview",
        oldest=waiting.order_by("created_at").first(),
        waiting=charts.waiting_by_age(waiting),
        census=charts.notes_by_kind_and_trust(lookups.notes(visit.actor)),
        budgets=charts.model_use(visit.actor.company, lookups.agents(visit.actor).order_by("name")),
    )
