"""The one way in to removing a note, which explains the choices that this person has."""

from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core.visit import Visit, page
from governance.admin.items import removal_choices
from governance.admin.items.views.notes import about


@page(Can.READ, methods=("GET", "HEAD"))
def remove(visit: Visit, id: UUID) -> HttpResponse:
    note = lookups.note(visit.actor, id)
    return visit.render(
        "items/note_remove.html",
        choices=removal_choices.of(visit.actor, note),
        **about(visit, note),
    )
