from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from governance.access import company_lookups, lookups
from governance.access.roles import Can
from governance.actions.company import invitations, people
from governance.admin.company.forms import InviteForm, RemovalForm, RoleForm
from governance.admin.company.lists import People
from governance.admin.core.visit import Visit, button, page
from governance.errors import Invalid


@page(Can.MANAGE_COMPANY)
def everyone(visit: Visit) -> HttpResponse:
    form = visit.form(InviteForm)
    if form.is_valid():
        invitation, link = invitations.invite(actor=visit.actor, **form.cleaned_data)
        return visit.render_secret(
            "company/invited.html", nav="people", invitation=invitation, link=link
        )
    return People(visit).show(
        "company/people.html",
        form=form,
        now=timezone.now(),
        invitations=visit.actor.company.invitations.order_by("email"),
    )


@page(Can.MANAGE_COMPANY)
def person(visit: Visit, id: UUID) -> HttpResponse:
    membership = lookups.one(company_lookups.memberships(visit.actor), "person", id=id)
    form = visit.form(RoleForm, initial={"role": membership.role})
    if form.is_valid():
        lost = people.losses(visit.actor, membership, form.cleaned_data["role"])
        changed = people.change_role(actor=visit.actor, membership_id=id, **form.cleaned_data)
        to = "admin:index" if changed.user_id == visit.actor.id else "admin:people"
        said = [f"{changed.user}'s role is now {changed.role}.", *_ended(lost)]
        return visit.done(" ".join(said), to)
    return visit.render(
        "company/person.html",
        person=membership,
        form=form,
        at_stake=people.losses(visit.actor, membership, None),
        issued=company_lookups.keys_issued_by(visit.actor, membership.user_id),
    )


@button(Can.MANAGE_COMPANY)
def remove(visit: Visit, id: UUID) -> HttpResponse:
    form = RemovalForm(visit.request.POST)
    if not form.is_valid():
        raise Invalid("That isn't a list of keys.", field="revoke")
    with visit.saying_conflicts():
        working = people.remove(actor=visit.actor, membership_id=id, **form.cleaned_data)
        visit.say("They were removed, and their own keys no longer work.")
        if working:
            listed = ", ".join(f"{key.prefix}… ({key.holder})" for key in working)
            said = f"Keys that they issued still work, until you revoke them under Keys: {listed}."
            visit.say(said, level=messages.WARNING)
        return redirect("admin:people")
    return redirect("admin:person", id)


@button(Can.MANAGE_COMPANY)
def cancel_invitation(visit: Visit, id: UUID) -> HttpResponse:
    invitations.cancel(actor=visit.actor, invitation_id=id)
    return visit.done("That invitation's link no longer works.", "admin:people")


def _ended(lost: people.Losses) -> list[str]:
    said = []
    if lost.invitations:
        said.append(f"Invitations that ended: {', '.join(one.email for one in lost.invitations)}.")
    if lost.agents:
        said.append(f"Now without a manager: {', '.join(map(str, lost.agents))}.")
    return said
