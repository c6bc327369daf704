"""Takes API calls past the middleware that only pages need: cookies, forms and static files."""

from collections.abc import Callable
from functools import lru_cache

from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, ResolverMatch, resolve

from config import busy
from governance.api.base import Route
from governance.lib import tracing

View = Callable[[HttpRequest], HttpResponse]


def straight_to_their_routes(get_response: View) -> View:
    answer = convert_exception_to_response(_answer)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/") and (match := _route(request.path_info)):
            request.resolver_match = match
            return answer(request)  # type: ignore[return-value]
        return get_response(request)

    return middleware


@lru_cache(maxsize=1000)
def _route(path: str) -> ResolverMatch | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None
    return match if issubclass(getattr(match.func, "cls", object), Route) else None


def _answer(request: HttpRequest) -> HttpResponse:
    match = request.resolver_match
    assert match is not None
    tracing.add(route=f"/{match.route}")
    request.get_host()  # It refuses a host that isn't ours.
    try:
        response: HttpResponse = match.func(request, *match.args, **match.kwargs)
    except Exception as error:
        if refusal := busy.refusal(request, error):
            return refusal
        raise
    if hasattr(response, "render"):
        response.render()
    if not response.streaming:
        response["Content-Length"] = len(response.content)
    return response
