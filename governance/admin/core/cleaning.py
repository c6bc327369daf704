"""Passes every form and query string through the one cleaner, before any view sees it."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict

from memory.text.cleaning import clean

View = Callable[[HttpRequest], HttpResponse]


def clean_input(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The API reads JSON, and cleans as it parses.
        if not request.path.startswith("/api/"):
            request.GET = _cleaned(request.GET)
            if request.method == "POST":
                request.POST = _cleaned(request.POST)
        return get_response(request)

    return middleware


def _cleaned(values: QueryDict) -> Any:
    cleaned = QueryDict(mutable=True)
    for name, given in values.lists():
        cleaned.setlist(clean(name), [clean(value) for value in given])
    return cleaned
