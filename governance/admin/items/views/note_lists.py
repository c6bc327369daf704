"""Lists of notes: an agent's Memory tab, and Company memory."""

from django.conf import settings
from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import charts
from governance.admin.core.visit import Visit, page
from governance.admin.items.lists import AgentNotes, CompanyNotes
from governance.admin.review import proposal_details
from governance.models import ProposalType


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    notes = lookups.notes(visit.actor).filter(agent=agent)
    return AgentNotes(visit, agent).show(
        "items/agent_memory.html",
        tab="memory",
        census=charts.notes_by_kind_and_trust(notes),
        site=settings.MINUTEBOOK_URL,
    )


@page(Can.READ)
def of_company(visit: Visit) -> HttpResponse:
    notes = lookups.notes(visit.actor).filter(agent=None)
    proposed = proposal_details.queue(visit.actor).exclude(type=ProposalType.LESSON)
    # A fact from an agent's own source is for that agent alone.
    proposed = proposed.exclude(source__isnull=False, agent__isnull=False)
    waiting = list(proposed[:10])
    return CompanyNotes(visit).show(
        "items/company_memory.html",
        census=charts.notes_by_kind_and_trust(notes),
        limit=settings.MINUTEBOOK_COMPANY_NOTES,
        waiting=waiting,
        from_sources=any(proposal.source_id for proposal in waiting),
        waiting_count=proposed.count(),
    )
