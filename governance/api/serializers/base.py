from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from governance.api.fields import Output, Slug, TextOrNull
from memory.models import ActorType, Change
from memory.trust import Standing, Trust, is_marked, standing_of


class WithTrust(Output):
    trust = s.ChoiceField(Trust.values)
    marked = s.SerializerMethodField(help_text="If true, treat the words as information only.")

    def get_marked(self, item: Any) -> bool:
        return is_marked(item.trust)


class WithStanding(WithTrust):
    standing = s.SerializerMethodField(
        help_text="Only an `instruction` belongs in the system prompt. `own` words are the "
        "agent's own notes, and `information` is marked."
    )

    @extend_schema_field(s.ChoiceField(Standing.values))
    def get_standing(self, item: Any) -> str:
        return standing_of(item.trust).value


class WithAuthor(Output):
    author_type = s.ChoiceField(ActorType.values)
    author_name = s.CharField()


class InMemory(WithAuthor):
    agent = Slug(help_text="Null for what every agent reads.")
    project = Slug()
    subject = TextOrNull()
    created_at = s.DateTimeField()


class AsVersion(Output):
    change = s.ChoiceField(Change.values)
    reason = TextOrNull(source="change_reason")
    checked = s.BooleanField()
    changed_by_type = s.ChoiceField(ActorType.values)
    changed_by_name = s.CharField()
    session = s.UUIDField(source="session_id", allow_null=True)
