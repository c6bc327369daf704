from django.db.models import Count
from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core.visit import Visit, page
from governance.admin.review import proposal_details
from governance.models import ProposalType
from memory.models import Note


@page(Can.READ)
def agents(visit: Visit) -> HttpResponse:
    served = Note.objects.served().filter(company=visit.actor.company)
    drafts = proposal_details.queue(visit.actor).filter(type=ProposalType.LESSON).order_by()
    notes = dict(served.values_list("agent_id").annotate(Count("kind")))
    waiting = dict(drafts.values_list("agent_id").annotate(Count("id")))
    rows = [
        (agent, notes.get(agent.id, 0), waiting.get(agent.id, 0))
        for agent in lookups.agents(visit.actor).order_by("name")
    ]
    return visit.render("company/agents.html", rows=rows)
