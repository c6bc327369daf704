"""The two ways in: the first-run set-up link, and an invitation."""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from governance.actions.company import invitations, people, setup
from governance.admin.company.forms import JoinForm, SetUpForm
from governance.admin.core import error_pages
from governance.admin.core.visit import refusals_on
from governance.admin.sign_in import proofs
from governance.errors import NotFound
from governance.models import Membership


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    try:
        setup.require_open(token)
    except NotFound:
        if not setup.is_needed():
            return error_pages.spent_link(request, "Minutebook is already set up. Sign in instead.")
        message = "This set-up link is wrong or has expired. Restart the server for a new one."
        return error_pages.show(request, 404, "not_found", message)
    form = SetUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            return _enter(request, setup.complete(token=token, **form.cleaned_data))
    return render(request, "sign_in/setup.html", {"form": form})


@never_cache
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    try:
        invitation = invitations.find(token)
    except NotFound:
        message = "This invitation was used, was cancelled or has expired. Ask for a new one."
        return error_pages.spent_link(request, message)
    account = people.account_of(invitation.email)
    joining_as = Membership(company=invitation.company, role=invitation.role)
    if not account and not proofs.takes_password(joining_as):
        return redirect(f"{reverse('sign_on')}?slug={invitation.company.slug}")
    must_sign_in = account is not None and account != request.user
    form = JoinForm(request.POST if request.method == "POST" else None)
    if account:
        form.drop("name", "password")
    if form.is_valid() and not must_sign_in:
        with refusals_on(form):
            membership = invitations.accept(token=token, signed_in=account, **form.cleaned_data)
            return _home(membership) if account else _enter(request, membership)
    context = {"form": form, "invitation": invitation, "must_sign_in": must_sign_in}
    return render(request, "sign_in/invitation.html", context)


def _enter(request: HttpRequest, membership: Membership) -> HttpResponse:
    """Sign in someone who has just chosen their password, which proves who they are."""
    login(request, membership.user)
    proofs.record_password(request, membership.user)
    return _home(membership)


def _home(membership: Membership) -> HttpResponse:
    return redirect(f"{reverse('admin:index')}?company={membership.company.slug}")
