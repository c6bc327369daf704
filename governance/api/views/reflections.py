from uuid import UUID

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.outcomes import reflecting
from governance.actions.oversight import withdrawing
from governance.api.base import Call, Hands, Paging, Reply, Route, route
from governance.api.fields import Input, Text
from governance.api.serializers.outcomes import (
    NothingNewSerializer,
    ReflectionSerializer,
    RolledBackSerializer,
)
from governance.models import Reflection

_TO_SEE = (Can.READ, Can.MANAGE_AGENTS)


class NewReflection(Input):
    agent = Text(required=True)
    project = Text("By default, all of them.")


class ReflectionFilters(Paging):
    agent = Text()


class Reflections(Route):
    @route("list_reflections", _TO_SEE, Hands.NOTHING, query=ReflectionFilters)
    def get(self, call: Call) -> Reply[list[ReflectionSerializer]]:
        """For people, newest first."""
        rows = call.matching(lookups.reflections(call.actor), "agent")
        call.scope()
        return call.paged(rows)

    @route(
        "reflect",
        Can.MANAGE_AGENTS,
        Hands.NOTHING,
        body=NewReflection,
        gives={202: ReflectionSerializer, 200: NothingNewSerializer},
    )
    def post(self, call: Call) -> Reply:
        """Needs the `decide` scope. 200 if there are no new outcomes, and nothing was started."""
        actor, project = call.actor, call.data.get("project")
        reflection = reflecting.start(
            actor=actor,
            agent=lookups.agent(actor, call.data["agent"]),
            project=lookups.project(actor, project) if project else None,
        )
        if reflection is None:
            return Reply({"id": None, "status": "nothing_new"}, 200)
        return Reply(reflection)


class OneReflection(Route):
    @route("get_reflection", _TO_SEE, Hands.NOTHING)
    def get(self, call: Call, id: UUID) -> Reply[ReflectionSerializer]:
        """For people: how it stands, and what it did."""
        return Reply(_reflection(call, id))


class RollBack(Route):
    @route("roll_back_reflection", Can.MANAGE_AGENTS, Hands.NOTHING)
    def post(self, call: Call, id: UUID) -> Reply[RolledBackSerializer]:
        """Needs the `decide` scope. Undoes this run alone, with all that came from its notes."""
        withdrawing.withdraw(actor=call.actor, root=_reflection(call, id), seen_digest=None)
        return Reply(_reflection(call, id))


def _reflection(call: Call, reflection_id: UUID) -> Reflection:
    return lookups.one(lookups.reflections(call.actor), "reflection", id=reflection_id)
