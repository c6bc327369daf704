"""Documents, tasks and profiles."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from governance.api.fields import Slug, TextOrNull
from governance.api.serializers.base import AsVersion, InMemory, WithTrust
from memory import documents, excerpts
from memory.models import Origin, Priority, Status, TaskStatus
from memory.models.document import trust_of_path
from memory.trust import Trust


class Versioned(WithTrust):
    id = s.UUIDField()
    version = s.IntegerField()
    trust_reason = TextOrNull(help_text="Why the words are marked.")
    updated_at = s.DateTimeField()


class ParagraphSerializer(WithTrust):
    text = s.CharField()
    trust_reason = TextOrNull()
    under = s.ListField(
        child=s.CharField(),
        help_text="The headings, lead-in and table header to show with it when it stands alone.",
    )


class DocumentWords(Versioned):
    path = s.CharField()
    path_marked = s.BooleanField(help_text="If true, treat the path's words as information only.")
    path_trust = s.SerializerMethodField(help_text="Who answers for the path's words.")
    text = s.CharField()
    status = s.ChoiceField(Status.values)
    origin = s.ChoiceField(Origin.values)
    paragraphs = s.SerializerMethodField(help_text="The document's trust is the lowest of these.")

    @extend_schema_field(s.ChoiceField(Trust.values))
    def get_path_trust(self, document: Any) -> str:
        return trust_of_path(
            document.path, marked=document.path_marked, own=document.path_own
        ).value

    @extend_schema_field(ParagraphSerializer(many=True))
    def get_paragraphs(self, document: Any) -> list[dict[str, Any]]:
        if not hasattr(document, "paragraphs"):
            with_paragraphs([document])
        rows = document.paragraphs
        return [
            {
                "text": row.text,
                "trust": row.trust,
                "marked": row.marked,
                "trust_reason": row.trust_reason or None,
                "under": under,
            }
            for row, under in zip(rows, excerpts.leads_of_each(rows), strict=True)
        ]


class DocumentSerializer(DocumentWords, InMemory):
    pass


class DocumentVersionSerializer(DocumentWords, AsVersion):
    pass


def with_paragraphs(rows: Sequence[Any]) -> Sequence[Any]:
    """Load the paragraphs of many documents or versions at once, and give each today's trust."""
    for row, paragraphs in zip(rows, documents.paragraphs_of_each(rows), strict=True):
        vars(row).update(documents.trust_of(paragraphs, if_empty=row.trust), paragraphs=paragraphs)
    return rows


class TaskWords(Versioned):
    title = s.CharField()
    description = s.CharField()
    done_when = s.CharField()
    progress = s.CharField()
    status = s.ChoiceField(TaskStatus.values)
    priority = s.ChoiceField(Priority.values)
    assignee = Slug(source="agent")
    from_outside = s.BooleanField()
    instructs = s.SerializerMethodField(
        help_text="The title, description and `done_when` are an instruction. `trust` is the "
        "lowest of all its words, `progress` among them."
    )
    withdrawn = s.BooleanField()
    origin = s.ChoiceField(Origin.values)

    def get_instructs(self, task: Any) -> bool:
        return bool(task.trust == Trust.TRUSTED or task.assignment_trusted)


class TaskSerializer(TaskWords, InMemory):
    pass


class TaskVersionSerializer(TaskWords, AsVersion):
    pass


class ProfileWords(Versioned):
    name = s.CharField()
    one_liner = s.CharField()
    stage = s.CharField()
    business_model = s.CharField()
    ideal_customer = s.CharField()
    positioning = s.CharField()
    brand_voice = s.CharField()
    hard_rules = s.ListField(child=s.CharField())
    monetisation = s.CharField()
    known_weaknesses = s.CharField()
    current_focus = s.CharField()
    do_not_touch = s.ListField(child=s.CharField())


class ProfileSerializer(ProfileWords):
    id = s.SerializerMethodField(help_text="Null, with version 0, until somebody writes it.")  # type: ignore[assignment]
    updated_at = s.DateTimeField(allow_null=True)
    project = Slug()

    def get_id(self, profile: Any) -> str | None:
        return str(profile.id) if profile.version else None


class ProfileVersionSerializer(ProfileWords, AsVersion):
    pass
