from datetime import datetime
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from rest_framework import serializers as s
from rest_framework.utils.urls import remove_query_param, replace_query_param

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import messages, transcripts
from governance.api.base import Call, Hands, Reply, Route, route
from governance.api.fields import OPTIONAL, Batch, Count, Input, Output, Text, Time
from governance.api.serializers.base import WithTrust
from governance.api.serializers.sessions import MessageSerializer
from governance.api.views.notes import OfSubject
from memory.models import MessageRole


class LocalTime(Time):
    """Keeps the sender's offset, which says what day it was for them."""

    def enforce_timezone(self, value: datetime) -> datetime:
        return value if value.tzinfo else super().enforce_timezone(value)


class IdOrTime(s.CharField):
    def to_internal_value(self, data: Any) -> Any:
        written = super().to_internal_value(data)
        try:
            return UUID(written)
        except ValueError:
            pass
        try:
            return Time().to_internal_value(written)
        except s.ValidationError:
            raise s.ValidationError("Give a message's id, or an ISO 8601 time.") from None


class NewMessage(Input):
    role = s.ChoiceField(MessageRole.values)
    content = Text("Up to 100,000 characters. Credentials are redacted.", required=True)
    speaker = Text()
    at = LocalTime(help_text="When it was said. Now, by default.", **OPTIONAL)
    outside = s.BooleanField(
        help_text="It holds a stranger's words, which marks the session from `at` on. A tool's "
        "message must say. A user's message in a subject's session is outside by default.",
        **OPTIONAL,
    )
    tool = Text("The tool's name.")
    external_id = Text("Your own id. A message sent again with it isn't stored twice.")
    metadata = s.JSONField(**OPTIONAL)


class NewMessages(Input):
    messages = Batch(NewMessage(), messages.BATCH)


class Reading(OfSubject):
    around = IdOrTime(required=False, help_text="A message's id or a time, to have in the middle.")
    limit = Count(500, required=False, default=50)
    cursor = s.IntegerField(min_value=0, max_value=2**31 - 1, required=False)


class StoredMessageSerializer(WithTrust):
    id = s.UUIDField()


class StoredMessagesSerializer(Output):
    results = StoredMessageSerializer(many=True)


class TranscriptSerializer(Output):
    results = MessageSerializer(many=True)
    next = s.URLField(allow_null=True)
    previous = s.URLField(allow_null=True)


class Messages(Route):
    @route("list_messages", Can.READ, Hands.IN_ACTION, query=Reading)
    def get(self, call: Call, id: UUID) -> Reply[TranscriptSerializer]:
        """A transcript, oldest first. An outside message marks the session that reads it."""
        stretch = transcripts.read(
            actor=call.actor,
            session=lookups.session_to_read(call.actor, id, **call.pick("subject")),
            start=call.data.get("cursor", 0),
            **call.pick("limit", "around"),
        )
        address = remove_query_param(call.request.build_absolute_uri(), "around")
        onward = {
            name: None if position is None else replace_query_param(address, "cursor", position)
            for name, position in (("next", stretch.later), ("previous", stretch.earlier))
        }
        return Reply(SimpleNamespace(results=stretch.messages, **onward))

    @route("add_messages", Can.SAVE_OWN_MEMORY, Hands.NOTHING, body=NewMessages, status=201)
    def post(self, call: Call, id: UUID) -> Reply[StoredMessagesSerializer]:
        """Add up to 500 messages to a transcript: all of them, or none."""
        stored = messages.add(actor=call.actor, session_id=id, messages=call.data["messages"])
        results = [{"id": str(m.id), "trust": str(m.trust), "marked": m.marked} for m in stored]
        return Reply({"results": results})
