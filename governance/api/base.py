"""What every route shares: the key, strict parsing, rights, receipts, the schema and retries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, wraps
from types import NoneType, SimpleNamespace
from typing import Any, Generic, TypeVar, get_args, get_origin

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from governance.access import keys, lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.items import reading
from governance.api import idempotency
from governance.api.fields import Count, Input, Output, Text
from governance.lib import paging
from governance.problems import ProblemSerializer
from memory.models import Reading
from memory.scope import Scope
from memory.text.cleaning import clean
from memory.versions import apply_late_marks

Handler = Callable[..., Any]
# Any one of them is enough.
Rights = Can | tuple[Can, ...]
Shape = TypeVar("Shape")

_SESSION = OpenApiParameter(
    "Minutebook-Session",
    location="header",
    description="An agent's session. The call takes its trust, project and subject.",
)
_IDEMPOTENCY = OpenApiParameter(
    "Idempotency-Key", location="header", description="For a day, a retry gets the first result."
)
_PROBLEMS = {(status, "application/problem+json"): ProblemSerializer for status in ("4XX", "5XX")}
# Any other filter is the name of a column, which must hold its value, or one of its values.
_LOOKUPS = {
    "agent": "agent__slug",
    "project": "project__slug",
    "prefix": "path__startswith",
    "tag": "tags__contains",
    "entity": "entities__contains",
    "note": "item_ids__contains",
    "since": "created_at__gte",
    "until": "created_at__lte",
}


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
    # `route` checks rights. With DRF's default, the schema would say that the key is optional.
    permission_classes = ()

    def __init_subclass__(cls) -> None:
        for name in vars(cls).keys() & cls.http_method_names:
            if not hasattr(vars(cls)[name], "needs"):
                raise TypeError(f"{cls.__name__}.{name} needs @route.")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Answer in JSON, whatever the caller says that it accepts."""
        renderer = self.get_renderers()[0]
        return renderer, renderer.media_type


class Nothing(Input):
    pass


class Paging(Input):
    limit = Count(500, required=False, default=50)
    cursor = Text("From the previous page's `next`.")


class Needs:
    """Names what a route may need, other than plain rights."""

    ANY_KEY: Rights = ()
    IN_ACTION: Rights = ()  # The action has other refusals to give before it asks for a right.
    # Enough to find an item by its id. The right to change it depends on whose it is.
    TO_FIND: Rights = (Can.READ, Can.SAVE_OWN_MEMORY, Can.PROPOSE, Can.DECIDE_MANAGED_LESSONS)

    @staticmethod
    def by_caller(*, agent: Rights, other: Rights) -> Callable[["Call"], Rights]:
        return lambda call: agent if call.actor.agent else other


class Hands(Enum):
    """Names the memory that a route hands to an agent, and so the receipt that it leaves."""

    NOTHING = auto()  # Or only the words that the agent has just sent.
    ITEMS = auto()  # Outside words among them mark the session.
    VERSIONS = auto()
    SOURCES = auto()  # As items, but their words are withheld if there is no session to mark.
    IN_ACTION = auto()  # The action leaves the receipt, as it does for every other adapter.

    def over(self, actor: Actor, items: Sequence[Any]) -> None:
        if self is Hands.ITEMS:
            reading.hand_over(actor, items)
        elif self is Hands.VERSIONS:
            reading.leave_receipt(actor, Reading.LOOKUP, items)
        elif self is Hands.SOURCES:
            reading.hand_over_sources(actor, items)


@dataclass
class Reply(Generic[Shape]):
    """Holds a route's result, to be handed over and then shown by the serializer `Shape`."""

    item: Any = None  # A dict goes out as it is.
    status: int | None = None  # By default, the route's first.
    shape: type[Output] | None = None  # By default, the one for that status.
    more: dict[str, Any] | None = None  # Fields to add to the shape's.
    handed: Sequence[Any] | None = None  # By default, the item.
    reader: Actor | None = None  # By default, the caller.


@dataclass
class Call:
    actor: Actor
    data: dict[str, Any]
    request: Request
    hands: Hands
    gives: dict[Any, Any]

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: self.data[name] for name in names if name in self.data}

    def seen(self) -> dict[str, Any]:
        """Return the arguments that say which version a change is to, and why."""
        return {"seen_version": self.data.get("version"), **self.pick("reason")}

    def once(self, act: Callable[[], Reply]) -> Response:
        """Respond with what `act` gives, unless this is a retry, which gets the first response."""
        if token := self.request.META.get("HTTP_IDEMPOTENCY_KEY"):
            return idempotency.once(self.actor, self.request, token, lambda: self.respond(act()))
        return self.respond(act())

    def respond(self, reply: Reply | Response) -> Response:
        """Hand the reply over and only then show it, as handing over may withhold its words."""
        if not isinstance(reply, Reply):
            if self.hands not in (Hands.NOTHING, Hands.IN_ACTION):
                raise TypeError("A route that hands memory over must return a Reply.")
            return reply
        data, status = reply.item, reply.status or next(iter(self.gives))
        handed = [data] if reply.handed is None else reply.handed
        self.hands.over(reply.reader or self.actor, handed)
        if data is not None and not isinstance(data, dict):
            data = shown(reply.shape or self.gives[status], data) | (reply.more or {})
        return Response(data, status)

    def scope(self) -> Scope:
        return lookups.scope(
            self.actor,
            agent_slug=self.data.get("agent"),
            project_slug=self.data.get("project"),
            subject=self.data.get("subject"),
        )

    def matching(self, rows: Any, *filters: str) -> Any:
        """Narrow rows by whichever of the named filters the call gives."""
        for name, value in self.pick(*filters).items():
            lookup = _LOOKUPS.get(name, f"{name}__in" if isinstance(value, list) else name)
            rows = rows.filter(**{lookup: value}) if value else rows
        return rows

    def page(self, rows: Any, *, oldest_first: bool = False) -> paging.Page[Any]:
        cursor = self.data.get("cursor")
        return paging.page(rows, cursor, self.data["limit"], oldest_first=oldest_first)

    def versions(self, item: Any, *related: str) -> tuple[list[Any], str | None]:
        """Return a page of the item's history, newest first at today's trust, and a cursor."""
        rows = item.history.filter(version__lte=self.data.get("cursor", item.version))
        rows = rows.select_related(*related) if related else rows
        found = list(rows.order_by("-version")[: self.data["limit"]])
        apply_late_marks(found)
        earlier = found[-1].version - 1 if found else 0
        return found, str(earlier) if earlier else None

    def listing(self, rows: Sequence[Any], cursor: str | None) -> Reply:
        return Reply(SimpleNamespace(results=rows, next=self.next_page(cursor)), handed=rows)

    def next_page(self, cursor: str | int | None) -> str | None:
        address = self.request.build_absolute_uri()
        return replace_query_param(address, "cursor", cursor) if cursor else None

    def paged(self, rows: Any, *, oldest_first: bool = False) -> Reply:
        page = self.page(rows, oldest_first=oldest_first)
        return self.listing(page.rows, page.next_cursor)


def route(
    name: str,
    needs: Rights | Callable[[Call], Rights],
    hands: Hands,
    *,
    body: type[Input] = Nothing,
    query: type[Input] = Nothing,
    status: int | tuple[int, ...] = 200,
    gives: dict[Any, Any] | None = None,
    only_reads: bool = False,
    calls_once_itself: bool = False,
) -> Callable[[Handler], Handler]:
    """Declare a method as a route, and describe it in the schema under its docstring.

    The fields are parsed, `needs` is required, the serializers' `validate` runs, and then the
    method. That returns `Reply[X]`, or `Reply[list[X]]` for a page, where X is its serializer.
    If no one serializer fits, `gives` says what each status has.
    """
    statuses = status if isinstance(status, tuple) else (status,)

    def decorate(handler: Handler) -> Handler:
        replayable = handler.__name__ == "post" and not only_reads
        by_status = gives or dict.fromkeys(statuses, _shape_returned_by(handler))

        @wraps(handler)
        def method(view: Route, request: Request, **path: Any) -> Response:
            filters = _shared(query).to_internal_value(_query(request))
            sent = _shared(body).to_internal_value(dict(request.data))
            actor: Any = request.auth
            call = Call(actor, filters | sent, request, hands, by_status)

            def act() -> Any:
                if rights := needs(call) if callable(needs) else needs:
                    actor.require(*rights if isinstance(rights, tuple) else [rights])
                call.data = _shared(query).validated(filters) | _shared(body).validated(sent)
                return handler(view, call, **path)

            return call.once(act) if replayable and not calls_once_itself else call.respond(act())

        vars(method)["needs"] = needs
        parameters: list[Any] = [_SESSION, _IDEMPOTENCY] if replayable else [_SESSION]
        return extend_schema(
            operation_id=name,
            summary=name.replace("_", " ").capitalize(),
            request=None if body is Nothing else body,
            parameters=parameters if query is Nothing else [query, *parameters],
            responses=by_status | _PROBLEMS,
        )(method)

    return decorate


def shown(shape: type[Output], instance: Any) -> dict[str, Any]:
    return _shared(shape).to_representation(instance)


def _shape_returned_by(handler: Handler) -> type[Output] | None:
    [shape] = get_args(handler.__annotations__["return"])
    if get_origin(shape) is list:
        return _list_of(*get_args(shape))
    return None if shape is NoneType else shape


@cache
def _list_of(shape: type[Output]) -> type[Output]:
    fields = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
    return type(shape.__name__.removesuffix("Serializer") + "List", (Output,), fields)


def _query(request: Request) -> dict[str, Any]:
    return {
        clean(name): clean(values[0]) if len(values) == 1 else [clean(value) for value in values]
        for name, values in request.query_params.lists()
    }


@cache
def _shared(shape: type[serializers.Serializer[Any]]) -> Any:
    """Return the shape's one instance: building a serializer costs more than using it."""
    return shape()
