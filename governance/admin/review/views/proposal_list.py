from django.http import HttpResponse

from governance.access.roles import Can
from governance.admin.core.visit import Visit, page
from governance.admin.review.lists import Proposals


@page(Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS, methods=("GET", "HEAD"))
def proposals(visit: Visit) -> HttpResponse:
    return Proposals(visit).show("review/proposals.html")
