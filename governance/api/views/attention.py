"""Signals, and the one list of all that needs a person's attention."""

from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.sources import signals
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Input, Many, Output, Text
from governance.api.serializers.outcomes import ActionSerializer
from governance.api.serializers.sources import SignalSerializer, StuckJobSerializer
from governance.models import SignalKind

MOST_LISTED = 100


class NewSignal(Input):
    kind = s.ChoiceField(signals.SENT_KINDS)
    project = Text("By default, the session's.")
    description = Text("What moved. Only people read it.")


class SignalFilters(Paging):
    kind = Many(s.ChoiceField(SignalKind.values))
    project = Text()
    open = s.BooleanField(**OPTIONAL)


class AttentionSerializer(Output):
    signals = SignalSerializer(many=True)
    actions = ActionSerializer(many=True, help_text="The stale ones that are yours to decide.")
    jobs = StuckJobSerializer(many=True)


class Signals(Route):
    @route("list_signals", query=SignalFilters, gives={200: list_of(SignalSerializer)})
    def get(self, call: Call) -> Response:
        """For admins and managers, newest first."""
        rows = call.matching(lookups.signals(call.actor), kind="kind__in", project="project__slug")
        call.scope()
        if "open" in call.data:
            rows = rows.filter(settled_at__isnull=call.data["open"])
        return call.paged(SignalSerializer, rows)

    @route("send_signal", body=NewSignal, gives={201: SignalSerializer, 200: SignalSerializer})
    def post(self, call: Call) -> Response:
        """Flags the project's sources as due for review. 200 if the same one is still open."""
        call.actor.require(Can.SEND_SOURCES)
        signal, is_new = signals.send(
            actor=call.actor,
            scope=call.scope(),
            kind=call.data["kind"],
            description=call.data.get("description"),
        )
        return Response(shown(SignalSerializer, signal), status=201 if is_new else 200)


class DismissSignal(Route):
    @route("dismiss_signal", gives={200: SignalSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Needs the `decide` scope. Its sources stay due until they are audited."""
        return Response(shown(SignalSerializer, signals.dismiss(actor=call.actor, signal_id=id)))


class Attention(Route):
    @route("get_attention", gives={200: AttentionSerializer})
    def get(self, call: Call) -> Response:
        """Needs the `decide` scope. The newest 100 of each thing under Needs attention."""
        actor = call.actor
        actor.require(Can.DECIDE_MANAGED_LESSONS)
        lists = {
            "signals": (SignalSerializer, lookups.open_signals(actor)),
            "actions": (ActionSerializer, lookups.stale_actions(actor)),
            "jobs": (StuckJobSerializer, lookups.stuck_jobs(actor)),
        }
        return Response(
            {
                name: [shown(shape, row) for row in rows.order_by("-created_at")[:MOST_LISTED]]
                for name, (shape, rows) in lists.items()
            }
        )
