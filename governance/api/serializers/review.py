from rest_framework import serializers as s

from governance.api.fields import Output, Slug, TextOrNull
from governance.api.serializers.base import WithAuthor, WithTrust
from governance.api.serializers.notes import NoteSerializer
from governance.api.serializers.working import DocumentSerializer, TaskSerializer
from governance.models import Drafting, Event, ProposalStatus, ProposalType, Warned


class ProposalSerializer(WithTrust, WithAuthor):
    id = s.UUIDField()
    type = s.ChoiceField(ProposalType.values)
    status = s.ChoiceField(ProposalStatus.values)
    version = s.IntegerField()
    text = s.CharField()
    kind = TextOrNull(help_text="Null for a patch or a task.")
    tags = s.ListField(child=s.CharField())
    warnings = s.ListField(child=s.ChoiceField(Warned.values))
    agent = Slug()
    project = Slug()
    session = s.UUIDField(source="session_id", allow_null=True)
    feedback = s.ListField(source="feedback_ids", child=s.UUIDField())
    drafted_without_model = s.BooleanField()
    target = s.UUIDField(source="target_id", allow_null=True, help_text="The note to change.")
    target_version = s.IntegerField(allow_null=True)
    note = s.UUIDField(source="note_id", allow_null=True, help_text="What approval made.")
    source = s.UUIDField(source="source_id", allow_null=True)  # type: ignore[assignment]
    quote = TextOrNull(help_text="The words of the source or transcript that it was drawn from.")
    path = TextOrNull(help_text="The document to patch.")
    document = s.UUIDField(source="document_id", allow_null=True)
    old = TextOrNull(source="replaces", help_text="What `text` replaces, if not the whole.")
    appends = s.BooleanField()
    assignee = Slug()
    done_when = TextOrNull()
    priority = TextOrNull(source="task_priority")
    handed_over = s.UUIDField(source="handed_over_id", allow_null=True)
    task = s.UUIDField(source="task_id", allow_null=True, help_text="What approval made.")
    created_at = s.DateTimeField()
    decided_at = s.DateTimeField(allow_null=True)
    decided_by = TextOrNull(source="decided_by_name")
    decline_reason = TextOrNull()


class ReceivedSerializer(Output):
    id = s.UUIDField()


class DeclinedSerializer(Output):
    status = s.ChoiceField(ProposalStatus.values)


class ApprovedSerializer(DeclinedSerializer):
    note = NoteSerializer(allow_null=True)
    document = DocumentSerializer(allow_null=True)
    task = TaskSerializer(allow_null=True)


class FeedbackSerializer(WithAuthor):
    id = s.UUIDField()
    agent = Slug()
    event = s.ChoiceField(Event.values)
    text = s.CharField()
    task = s.UUIDField(source="task_id", allow_null=True)
    task_ref = TextOrNull()
    task_from_outside = s.BooleanField()
    session = s.UUIDField(source="session_id", allow_null=True)
    project = Slug()
    subject = TextOrNull(help_text="For people who read memory, and in answer to sending one.")
    url = TextOrNull()
    author = TextOrNull(source="said_by", help_text="The name that the sender gave.")
    drafting = s.ChoiceField(Drafting.values, help_text="`daily_limit` waits, and needs no retry.")
    drafting_error = TextOrNull()
    proposal = s.UUIDField(source="proposal_id", allow_null=True)
    created_at = s.DateTimeField()
