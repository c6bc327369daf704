from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import attention
from governance.admin.visit import Visit, button, page
from governance.models import PassKind


@page(Can.DECIDE_MANAGED_LESSONS)
def stuck_jobs(visit: Visit) -> HttpResponse:
    shown = visit.page(lookups.stuck_jobs(visit.actor))
    return visit.render(
        "attention",
        nav="attention",
        jobs=shown.rows,
        passes=PassKind.values,
        next_cursor=shown.next_cursor,
    )


@button(Can.DECIDE_MANAGED_LESSONS)
def run_again(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        attention.run_again(actor=visit.actor, job_id=id)
        visit.say("It is running again. If it fails, it will come back here.")
    return redirect("admin:attention")
