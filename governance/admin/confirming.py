"""“Confirm it's you”: a detour that carries the person's form along and then submits it."""

import time
from datetime import timedelta

from allauth.account.authentication import get_authentication_records
from allauth.account.forms import ReauthenticateForm
from allauth.account.internal.flows.reauthentication import reauthenticate_by_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

FRESH_FOR = timedelta(minutes=30)
_PASSWORD = "confirm-password"


def is_confirmed(request: HttpRequest) -> bool:
    """Signing in counts, as does every later proof in this browser."""
    proofs = get_authentication_records(request, request.user)
    return any(time.time() - proof["at"] < FRESH_FOR.total_seconds() for proof in proofs)


def check_answer(request: HttpRequest) -> str | None:
    """If this POST answers the detour, record the proof or say what is wrong with it."""
    if _PASSWORD not in request.POST:
        return None
    form = ReauthenticateForm(request.POST, user=request.user, prefix="confirm")
    if not form.is_valid():
        return str(form.errors["password"][0])
    reauthenticate_by_password(request)
    return None


def ask(request: HttpRequest, error: str | None = None) -> HttpResponse:
    """What was typed rides in hidden fields, so the server keeps nothing and tabs don't clash."""
    typed = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in (_PASSWORD, "csrfmiddlewaretoken")
    ]
    return render(request, "pages/confirm.html", {"typed": typed, "error": error})
