"""“Confirm it's you”: a detour that carries the person's form along and then submits it."""

from allauth.account.forms import ReauthenticateForm
from allauth.account.internal.flows.reauthentication import reauthenticate_by_password
from allauth.mfa.base.forms import ReauthenticateForm as CodeForm
from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme

from governance.admin.sign_in import proofs
from governance.models import Membership

_PASSWORD, _CODE, _FROM = "confirm-password", "confirm-code", "confirm-from"


def check_answer(request: HttpRequest) -> str | None:
    """If this POST answers the detour, record the proof or say what is wrong with it."""
    options = {"user": request.user, "prefix": "confirm"}
    if request.POST.get(_PASSWORD):
        form = ReauthenticateForm(request.POST, **options)
        if form.is_valid():
            reauthenticate_by_password(request)
    elif request.POST.get(_CODE):
        form = CodeForm(request.POST, **options)
        if form.is_valid():
            form.save()
    else:
        return None
    return next((str(errors[0]) for errors in form.errors.values()), None)


def ask(
    request: HttpRequest,
    membership: Membership,
    error: str | None = None,
    *,
    entering: bool = False,
) -> HttpResponse:
    """What was typed rides in hidden fields, so the server keeps nothing and tabs don't clash.

    `entering` means that the company doesn't accept the way that this browser signed in.
    """
    fell_short = not entering and proofs.sign_on_fell_short(request, membership)
    takes_password = fell_short or proofs.takes_password(membership)
    context = {
        "typed": [
            (name, value)
            for name, values in request.POST.lists()
            for value in values
            if name not in (_PASSWORD, _CODE, "csrfmiddlewaretoken", _FROM)
        ],
        "error": error,
        "stands_for": _came_from(request),
        "downloads": "downloads" in request.POST or "downloads" in request.GET,
        "entering": entering,
        "company": membership.company,
        "sign_on_fell_short": fell_short,
        "by_password": takes_password and membership.user.has_usable_password(),
        "by_code": not entering and is_mfa_enabled(membership.user),
        "by_sign_on": proofs.sign_on_of(membership) is not None,
    }
    return render(request, "sign_in/confirm.html", context)


def _came_from(request: HttpRequest) -> str:
    """Return the page that Reload and Back should lead to, however many tries this takes."""
    page = request.POST.get(_FROM) or request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else ""
