"""Lists of notes: an agent's Memory tab, and Company memory."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import charts
from governance.admin.core.visit import PAGE_SIZE, Visit, page, refusals_on
from governance.admin.items import run_search
from governance.admin.items.forms.notes import NoteFilters
from governance.admin.review import proposal_details
from governance.models import ProposalType
from memory.models import Agent, Note, Status

_LOOKUPS = {
    "kind": "kind",
    "trust": "trust",
    "origin": "origin",
    "project": "project__slug",
    "subject": "subject",
    "since": "created_at__gte",
    "until": "created_at__lte",
}


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    notes = lookups.notes(visit.actor).filter(agent=agent)
    return visit.render(
        "items/agent_memory.html",
        agent=agent,
        tab="memory",
        census=charts.notes_by_kind_and_trust(notes),
        site=settings.MINUTEBOOK_URL,
        **_listing(visit, notes, agent=agent),
    )


@page(Can.READ)
def of_company(visit: Visit) -> HttpResponse:
    notes = lookups.notes(visit.actor).filter(agent=None)
    proposed = proposal_details.queue(visit.actor).exclude(type=ProposalType.LESSON)
    # A fact from an agent's own source is for that agent alone.
    proposed = proposed.exclude(source__isnull=False, agent__isnull=False)
    waiting = list(proposed[:10])
    return visit.render(
        "items/company_memory.html",
        census=charts.notes_by_kind_and_trust(notes),
        limit=settings.MINUTEBOOK_COMPANY_NOTES,
        waiting=waiting,
        from_sources=any(proposal.source_id for proposal in waiting),
        waiting_count=proposed.count(),
        **_listing(visit, notes, agent=None),
    )


def _listing(visit: Visit, notes: QuerySet[Note], *, agent: Agent | None) -> dict[str, Any]:
    form = NoteFilters(visit.request.GET, actor=visit.actor)
    wanted = form.wanted
    status = wanted.pop("status", Status.ACTIVE)
    listing = {
        "filters": form,
        "filtered": bool(wanted) or status != Status.ACTIVE,
        "more_filters": bool(wanted.keys() - {"q", "kind", "trust"}) or status != Status.ACTIVE,
    }
    if "q" in wanted and status == Status.ACTIVE:
        with refusals_on(form):
            asked = wanted | {"agent": agent.slug if agent else None}
            found = run_search.search(
                visit.actor, asked, types=["note"], limit=PAGE_SIZE, company_only=not agent
            )
            return listing | {
                "notes": [result.item for result in found.results],
                "notice": found.notice,
            }
        return listing
    notes = notes.filter(status=status, **{_LOOKUPS[n]: wanted[n] for n in _LOOKUPS if n in wanted})
    if "tag" in wanted:
        notes = notes.filter(tags__contains=[wanted["tag"]])
    # Only what is in memory is indexed, so the rest is matched letter by letter.
    for word in wanted.get("q", "").split()[:20]:
        notes = notes.filter(text__icontains=word)
    return listing | {"notes": visit.newest(notes)}
