from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import invitations, people
from governance.admin.forms.company import InviteForm, RoleForm
from governance.admin.visit import Visit, button, page, refusals_on


@page(Can.MANAGE_COMPANY)
def everyone(visit: Visit) -> HttpResponse:
    form = visit.form(InviteForm)
    if form.is_valid():
        with refusals_on(form):
            invitation, link = invitations.invite(actor=visit.actor, **form.cleaned_data)
            return visit.render("invited", nav="people", invitation=invitation, link=link)
    return visit.render(
        "people",
        nav="people",
        form=form,
        people=lookups.memberships(visit.actor).order_by("user__name", "user__email"),
        invitations=visit.actor.company.invitations.order_by("email"),
    )


@page(Can.MANAGE_COMPANY)
def person(visit: Visit, id: UUID) -> HttpResponse:
    membership = lookups.one(lookups.memberships(visit.actor), "person", id=id)
    form = visit.form(RoleForm, initial={"role": membership.role})
    if form.is_valid():
        with refusals_on(form):
            changed = people.change_role(actor=visit.actor, membership_id=id, **form.cleaned_data)
            to = "admin:index" if changed.user_id == visit.actor.id else "admin:people"
            return visit.done(f"{changed.user}'s role is now {changed.role}.", to)
    return visit.render("person", nav="people", person=membership, form=form)


@button(Can.MANAGE_COMPANY)
def remove(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        people.remove(actor=visit.actor, membership_id=id)
        return visit.done("They were removed, and their keys no longer work.", "admin:people")
    return redirect("admin:person", id)


@button(Can.MANAGE_COMPANY)
def cancel_invitation(visit: Visit, id: UUID) -> HttpResponse:
    invitations.cancel(actor=visit.actor, invitation_id=id)
    return visit.done("That invitation's link no longer works.", "admin:people")
