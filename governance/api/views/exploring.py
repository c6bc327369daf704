"""Ask and the graph, which are for people."""

from typing import Any

from rest_framework import serializers as s

from governance.access.roles import Can
from governance.actions.items import asking
from governance.api.base import Call, Hands, Reply, Route, route
from governance.api.fields import Input, Many, Output, Slug, Text
from governance.api.serializers.hits import AnyHit, as_hit
from governance.errors import Invalid
from governance.reports import graph
from memory.trust import Trust


class Asked(Input):
    question = Text("Up to 2,000 characters.", required=True)
    agent = Text("Only what this agent reads.")
    project = Text("Only this project's memory and the general one.")
    subject = Text()


class AnswerSerializer(Output):
    answer = s.CharField(allow_null=True, help_text="[1] stands for the first citation.")
    answered = s.BooleanField()
    marked = s.BooleanField(help_text="It rests on words that nobody has checked.")
    citations = s.ListField(child=AnyHit())
    hits = s.ListField(child=AnyHit(), help_text="All that search found.")
    notice = s.CharField(allow_null=True, help_text="Says why, if there is no answer.")


class GraphRequest(Input):
    around = s.UUIDField(required=False, help_text="An item, to get it and its neighbours.")
    cursor = s.IntegerField(min_value=0, max_value=2000, required=False)
    lineage = s.UUIDField(required=False, help_text="An item, to get all that it came from.")
    query = Text("Start from what matches, and not from the newest.")
    type = Many(s.ChoiceField(list(graph.FIRST)))
    trust = Many(s.ChoiceField(Trust.values))
    agent = Text()
    project = Text()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name in ("around", "lineage"):
            if name in attrs and attrs.keys() - {name, "cursor"}:
                raise Invalid(f"“{name}” goes with no filter.", field=name)
        return attrs


class NodeSerializer(Output):
    id = s.UUIDField()
    type = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    trust = s.ChoiceField(Trust.values, allow_null=True)
    marked = s.BooleanField()
    in_memory = s.BooleanField()
    agent = Slug(source="item.agent", allow_null=True)


class EdgeSerializer(Output):
    from_id = s.UUIDField()
    to_id = s.UUIDField()
    kind = s.CharField(help_text="A link's, or `in_project`, `proposed_from` or `would_change`.")


class GraphSerializer(Output):
    nodes = NodeSerializer(many=True)
    edges = EdgeSerializer(many=True)
    cut_short = s.BooleanField(source="more")
    next = s.URLField(allow_null=True, help_text="More neighbours, for `around`.")


class Ask(Route):
    @route("ask", Can.READ, Hands.NOTHING, body=Asked, only_reads=True)
    def post(self, call: Call) -> Reply[AnswerSerializer]:
        """For people: an answer from notes, episodes, documents and sources, with citations."""
        answer = asking.ask(actor=call.actor, scope=call.scope(), question=call.data["question"])
        return Reply(
            {
                "answer": answer.text,
                "answered": answer.text is not None,
                "marked": answer.marked,
                "citations": [as_hit(result) for result in answer.citations],
                "hits": [as_hit(result) for result in answer.hits],
                "notice": answer.notice,
            }
        )


class Graph(Route):
    @route("get_graph", Can.READ, Hands.NOTHING, query=GraphRequest)
    def get(self, call: Call) -> Reply[GraphSerializer]:
        """For people: a readable piece of memory's graph."""
        actor, given = call.actor, call.data.get
        if given("around"):
            found = graph.around(actor, call.data["around"], given("cursor", 0))
        elif given("lineage"):
            found = graph.lineage(actor, call.data["lineage"])
        else:
            scope, types = call.scope(), given("type") or tuple(graph.FIRST)
            only = graph.Narrowing(types, given("trust", ()), scope.agent_id, scope.project_id)
            found = graph.first_view(actor, only, given("query", ""))
        onward = call.next_page(found.more) if given("around") else None
        return Reply(found, more={"next": onward})
