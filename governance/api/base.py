"""What every route shares: the key, strict parsing, the schema, paging and retries."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from governance.access import keys, lookups
from governance.access.actor import Actor
from governance.api import idempotency
from governance.api.fields import Count, Input, Output, Text
from governance.lib import paging
from governance.problems import ProblemSerializer
from memory.scope import Scope
from memory.text.cleaning import clean
from memory.versions import apply_late_marks

Handler = Callable[..., Response]

_SESSION = OpenApiParameter(
    "Minutebook-Session",
    location="header",
    description="An agent's session. The call takes its trust, project and subject.",
)
_IDEMPOTENCY = OpenApiParameter(
    "Idempotency-Key", location="header", description="For a day, a retry gets the first result."
)
_PROBLEMS = {(status, "application/problem+json"): ProblemSerializer for status in ("4XX", "5XX")}


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor]:
        secret = keys.secret_in(request.META.get("HTTP_AUTHORIZATION", ""))
        session_id = request.META.get("HTTP_MINUTEBOOK_SESSION", "").strip()
        return None, keys.actor_for(secret, session_id)


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Route(APIView):
    authentication_classes = (KeyAuthentication,)
    # Actions authorise. With DRF's default, the schema would say that the key is optional.
    permission_classes = ()

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The answer is JSON, whatever the caller says that it accepts."""
        renderer = self.get_renderers()[0]
        return renderer, renderer.media_type


class Nothing(Input):
    pass


class Paging(Input):
    limit = Count(500, required=False, default=50)
    cursor = Text("From the previous page's `next`.")


@dataclass(frozen=True)
class Call:
    actor: Actor
    data: dict[str, Any]
    request: Request

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: self.data[name] for name in names if name in self.data}

    def once(self, act: Callable[[], Response]) -> Response:
        token = self.request.META.get("HTTP_IDEMPOTENCY_KEY")
        return idempotency.once(self.actor, self.request, token, act) if token else act()

    def scope(self) -> Scope:
        return lookups.scope(
            self.actor,
            agent_slug=self.data.get("agent"),
            project_slug=self.data.get("project"),
            subject=self.data.get("subject"),
        )

    def matching(self, rows: Any, **lookup_by_filter: str) -> Any:
        """Narrow rows by whichever of the named filters the call gives."""
        given = self.pick(*lookup_by_filter)
        return rows.filter(**{lookup_by_filter[name]: given[name] for name in given if given[name]})

    def page(self, rows: Any, *, oldest_first: bool = False) -> paging.Page[Any]:
        cursor = self.data.get("cursor")
        return paging.page(rows, cursor, self.data["limit"], oldest_first=oldest_first)

    def versions(self, item: Any, *related: str) -> tuple[list[Any], str | None]:
        """A page of an item's history, newest first and at today's trust, and the next cursor."""
        rows = item.history.filter(version__lte=self.data.get("cursor", item.version))
        rows = rows.select_related(*related) if related else rows
        found = list(rows.order_by("-version")[: self.data["limit"]])
        apply_late_marks(found)
        earlier = found[-1].version - 1 if found else 0
        return found, str(earlier) if earlier else None

    def listing(self, shape: type[Output], rows: Iterable[Any], cursor: str | None) -> Response:
        results = [shown(shape, row) for row in rows]
        return Response({"results": results, "next": self.next_page(cursor)})

    def next_page(self, cursor: str | int | None) -> str | None:
        address = self.request.build_absolute_uri()
        return replace_query_param(address, "cursor", cursor) if cursor else None

    def paged(self, shape: type[Output], rows: Any, *, oldest_first: bool = False) -> Response:
        page = self.page(rows, oldest_first=oldest_first)
        return self.listing(shape, page.rows, page.next_cursor)


def route(
    name: str,
    *,
    gives: dict[Any, Any],
    body: type[Input] = Nothing,
    query: type[Input] = Nothing,
    only_reads: bool = False,
    calls_once_itself: bool = False,
) -> Callable[[Handler], Handler]:
    """Parse what a method takes, and describe it in the schema under its docstring."""

    def decorate(handler: Handler) -> Handler:
        replayable = handler.__name__ == "post" and not only_reads

        @wraps(handler)
        def method(view: Route, request: Request, **path: Any) -> Response:
            data = _parsed(query, _query(request)) | _parsed(body, request.data)
            actor: Any = request.auth
            call = Call(actor, data, request)
            if replayable and not calls_once_itself:
                return call.once(lambda: handler(view, call, **path))
            return handler(view, call, **path)

        parameters: list[Any] = [_SESSION, _IDEMPOTENCY] if replayable else [_SESSION]
        return extend_schema(
            operation_id=name,
            summary=name.replace("_", " ").capitalize(),
            request=None if body is Nothing else body,
            parameters=parameters if query is Nothing else [query, *parameters],
            responses=gives | _PROBLEMS,
        )(method)

    return decorate


def shown(shape: type[Output], instance: Any) -> dict[str, Any]:
    return dict(_shared(shape).to_representation(instance))


@cache
def list_of(shape: type[Output]) -> Any:
    fields: Any = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(shape.__name__.removesuffix("Serializer") + "List", fields)


def _parsed(shape: type[Input], data: Any) -> dict[str, Any]:
    return dict(_shared(shape).to_internal_value(dict(data)))


def _query(request: Request) -> dict[str, Any]:
    return {
        clean(name): clean(values[0]) if len(values) == 1 else [clean(value) for value in values]
        for name, values in request.query_params.lists()
    }


@cache
def _shared(shape: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Building a serializer costs more than using it, and these two uses keep no state."""
    return shape()
