from django.http import HttpResponse

from governance.access.roles import Can
from governance.admin.company.lists import Agents
from governance.admin.core.visit import Visit, page


@page(Can.READ)
def agents(visit: Visit) -> HttpResponse:
    return Agents(visit).show("company/agents.html")
