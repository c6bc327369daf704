"""A company's chat channels and webhooks, and the log of all that was sent."""

from uuid import UUID

from django.http import HttpResponse

from governance.access import company_lookups
from governance.access.roles import Can
from governance.actions.company import destinations
from governance.admin.company.forms import DestinationForm
from governance.admin.core.visit import Visit, button, page
from governance.models import Delivery


@page(Can.MANAGE_COMPANY)
def all_destinations(visit: Visit) -> HttpResponse:
    form = visit.form(DestinationForm)
    if form.is_valid():
        added, secret = destinations.add(actor=visit.actor, **form.cleaned_data)
        if not secret:
            return visit.done(f"{added.label} was added. Send it a test.", "admin:destinations")
        return visit.render_secret("company/webhook_secret.html", nav="company", secret=secret)
    rows = company_lookups.destinations(visit.actor).order_by("created_at")
    return visit.render(
        "company/destinations.html", tab="destinations", form=form, destinations=rows
    )


@button(Can.MANAGE_COMPANY)
def send_test(visit: Visit, id: UUID) -> HttpResponse:
    destinations.send_test(actor=visit.actor, destination_id=id)
    return visit.done("A test is on its way.", "admin:deliveries")


@button(Can.MANAGE_COMPANY)
def remove(visit: Visit, id: UUID) -> HttpResponse:
    destinations.remove(actor=visit.actor, destination_id=id)
    return visit.done("Nothing more will be sent there.", "admin:destinations")


@page(Can.MANAGE_COMPANY, methods=("GET", "HEAD"))
def deliveries(visit: Visit) -> HttpResponse:
    rows = Delivery.objects.filter(company=visit.actor.company)
    shown = visit.newest(
        rows.select_related("job", "membership__user", "destination", "invitation")
    )
    return visit.render(
        "company/deliveries.html",
        tab="deliveries",
        deliveries=shown,
        sending=any(not delivery.attempts for delivery in shown),
    )
