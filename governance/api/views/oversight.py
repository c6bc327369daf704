from rest_framework import serializers as s

from governance.access import oversight_lookups
from governance.access.roles import Can
from governance.api.base import Call, Hands, Paging, Reply, Route, route
from governance.api.fields import Many, Text, Time, Until
from governance.api.serializers.company import AuditEventSerializer, ReceiptSerializer
from governance.models import Channel
from memory.models import ActorType


class ReceiptFilters(Paging):
    note = Many(s.UUIDField())
    session = s.UUIDField(required=False)
    agent = Text()


class AuditFilters(Paging):
    action = Text("Such as `note.created`.")
    actor = s.UUIDField(required=False)
    actor_type = s.ChoiceField(ActorType.values, required=False)
    channel = s.ChoiceField(Channel.values, required=False)
    key = Text("A key's public prefix.")
    target = s.UUIDField(
        required=False, help_text="An item's id. The proposals approved into it count too."
    )
    since = Time(required=False)
    until = Until(required=False)


class Receipts(Route):
    @route("list_receipts", Can.OVERSEE, Hands.NOTHING, query=ReceiptFilters)
    def get(self, call: Call) -> Reply[list[ReceiptSerializer]]:
        """For admins and auditors: which versions went to which agent and session."""
        rows = call.matching(oversight_lookups.receipts(call.actor), "note", "session", "agent")
        return call.paged(rows)


class AuditEvents(Route):
    @route("list_audit_events", Can.OVERSEE, Hands.NOTHING, query=AuditFilters)
    def get(self, call: Call) -> Reply[list[AuditEventSerializer]]:
        """For admins and auditors: every action, newest first."""
        return call.paged(oversight_lookups.audit_events(call.actor, **call.data))
