"""The page that follows a large withdrawal, erasure or late mark to its end."""

from typing import NamedTuple
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups, oversight_lookups
from governance.access.roles import Can
from governance.admin.core import items
from governance.admin.core.visit import Visit, page
from governance.models import Batch, TakedownKind


class Wording(NamedTuple):
    title: str
    holds: str
    under_way: str
    finished: str


_WORDINGS: dict[str, Wording] = {
    TakedownKind.WITHDRAWAL: Wording(
        "A large withdrawal",
        "Agents stopped getting all of it at that moment.",
        "Each item's history is being brought up to date.",
        "Finished. Each item's history shows the withdrawal.",
    ),
    TakedownKind.ERASURE: Wording(
        "A large erasure",
        "Nobody has been able to read any of it since.",
        "Its transcripts are being deleted from the database. The rest has gone already.",
        "Finished. All of it has been deleted.",
    ),
    TakedownKind.LATE_MARK: Wording(
        "A large late mark",
        "The notes that it reached lost their trust at that moment.",
        "Each note is being added to the audit log.",
        "Finished. The audit log has each note.",
    ),
}


@page(Can.READ)
def takedown(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.one(
        oversight_lookups.takedowns(visit.actor).select_related("job"), "takedown", id=id
    )
    batch = Batch.objects.filter(company=shown.company_id, id__in=[shown.about_id]).first()
    about = batch.root_id if batch else shown.about_id
    return visit.render(
        "oversight/takedown.html",
        nav="subjects" if shown.kind == TakedownKind.ERASURE else "batches",
        takedown=shown,
        wording=_WORDINGS[shown.kind],
        batch=batch,
        thing=items.by_id(visit.actor, [about]).get(about) if about else None,
    )
