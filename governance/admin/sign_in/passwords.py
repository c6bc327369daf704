"""allauth's password pages, with a plain answer where they can't work."""

import logging
from typing import Any

from allauth.account import views as allauth
from allauth.account.forms import ResetPasswordForm
from django.conf import settings
from django.core import mail
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.admin.core import error_pages

logger = logging.getLogger(__name__)


class MailIsDown(Exception):
    pass


class ResetForm(ResetPasswordForm):
    def save(self, request: HttpRequest, **options: Any) -> str:
        """Try the mail server for every address, or an outage would show who has an account."""
        try:
            with mail.get_connection():
                pass
        except OSError as error:
            raise MailIsDown(error) from error
        return str(super().save(request, **options))


def reset(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return render(request, "sign_in/no_mail.html")
    try:
        response: HttpResponse = allauth.password_reset(request)
    except MailIsDown as error:
        logger.error("The mail server couldn't be reached: %s", error)
        message = "The mail server isn't taking messages, so no email was sent. Try again later."
        return error_pages.show(request, 503, "unavailable", message)
    return response


def change(request: HttpRequest) -> HttpResponse:
    """Someone who has only ever signed on gets a first password through their mailbox."""
    if request.user.is_authenticated and not request.user.has_usable_password():
        return redirect("account_reset_password")
    response: HttpResponse = allauth.password_change(request)
    return response
