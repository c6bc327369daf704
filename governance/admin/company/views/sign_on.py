"""A company's settings for single sign-on."""

from django.conf import settings as install
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access.roles import Can
from governance.actions.company import sign_on as actions
from governance.admin.company.forms import SignOnForm
from governance.admin.core.visit import Visit, button, page
from governance.admin.sign_in import proofs


@page(Can.MANAGE_COMPANY)
def settings(visit: Visit) -> HttpResponse:
    sign_on = proofs.sign_on_of(visit.membership)
    initial = {"issuer": sign_on.issuer, "client_id": sign_on.client_id} if sign_on else {}
    form = visit.form(SignOnForm, initial=initial)
    if form.is_valid():
        actions.configure(actor=visit.actor, **form.cleaned_data)
        return visit.done("Saved.", "admin:sign_on")
    slug = visit.actor.company.slug
    return visit.render(
        "company/sign_on.html",
        tab="sign_on",
        form=form,
        sign_on=sign_on,
        signed_on=proofs.has_signed_on(visit.request, visit.membership),
        callback=install.MINUTEBOOK_URL + reverse("openid_connect_callback", args=[slug]),
        entrance=f"{install.MINUTEBOOK_URL}{reverse('sign_on')}?slug={slug}",
    )


@button(Can.MANAGE_COMPANY)
def require(visit: Visit) -> HttpResponse:
    required = visit.request.POST.get("required") == "yes"
    with visit.saying_conflicts():
        signed_on = proofs.has_signed_on(visit.request, visit.membership)
        actions.set_required(actor=visit.actor, required=required, signed_on=signed_on)
        visit.say(f"Single sign-on is now {'required' if required else 'optional'}.")
    return redirect("admin:sign_on")


@button(Can.MANAGE_COMPANY)
def remove(visit: Visit) -> HttpResponse:
    with visit.saying_conflicts():
        actions.remove(actor=visit.actor)
        visit.say("Single sign-on was removed.")
    return redirect("admin:sign_on")
