"""Documents, tasks and profiles."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from governance.api.fields import Slug, TextOrNull
from governance.api.shapes.base import AsVersion, InMemory, WithTrust
from memory import documents
from memory.models import Origin, Priority, Status, TaskStatus


class Versioned(WithTrust):
    id = s.UUIDField()
    version = s.IntegerField()
    trust_reason = TextOrNull(help_text="Why the words are marked.")
    updated_at = s.DateTimeField()


class ParagraphSerializer(WithTrust):
    text = s.CharField()
    trust_reason = TextOrNull()


class DocumentWords(Versioned):
    path = s.CharField()
    path_marked = s.BooleanField(help_text="If true, treat the path's words as information only.")
    text = s.CharField()
    status = s.ChoiceField(Status.values)
    origin = s.ChoiceField(Origin.values)
    paragraphs = s.SerializerMethodField(help_text="The document's trust is the lowest of these.")

    @extend_schema_field(ParagraphSerializer(many=True))
    def get_paragraphs(self, document: Any) -> list[dict[str, Any]]:
        if not hasattr(document, "paragraphs"):
            with_paragraphs([document])
        return [
            {
                "text": row.text,
                "trust": row.trust,
                "marked": row.marked,
                "trust_reason": row.trust_reason or None,
            }
            for row in document.paragraphs
        ]


class DocumentSerializer(DocumentWords, InMemory):
    pass


class DocumentVersionSerializer(DocumentWords, AsVersion):
    pass


def with_paragraphs(rows: Sequence[Any]) -> Sequence[Any]:
    """Load them for many documents or versions at once, and give each the trust it has today."""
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
    withdrawn = s.BooleanField()
    origin = s.ChoiceField(Origin.values)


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
