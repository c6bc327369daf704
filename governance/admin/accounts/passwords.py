"""allauth's password pages, with a plain answer where they can't work."""

from allauth.account import views as allauth
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render


def reset(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return render(request, "pages/no_mail.html")
    response: HttpResponse = allauth.password_reset(request)
    return response


def change(request: HttpRequest) -> HttpResponse:
    """Someone who has only ever signed on gets a first password through their mailbox."""
    if request.user.is_authenticated and not request.user.has_usable_password():
        return redirect("account_reset_password")
    response: HttpResponse = allauth.password_change(request)
    return response
