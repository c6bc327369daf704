"""Errors as a page for people, or as a problem document under /api/."""

import sys

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from governance import problems
from governance.errors import Refusal
from governance.lib import outages

_TITLES = {
    403: "That isn't open to you",
    404: "Nothing here",
    429: "Try again in a moment",
    500: "Something went wrong",
}
_FOR_PROGRAMS = ("/api/", "/mcp")


def show(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    return _response(request.path, status, code, message)


def spent_link(request: HttpRequest, message: str) -> HttpResponse:
    """Show that a way in is closed. Whoever has used it already can sign in."""
    return _response(request.path, 404, "not_found", message, offers_sign_in=True)


def of_refusal(path: str, refusal: Refusal) -> HttpResponse:
    response = _response(path, refusal.status, refusal.code, refusal.message)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    return response


def _response(
    path: str, status: int, code: str, message: str, *, offers_sign_in: bool = False
) -> HttpResponse:
    if path.startswith(_FOR_PROGRAMS):
        return problems.problem(status, code, message)
    # Rendered without the request, so that it works with no database and no session.
    context: dict[str, object] = {
        "title": _TITLES.get(status, "That didn't work"),
        "message": message,
        "offers_sign_in": offers_sign_in,
    }
    # Someone with no company, or the wrong account, has no sidebar to sign out from.
    context["may_sign_out"] = status in (403, 404)
    return HttpResponse(render_to_string("core/error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return show(request, 413, "too_large", "The limit is 2 MB a request.")
    if isinstance(exception, DisallowedHost):
        message = "This server doesn't answer to that name. Its operator can set MINUTEBOOK_URL."
        return show(request, 400, "unknown_host", message)
    return show(request, 400, "invalid", "The request couldn't be read.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return show(request, 403, "forbidden", "You may not do this.")


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The form has expired, or came from another site. Go back, reload it and try again."
    return show(request, 403, "forbidden", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    hint = " API routes have no trailing slash." if request.path.startswith("/api/") else ""
    return show(request, 404, "not_found", f"There is nothing at this address.{hint}")


def server_error(request: HttpRequest) -> HttpResponse:
    return of_refusal(request.path, outages.described(sys.exception()))
