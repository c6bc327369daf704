from uuid import UUID

from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.outcomes import reflecting
from governance.actions.oversight import withdrawing
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import Input, Text
from governance.api.serializers.outcomes import (
    NothingNewSerializer,
    ReflectionSerializer,
    RolledBackSerializer,
)
from governance.models import Reflection


class NewReflection(Input):
    agent = Text(required=True)
    project = Text("By default, all of them.")


class ReflectionFilters(Paging):
    agent = Text()


class Reflections(Route):
    @route("list_reflections", query=ReflectionFilters, gives={200: list_of(ReflectionSerializer)})
    def get(self, call: Call) -> Response:
        """For people, newest first."""
        rows = call.matching(lookups.reflections(call.actor), agent="agent__slug")
        call.scope()
        return call.paged(ReflectionSerializer, rows)

    @route(
        "reflect", body=NewReflection, gives={202: ReflectionSerializer, 200: NothingNewSerializer}
    )
    def post(self, call: Call) -> Response:
        """Needs the `decide` scope. 200 if there are no new outcomes, and nothing was started."""
        actor, project = call.actor, call.data.get("project")
        actor.require(Can.MANAGE_AGENTS)
        reflection = reflecting.start(
            actor=actor,
            agent=lookups.agent(actor, call.data["agent"]),
            project=lookups.project(actor, project) if project else None,
        )
        if reflection is None:
            return Response({"id": None, "status": "nothing_new"})
        return Response(shown(ReflectionSerializer, reflection), status=202)


class OneReflection(Route):
    @route("get_reflection", gives={200: ReflectionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """For people: how it stands, and what it did."""
        return Response(shown(ReflectionSerializer, _reflection(call, id)))


class RollBack(Route):
    @route("roll_back_reflection", gives={200: RolledBackSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Needs the `decide` scope. Undoes this run alone, with all that came from its notes."""
        call.actor.require(Can.MANAGE_AGENTS)
        withdrawing.withdraw(actor=call.actor, root=_reflection(call, id), seen_digest=None)
        return Response(shown(RolledBackSerializer, _reflection(call, id)))


def _reflection(call: Call, reflection_id: UUID) -> Reflection:
    return lookups.one(lookups.reflections(call.actor), "reflection", id=reflection_id)
