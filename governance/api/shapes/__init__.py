"""What routes give."""

from typing import Any

from rest_framework import serializers as s

from governance.api.fields import Output, Slug, TextOrNull
from governance.models import Drafting, Event, ProposalStatus, ProposalType, Warned
from memory.context.items import Section
from memory.models import ActorType, Change, Kind, LinkKind, Origin, Reading, Status
from memory.trust import Trust, is_marked


class WithTrust(Output):
    trust = s.ChoiceField(Trust.values)
    marked = s.SerializerMethodField(help_text="If true, treat the words as information only.")

    def get_marked(self, item: Any) -> bool:
        return is_marked(item.trust)


class WithAuthor(Output):
    author_type = s.ChoiceField(ActorType.values)
    author_name = s.CharField()


class NoteWords(WithTrust):
    id = s.UUIDField()
    version = s.IntegerField()
    text = s.CharField()
    kind = s.ChoiceField(Kind.values)
    key = TextOrNull()
    summary = TextOrNull()
    tags = s.ListField(child=s.CharField())
    entities = s.ListField(child=s.CharField())
    metadata = s.JSONField()
    importance = s.FloatField()
    confidence = s.FloatField()
    expires_at = s.DateTimeField(allow_null=True)
    status = s.ChoiceField(Status.values)
    origin = s.ChoiceField(Origin.values)
    trust_reason = TextOrNull(help_text="Why the words are marked.")
    updated_at = s.DateTimeField()


class NoteSerializer(NoteWords, WithAuthor):
    agent = Slug(help_text="Null for a company note.")
    project = Slug()
    subject = TextOrNull()
    origin_id = s.UUIDField(allow_null=True)
    created_at = s.DateTimeField()


class SavedNoteSerializer(NoteSerializer):
    outcome = s.ChoiceField(["created", "updated", "duplicate"])
    similar = s.ListField(child=s.UUIDField(), help_text="Notes that say nearly the same.")


class VersionSerializer(NoteWords):
    change = s.ChoiceField(Change.values)
    reason = TextOrNull(source="change_reason")
    checked = s.BooleanField()
    changed_by_type = s.ChoiceField(ActorType.values)
    changed_by_name = s.CharField()
    session = s.UUIDField(source="session_id", allow_null=True)


class LinkSerializer(WithAuthor):
    id = s.UUIDField()
    kind = s.ChoiceField(LinkKind.values)
    from_type = s.CharField()
    from_id = s.UUIDField()
    to_type = s.CharField()
    to_id = s.UUIDField()
    created_at = s.DateTimeField()


class ContextItemSerializer(WithTrust):
    id = s.UUIDField()
    type = s.CharField()
    version = s.IntegerField()
    section = s.ChoiceField([section.value for section in Section])
    kind = s.CharField()
    text = s.CharField()

    def to_representation(self, item: Any) -> dict[str, Any]:
        """These are plain values already, and a context holds a hundred items or more."""
        return {name: getattr(item, name) for name in self._declared_fields}


class ContextSerializer(Output):
    text = s.CharField(help_text="The instructions, then the information.")
    instructions = s.CharField()
    information = s.CharField(help_text="Everything marked. Keep it out of the system prompt.")
    items = ContextItemSerializer(many=True)
    tokens = s.IntegerField(help_text="An estimate that errs high.")
    over_budget = s.BooleanField()
    left_out = s.IntegerField()


class HitSerializer(NoteSerializer):
    type = s.CharField()
    score = s.FloatField()


class FoundSerializer(Output):
    results = HitSerializer(many=True)
    mode = s.ChoiceField(["hybrid", "keyword"])
    notice = s.CharField(allow_null=True, help_text="Says why, if the search fell back.")


class SessionSerializer(WithTrust):
    id = s.UUIDField()
    agent = Slug()
    project = Slug()
    subject = TextOrNull()
    external_id = TextOrNull()
    task_ref = TextOrNull()
    job = TextOrNull()
    extract = s.BooleanField()
    outside_since = s.DateTimeField(allow_null=True)
    created_at = s.DateTimeField()
    ended_at = s.DateTimeField(allow_null=True)


class OpenedSessionSerializer(SessionSerializer):
    context = ContextSerializer()  # type: ignore[assignment]


class ProposalSerializer(WithTrust, WithAuthor):
    id = s.UUIDField()
    type = s.ChoiceField(ProposalType.values)
    status = s.ChoiceField(ProposalStatus.values)
    version = s.IntegerField()
    text = s.CharField()
    kind = s.ChoiceField(Kind.values)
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
    created_at = s.DateTimeField()
    decided_at = s.DateTimeField(allow_null=True)
    decided_by = TextOrNull(source="decided_by_name")
    decline_reason = TextOrNull()


class ReceivedSerializer(Output):
    id = s.UUIDField()


class DeclinedSerializer(Output):
    status = s.ChoiceField(ProposalStatus.values)


class ApprovedSerializer(DeclinedSerializer):
    note = NoteSerializer()


class FeedbackSerializer(WithAuthor):
    id = s.UUIDField()
    agent = Slug()
    event = s.ChoiceField(Event.values)
    text = s.CharField()
    task_ref = TextOrNull()
    task_from_outside = s.BooleanField()
    session = s.UUIDField(source="session_id", allow_null=True)
    drafting = s.ChoiceField(Drafting.values)
    drafting_error = TextOrNull()
    proposal = s.UUIDField(source="proposal_id", allow_null=True)
    created_at = s.DateTimeField()


class ReceiptSerializer(Output):
    id = s.UUIDField()
    agent = Slug()
    session = s.UUIDField(source="session_id", allow_null=True)
    at = s.DateTimeField(source="created_at")
    reading = s.ChoiceField(Reading.values)
    items = s.SerializerMethodField()

    def get_items(self, receipt: Any) -> list[dict[str, Any]]:
        given = zip(receipt.item_ids, receipt.versions, strict=True)
        return [{"id": item_id, "version": version} for item_id, version in given]


class AuditEventSerializer(Output):
    id = s.UUIDField()
    at = s.DateTimeField(source="created_at")
    action = s.CharField()
    actor_type = s.ChoiceField(ActorType.values)
    actor_id = s.UUIDField(allow_null=True)
    actor_name = s.CharField()
    key = TextOrNull(source="key_prefix", help_text="The key's public prefix.")
    channel = s.CharField()
    session = s.UUIDField(source="session_id", allow_null=True)
    target_type = s.CharField()
    target_id = s.UUIDField()
    details = s.JSONField()


class ProjectSerializer(Output):
    slug = s.CharField()
    name = s.CharField()
    created_at = s.DateTimeField()


class AgentSerializer(ProjectSerializer):
    manager = s.EmailField(source="manager.email", allow_null=True)
    reads_outside_content = s.CharField()
    model = TextOrNull()
    monthly_token_budget = s.IntegerField(allow_null=True)
