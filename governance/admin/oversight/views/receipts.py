from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import items, readers
from governance.admin.core.visit import Visit, page
from governance.admin.items.views import notes, sessions
from governance.admin.sources.views import sources

# These show their readers as a tab of their own page.
_AS_A_TAB: dict[str, tuple[str, Callable[[Visit, Any], dict[str, Any]]]] = {
    "note": ("oversight/note_readers.html", notes.about),
    "source": ("oversight/source_readers.html", sources.about),
}


@page(Can.OVERSEE)
def of_item(visit: Visit, type_name: str, id: UUID) -> HttpResponse:
    item, skip = items.find(visit.actor, type_name, id), visit.number("skip")
    template, about = _AS_A_TAB.get(type_name, ("oversight/readers.html", _about))
    found = readers.of(visit.actor, [id], skip=skip)
    further = skip + readers.LISTED if found.sessions > skip + readers.LISTED else None
    context = about(visit, item)
    return visit.render(template, tab="readers", readers=found, further=further, **context)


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


def _about(visit: Visit, item: Any) -> dict[str, Any]:
    if item.type_name in ("action", "episode"):
        return {"nav": "decision_log", "thing": item}
    return {"nav": "agents" if item.agent_id else "library", "thing": item}
