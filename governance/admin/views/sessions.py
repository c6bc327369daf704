from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.visit import Visit, page
from memory.versions import all_versions


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    shown = visit.page(lookups.sessions(visit.actor).filter(agent=agent))
    return visit.render(
        "agent_sessions",
        nav="agents",
        agent=agent,
        tab="sessions",
        sessions=shown.rows,
        next_cursor=shown.next_cursor,
    )


@page(Can.READ)
def session(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.session(visit.actor, id)
    written = all_versions().filter(session_id=shown.id).values("id")
    notes = visit.page(lookups.notes(visit.actor).filter(id__in=written))
    return visit.render(
        "session",
        nav="agents",
        tab="session",
        session=shown,
        reports=shown.reports.order_by("at")[:50],
        notes=notes.rows,
        next_cursor=notes.next_cursor,
    )
