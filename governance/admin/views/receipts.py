from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin import readers
from governance.admin.views.notes import about
from governance.admin.visit import Visit, page


@page(Can.OVERSEE)
def of_note(visit: Visit, id: UUID) -> HttpResponse:
    note, skip = lookups.note(visit.actor, id), _skip(visit)
    found = readers.of(visit.actor, [note.id], skip=skip)
    further = skip + readers.LISTED if found.sessions > skip + readers.LISTED else None
    return visit.render(
        "note_readers", tab="readers", readers=found, further=further, **about(visit, note)
    )


@page(Can.OVERSEE)
def of_session(visit: Visit, id: UUID) -> HttpResponse:
    session, skip = lookups.session(visit.actor, id), _skip(visit)
    given = readers.given_to(visit.actor, session, skip=skip)
    return visit.render(
        "session_given",
        nav="agents",
        tab="given",
        session=session,
        given=given[: readers.LISTED],
        further=skip + readers.LISTED if len(given) > readers.LISTED else None,
    )


def _skip(visit: Visit) -> int:
    asked = visit.request.GET.get("skip", "")
    return int(asked) if asked.isascii() and asked.isdigit() and len(asked) < 10 else 0
