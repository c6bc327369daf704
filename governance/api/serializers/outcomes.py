from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from governance.actions.oversight import leftovers
from governance.api.base import shown
from governance.api.fields import Output, Slug, TextOrNull
from governance.api.serializers.base import AsVersion, InMemory, WithAuthor, WithTrust
from governance.models import Effect, Reflection, ReflectionStatus
from governance.reports import decision_log
from memory.models import Action, ActionStatus, Origin, Priority, Urgency


def _metrics() -> s.DictField:
    return s.DictField(child=s.FloatField(), help_text="Names with numbers.")


class ActionVersionSerializer(WithTrust, AsVersion):
    version = s.IntegerField()
    title = s.CharField()
    description = TextOrNull()
    status = s.ChoiceField(ActionStatus.values)
    updated_at = s.DateTimeField()


class ActionSerializer(WithTrust, InMemory):
    id = s.UUIDField()
    version = s.IntegerField()
    title = s.CharField()
    description = TextOrNull()
    priority = s.ChoiceField(Priority.values)
    metrics_before = _metrics()
    status = s.ChoiceField(ActionStatus.values)
    stale = s.BooleanField(help_text="Undecided for two days or more.")
    urgency = s.ChoiceField(Urgency.values, allow_null=True)
    decided_at = s.DateTimeField(allow_null=True)
    decided_by = TextOrNull(source="decided_by_name")
    reason = TextOrNull(source="decision_reason")
    episode = s.SerializerMethodField()
    withdrawn = s.BooleanField()

    @extend_schema_field(s.UUIDField(allow_null=True))
    def get_episode(self, action: Action) -> str | None:
        episode = decision_log.episode_of(action) if action.decided_at else None
        return str(episode.id) if episode else None


class RuleSerializer(WithTrust):
    id = s.UUIDField(help_text="The note's, or for a hard rule the profile's.")
    kind = s.ChoiceField(["hard_rule", "anti_pattern", "constraint"])
    text = s.CharField()


class RecommendedSerializer(ActionSerializer):
    rules = RuleSerializer(many=True, required=False, help_text="Check the action against these.")


class ShiftSerializer(Output):
    metric = s.CharField()
    before = s.FloatField(allow_null=True)
    after = s.FloatField(allow_null=True)
    difference = s.FloatField(allow_null=True)
    percent = s.FloatField(allow_null=True, help_text="Null from zero, or with a negative value.")


class OutcomeWords(WithTrust):
    version = s.IntegerField()
    summary = s.CharField()
    outcome = TextOrNull()
    metrics_before = _metrics()
    metrics_after = _metrics()
    measured_at = s.DateTimeField(allow_null=True)


class EpisodeVersionSerializer(OutcomeWords, AsVersion):
    updated_at = s.DateTimeField()


class EpisodeSerializer(OutcomeWords, InMemory):
    id = s.UUIDField()
    action = s.UUIDField(source="action_id")
    changes = ShiftSerializer(source="shifts", many=True)
    follow_up_at = s.DateTimeField()
    follow_up_due = s.BooleanField()
    origin = s.ChoiceField(Origin.values)
    withdrawn = s.BooleanField()


class OutcomeReceivedSerializer(Output):
    id = s.UUIDField()
    version = s.IntegerField()


class WithEpisode(Output):
    episode = s.SerializerMethodField()

    @extend_schema_field(EpisodeSerializer(allow_null=True))
    def get_episode(self, action: Action) -> Any:
        episode = decision_log.episode_of(action)
        return shown(EpisodeSerializer, episode) if episode else None


class DecidedSerializer(WithEpisode):
    id = s.UUIDField()
    status = s.ChoiceField(ActionStatus.values)
    version = s.IntegerField()


class DecisionSerializer(WithEpisode):
    action = ActionSerializer(source="*")
    decision = s.ChoiceField(ActionStatus.values, source="status")
    approved_at = s.DateTimeField(allow_null=True, help_text="Kept after a later decision.")
    approved_by = s.CharField(allow_null=True)


class ConclusionSerializer(Output):
    effect = s.ChoiceField(Effect.values)
    note = s.UUIDField(source="note_id")
    version = s.IntegerField(source="note_version")
    episodes = s.ListField(source="episode_ids", child=s.UUIDField())


class ReflectionSerializer(WithAuthor):
    id = s.UUIDField()
    agent = Slug()
    project = Slug()
    status = s.ChoiceField(ReflectionStatus.values)
    error = TextOrNull()
    scheduled_for = s.DateTimeField(allow_null=True)
    with_model = s.BooleanField()
    rejected = s.IntegerField(help_text="The model's conclusions that broke a rule.")
    notes = ConclusionSerializer(source="conclusions", many=True, help_text="What it did.")
    created_at = s.DateTimeField()
    finished_at = s.DateTimeField(allow_null=True)


class LeftoverSerializer(Output):
    note = s.UUIDField(source="note.id")
    reason = s.ChoiceField([reason.value for reason in leftovers.Stays])
    detail = s.CharField(source="why")


class RolledBackSerializer(ReflectionSerializer):
    stayed = s.SerializerMethodField(help_text="Its notes that the agent still gets, and why.")

    @extend_schema_field(LeftoverSerializer(many=True))
    def get_stayed(self, run: Reflection) -> list[Any]:
        return [shown(LeftoverSerializer, one) for one in leftovers.of_reflection(run)]


class NothingNewSerializer(Output):
    id = s.UUIDField(allow_null=True)
    status = s.ChoiceField(["nothing_new"])
