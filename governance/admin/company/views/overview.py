from typing import Any

from django.http import HttpResponse

from governance.access import lookups, review_lookups
from governance.access.roles import Can
from governance.admin.core import charts
from governance.admin.core.visit import Visit, page
from governance.admin.review import proposal_details


@page(Can.MANAGE_AGENTS, methods=("GET", "HEAD"))
def overview(visit: Visit) -> HttpResponse:
    waiting = proposal_details.queue(visit.actor)
    actions = review_lookups.actions_to_decide(visit.actor)
    firsts: list[Any] = [rows.order_by("created_at").first() for rows in (waiting, actions)]
    return visit.render(
        "company/overview.html",
        oldest=min(filter(None, firsts), key=lambda item: item.created_at, default=None),
        waiting=charts.waiting_by_age(waiting, actions),
        census=charts.notes_by_kind_and_trust(lookups.notes(visit.actor)),
        budgets=charts.model_use(visit.actor.company, lookups.agents(visit.actor).order_by("name")),
    )
