from typing import Any
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import readers
from governance.admin.core.visit import Visit, page
from governance.admin.items.views import notes, sessions
from governance.admin.outcomes.views import actions, episodes
from governance.admin.sources.views import sources


@page(Can.OVERSEE)
def of_note(visit: Visit, id: UUID) -> HttpResponse:
    note = lookups.note(visit.actor, id)
    return _readers(visit, id, "oversight/note_readers.html", **notes.about(visit, note))


@page(Can.OVERSEE)
def of_document(visit: Visit, id: UUID) -> HttpResponse:
    document = lookups.document(visit.actor, id)
    nav = "agents" if document.agent_id else "library"
    return _readers(visit, id, "oversight/readers.html", nav=nav, thing=document)


@page(Can.OVERSEE)
def of_task(visit: Visit, id: UUID) -> HttpResponse:
    return _readers(
        visit, id, "oversight/readers.html", nav="agents", thing=lookups.task(visit.actor, id)
    )


@page(Can.OVERSEE)
def of_action(visit: Visit, id: UUID) -> HttpResponse:
    return _readers(
        visit, id, "oversight/readers.html", nav="decision_log", thing=actions.find(visit, id)
    )


@page(Can.OVERSEE)
def of_episode(visit: Visit, id: UUID) -> HttpResponse:
    return _readers(
        visit, id, "oversight/readers.html", nav="decision_log", thing=episodes.find(visit, id)
    )


@page(Can.OVERSEE)
def of_source(visit: Visit, id: UUID) -> HttpResponse:
    source = lookups.source(visit.actor, id)
    return _readers(visit, id, "oversight/source_readers.html", **sources.about(visit, source))


@page(Can.OVERSEE)
def of_session(visit: Visit, id: UUID) -> HttpResponse:
    session, skip = lookups.session(visit.actor, id), visit.number("skip")
    given = readers.given_to(visit.actor, session, skip=skip)
    return visit.render(
        "oversight/session_given.html",
        tab="given",
        given=given[: readers.LISTED],
        further=skip + readers.LISTED if len(given) > readers.LISTED else None,
        **sessions.about(visit, session),
    )


def _readers(visit: Visit, item_id: UUID, template: str, **context: Any) -> HttpResponse:
    skip = visit.number("skip")
    found = readers.of(visit.actor, [item_id], skip=skip)
    further = skip + readers.LISTED if found.sessions > skip + readers.LISTED else None
    return visit.render(template, tab="readers", readers=found, further=further, **context)
