"""The page that follows a large withdrawal, erasure or late mark to its end."""

from typing import NamedTuple
from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse

from governance.access import lookups
from governance.access.roles import Can
from governance.admin.core import items
from governance.admin.core.visit import Visit, page
from governance.models import Takedown, TakedownKind


class Wording(NamedTuple):
    title: str
    holds: str
    under_way: str
    finished: str
    onward: str = ""


_WORDINGS: dict[str, Wording] = {
    TakedownKind.WITHDRAWAL: Wording(
        "A large withdrawal",
        "Since then, no agent has been given any of it.",
        "Each item's history is being brought up to date.",
        "Finished. Each item's history shows the withdrawal.",
        "See what was withdrawn",
    ),
    TakedownKind.ERASURE: Wording(
        "A large erasure",
        "Since then, no agent has been given any of it.",
        "Its notes and transcripts are being deleted. Until they are, people can still open them.",
        "Finished. All of it has been deleted.",
    ),
    TakedownKind.LATE_MARK: Wording(
        "A large late mark",
        "Since then, agents have been given these notes only as information.",
        "Each note's history is being brought up to date.",
        "Finished. Each note's history shows the mark.",
        "See where the mark began",
    ),
}


@page(Can.READ)
def takedown(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.one(lookups.takedowns(visit.actor).select_related("job"), "takedown", id=id)
    return visit.render(
        "oversight/takedown.html",
        nav="subjects" if shown.kind == TakedownKind.ERASURE else "batches",
        takedown=shown,
        wording=_WORDINGS[shown.kind],
        onward=_onward(visit, shown),
    )


def _onward(visit: Visit, shown: Takedown) -> str | None:
    if shown.about_id is None:
        return None
    if shown.kind == TakedownKind.WITHDRAWAL:
        return (
            reverse("admin:batch", args=[shown.about_id]) if visit.actor.can(Can.OVERSEE) else None
        )
    about = items.by_id(visit.actor, [shown.about_id]).get(shown.about_id)
    return items.address(about) if about else None
