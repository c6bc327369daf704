"""Signals, and the one list of all that needs a person's attention."""

from types import SimpleNamespace
from uuid import UUID

from rest_framework import serializers as s

from governance.access import company_lookups, lookups, overlap_lookups, review_lookups
from governance.access.roles import Can
from governance.actions.sources import signals
from governance.api.base import Call, Hands, Paging, Reply, Route, route
from governance.api.fields import OPTIONAL, Input, Many, Output, Text
from governance.api.serializers.outcomes import ActionSerializer
from governance.api.serializers.overlaps import OverlapSerializer
from governance.api.serializers.review import FeedbackSerializer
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
    feedback = FeedbackSerializer(many=True, help_text="What waits for room in the daily drafts.")
    overlaps = OverlapSerializer(many=True, help_text="Conflicts between two instructions.")


class Signals(Route):
    @route("list_signals", Can.READ_ALL_FEEDBACK, Hands.NOTHING, query=SignalFilters)
    def get(self, call: Call) -> Reply[list[SignalSerializer]]:
        """For admins and managers, newest first."""
        rows = call.matching(lookups.signals(call.actor), "kind", "project")
        call.scope()
        if "open" in call.data:
            rows = rows.filter(settled_at__isnull=call.data["open"])
        return call.paged(rows)

    @route("send_signal", Can.SEND_SOURCES, Hands.NOTHING, body=NewSignal, status=(201, 200))
    def post(self, call: Call) -> Reply[SignalSerializer]:
        """Flags the project's sources as due for review. 200 if the same one is still open."""
        signal, is_new = signals.send(
            actor=call.actor,
            scope=call.scope(),
            kind=call.data["kind"],
            description=call.data.get("description"),
        )
        return Reply(signal, 201 if is_new else 200)


class DismissSignal(Route):
    @route("dismiss_signal", Can.EDIT_COMPANY_MEMORY, Hands.NOTHING)
    def post(self, call: Call, id: UUID) -> Reply[SignalSerializer]:
        """Needs the `decide` scope. Its sources stay due until they are audited."""
        return Reply(signals.dismiss(actor=call.actor, signal_id=id))


class Attention(Route):
    @route("get_attention", Can.DECIDE_MANAGED_LESSONS, Hands.NOTHING)
    def get(self, call: Call) -> Reply[AttentionSerializer]:
        """Needs the `decide` scope. The newest 100 of each thing under Needs attention."""
        lists = {
            "signals": lookups.open_signals(call.actor),
            "actions": review_lookups.stale_actions(call.actor),
            "jobs": company_lookups.stuck_jobs(call.actor),
            "feedback": review_lookups.waiting_feedback(call.actor),
            "overlaps": overlap_lookups.in_full(
                overlap_lookups.conflicting_instructions(call.actor)
            ),
        }
        newest = {name: rows.order_by("-created_at")[:MOST_LISTED] for name, rows in lists.items()}
        return Reply(SimpleNamespace(**newest))
