from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import charts
from governance.admin.core.visit import Visit, page
from governance.admin.review import proposal_details


@page(Can.MANAGE_AGENTS, methods=("GET", "HEAD"))
def overview(visit: Visit) -> HttpResponse:
    waiting = proposal_details.queue(visit.actor)
    return visit.render(
        "company/overview.html",
        oldest=waiting.order_by("created_at").first(),
        waiting=charts.waiting_by_age(waiting),
        census=charts.notes_by_kind_and_trust(lookups.notes(visit.actor)),
        budgets=charts.model_use(visit.actor.company, lookups.agents(visit.actor).order_by("name")),
    )
