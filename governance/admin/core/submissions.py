"""Makes Reload, Back and a double tap harmless, for every form that carries `{% guard %}`.

Each drawn form has a token. The same values sent again with it get the first one's result.
"""

import json
import secrets
import time
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.safestring import SafeData, mark_safe

from governance.errors import Busy, Conflict
from governance.lib import encryption, locks, turns

TOKEN = "once"
# Tells the page's script which form was saved, so that it forgets the words that it kept.
SAVED_COOKIE = "saved-form"
KEPT_SECONDS = 600
_UNDER_WAY = "under way"
# They differ between one press and the next.
_NOT_COMPARED = ("csrfmiddlewaretoken", "confirm-password", "confirm-code", "confirm-from")


def once(request: HttpRequest, carry_out: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Carry a form out, unless it has been. Only a redirect counts, as a page means a refusal."""
    if not (token := request.POST.get(TOKEN, "")):
        return carry_out()
    key = _key_of(request)
    if first := _claim(key):
        for level, said, is_markup in first["messages"]:
            messages.add_message(request, level, mark_safe(said) if is_markup else said)
        return _saved(redirect(first["location"]), token)
    response = None
    try:
        response = carry_out()
    finally:
        if response is None or not response.has_header("Location"):
            cache.delete(key)
    if not response.has_header("Location"):
        return response
    queued = request._messages._queued_messages  # type: ignore[attr-defined]
    said = [(one.level, str(one.message), isinstance(one.message, SafeData)) for one in queued]
    result = json.dumps({"location": response["Location"], "messages": said})
    cache.set(key, encryption.encrypt(result), KEPT_SECONDS)
    return _saved(response, token)


def show_briefly(request: HttpRequest, page: HttpResponse) -> HttpResponse:
    """Redirect to a page that holds a new secret, so that reloading it makes no second one.

    It is sealed with a key that only its address has, and opens only in this browser's session.
    """
    name = secrets.token_urlsafe()
    sealed = encryption.encrypt(page.content.decode(), key=name)
    cache.set(_page_key(request, name), sealed, KEPT_SECONDS)
    return redirect("admin:shown_briefly", name)


def shown(request: HttpRequest, name: str) -> HttpResponse:
    if not (sealed := cache.get(_page_key(request, name))):
        raise Conflict(
            f"A new key or link is shown for {KEPT_SECONDS // 60} minutes, and only to whoever "
            "made it. If you didn't copy it, make another."
        )
    return HttpResponse(encryption.decrypt(sealed, key=name))


def _page_key(request: HttpRequest, name: str) -> str:
    return f"shown/{encryption.digest(f'{request.session.session_key}/{name}')}"


def _key_of(request: HttpRequest) -> str:
    sent = sorted(pair for pair in request.POST.lists() if pair[0] not in _NOT_COMPARED)
    files = [(file.name, file.size) for file in request.FILES.dict().values()]  # type: ignore[union-attr]
    asked = [str(request.user.pk), request.get_full_path(), sent, files]
    return f"form/{encryption.digest(json.dumps(asked))}"


def _claim(key: str) -> Any:
    """Return the first press's result, waiting for it if need be, or None if this is the first."""
    give_up = time.monotonic() + locks.WAIT_SECONDS
    while not cache.add(key, _UNDER_WAY, KEPT_SECONDS // 5):
        if (first := cache.get(key, _UNDER_WAY)) != _UNDER_WAY:
            return json.loads(encryption.decrypt(first))
        if time.monotonic() > give_up:
            raise Busy("Your first press is still being carried out. Reload this in a moment.")
        with turns.aside():
            time.sleep(0.1)
    return None


def _saved(response: HttpResponseBase, token: str) -> HttpResponseBase:
    response.set_cookie(SAVED_COOKIE, token[:64], max_age=60, samesite="Strict")
    return response
