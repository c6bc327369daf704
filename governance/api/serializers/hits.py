"""What a search gives. Every hit has the same core, and then the fields of its type."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers as s

from governance.actions.items.searching import Found
from governance.api.base import shown
from governance.api.fields import Output, Slug, TextOrNull
from governance.api.serializers.base import InMemory, WithStanding
from governance.api.serializers.notes import NoteSerializer
from governance.api.serializers.outcomes import EpisodeSerializer
from governance.api.serializers.working import TaskSerializer
from memory.models import MessageRole, Origin
from memory.search.results import Result
from memory.trust import Trust, is_marked, standing_of


class ExplanationSerializer(Output):
    parts = s.DictField(
        child=s.FloatField(),
        help_text="What each signal added to the score: `keyword`, `meaning`, `neighbours`, "
        "`coverage`, `named`, `time`, `tokens`, `nearby_tokens`, `phrasing`, `newer` and `rerank`.",
    )
    matched = s.ListField(child=s.CharField(), help_text="The query's words that it has.")
    similarity = s.FloatField(allow_null=True, help_text="The cosine, if it was measured.")


class PeriodSerializer(Output):
    words = s.CharField()
    spans = s.ListField(
        child=s.ListField(child=s.DateField()), help_text="First and last days, likeliest first."
    )


class ReadingSerializer(Output):
    terms = s.SerializerMethodField()
    period = PeriodSerializer(allow_null=True)

    def get_terms(self, query: Any) -> list[str]:
        return [term.words for term in query.terms]


class Hit(WithStanding):
    """Declares what every hit has. `as_hit` fills these in, so the item needn't have them."""

    type = s.CharField(required=False)
    score = s.FloatField(required=False)
    text = s.CharField(
        source="passage",
        required=False,
        help_text="A note whole, or else the passage that matched.",
    )
    snippet = s.CharField(required=False)
    explain = ExplanationSerializer(required=False)


class HitSerializer(Hit, NoteSerializer):
    pass


class DocumentHitSerializer(Hit, InMemory):
    id = s.UUIDField()
    version = s.IntegerField()
    path = s.CharField()
    path_marked = s.BooleanField(help_text="If true, treat the path's words as information only.")
    path_trust = s.ChoiceField(Trust.values, help_text="Who answers for the path's words.")
    origin = s.ChoiceField(Origin.values)


class MessageHitSerializer(Hit):
    id = s.UUIDField()
    session = s.UUIDField(source="session_id")
    agent = Slug()
    project = Slug()
    subject = TextOrNull()
    role = s.ChoiceField(MessageRole.values)
    speaker = TextOrNull()
    at = s.DateTimeField()
    outside = s.BooleanField()
    external_id = TextOrNull()
    metadata = s.JSONField()
    origin = s.ChoiceField(Origin.values, default=Origin.SESSION.value)


class TaskHitSerializer(Hit, TaskSerializer):
    pass


class ProfileHitSerializer(Hit):
    id = s.UUIDField()
    version = s.IntegerField()
    project = Slug()
    origin = s.ChoiceField(Origin.values, default=Origin.PERSON.value)


class SourceHitSerializer(Hit, InMemory):
    id = s.UUIDField()
    title = s.CharField()
    url = TextOrNull()
    origin = s.ChoiceField(Origin.values)


class EpisodeHitSerializer(Hit, EpisodeSerializer):
    pass


_SHAPES: dict[str, Any] = {
    "note": HitSerializer,
    "document": DocumentHitSerializer,
    "message": MessageHitSerializer,
    "source": SourceHitSerializer,
    "episode": EpisodeHitSerializer,
    "task": TaskHitSerializer,
    "profile": ProfileHitSerializer,
}


@extend_schema_field(PolymorphicProxySerializer("AnyHit", _SHAPES, "type"))
class AnyHit(s.JSONField):
    pass


class FoundSerializer(Output):
    results = s.ListField(child=AnyHit())
    mode = s.ChoiceField(["hybrid", "keyword"])
    notice = s.CharField(allow_null=True, help_text="Says why, if the search fell back.")
    reranked = s.BooleanField()
    explain = ReadingSerializer(required=False, help_text="How the query was read.")


def as_found(found: Found, *, explain: bool) -> dict[str, Any]:
    reply: dict[str, Any] = {
        "results": [as_hit(result, explain) for result in found.results],
        "mode": found.mode,
        "notice": found.notice,
        "reranked": found.reranked,
    }
    return reply | {"explain": shown(ReadingSerializer, found.query)} if explain else reply


def as_hit(result: Result, explain: bool = False) -> dict[str, Any]:
    """Return a hit. A type with no serializer gets a profile's, which has only what all have."""
    hit = shown(_SHAPES.get(result.hit.type, ProfileHitSerializer), result.item) | {
        "type": result.hit.type,
        "score": result.hit.score,
        "text": result.text,
        "snippet": result.snippet,
        "trust": result.trust,
        "marked": is_marked(result.trust),
        "standing": standing_of(result.trust).value,
    }
    return hit | {"explain": shown(ExplanationSerializer, result.hit)} if explain else hit
