"""Actions, episodes and the decision log."""

from typing import Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import reading
from governance.actions.outcomes import outcomes, recommending
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Count, Input, Many, Text, Time, Until
from governance.api.serializers.outcomes import (
    ActionSerializer,
    ActionVersionSerializer,
    DecidedSerializer,
    DecisionSerializer,
    EpisodeSerializer,
    EpisodeVersionSerializer,
    OutcomeReceivedSerializer,
    RecommendedSerializer,
    RuleSerializer,
)
from governance.api.views.notes import OfSubject, VersionPaging
from governance.errors import Forbidden
from governance.reports import decision_log, downloads
from memory.models import ActionStatus, Priority
from memory.models.action import FOLLOW_UP_AFTER, STALE_AFTER
from memory.scope import Scope


def _metrics() -> s.JSONField:
    return s.JSONField(help_text='Names with numbers, such as {"late parcels": 42}.', **OPTIONAL)


class NewAction(Input):
    title = Text("Up to 200 characters.", required=True)
    description = Text()
    priority = s.ChoiceField(Priority.values, **OPTIONAL)
    metrics_before = _metrics()
    project = Text()
    subject = Text()


class Deciding(Input):
    version = Count(help_text="The version of the action that you read.")
    decision = s.ChoiceField(["approved", "rejected", "applied"])
    reason = Text("The agent reads this.")
    metrics_before = _metrics()


class NewOutcome(Input):
    outcome = Text("What was observed, in words.")
    metrics_after = _metrics()
    metrics_before = _metrics()
    version = Count(help_text="Any but the present is a 409.", **OPTIONAL)


class Placed(OfSubject):
    agent = Text()
    project = Text()


class ActionFilters(Paging, Placed):
    status = Many(s.ChoiceField(ActionStatus.values))
    priority = Many(s.ChoiceField(Priority.values))
    stale = s.BooleanField(**OPTIONAL)


class EpisodeFilters(Paging, Placed):
    measured = s.BooleanField(**OPTIONAL)
    due = s.BooleanField(help_text="Applied 14 days ago or more, with no outcome.", **OPTIONAL)


class LogFilters(Placed):
    decision = Many(s.ChoiceField(ActionStatus.values), "By default, all but `pending`.")
    priority = Many(s.ChoiceField(Priority.values))
    measured = s.BooleanField(**OPTIONAL)
    since = Time(required=False)
    until = Until(required=False)


class PagedLogFilters(Paging, LogFilters):
    pass


_RECORDED = PolymorphicProxySerializer(
    "RecordedOutcome", [EpisodeSerializer, OutcomeReceivedSerializer], None
)


class Actions(Route):
    @route("list_actions", query=ActionFilters, gives={200: list_of(ActionSerializer)})
    def get(self, call: Call) -> Response:
        """Newest first. An agent gets its own."""
        rows = _placed(call, lookups.actions(call.actor, _within(call)))
        rows = call.matching(rows, status="status__in", priority="priority__in")
        stale = {"status": ActionStatus.PENDING, "created_at__lte": timezone.now() - STALE_AFTER}
        return _handed(call, ActionSerializer, _either(rows, call.data.get("stale"), stale))

    @route(
        "recommend_action", body=NewAction, gives=dict.fromkeys([201, 200], RecommendedSerializer)
    )
    def post(self, call: Call) -> Response:
        """409 `do_not_touch` if it names an item on that list. 200 for one already waiting."""
        call.actor.require(Can.SAVE_OWN_MEMORY)
        made = recommending.recommend(actor=call.actor, scope=call.scope(), fields=call.data)
        rules = [shown(RuleSerializer, rule) for rule in made.rules]
        reply = shown(ActionSerializer, made.action) | {"rules": rules}
        return Response(reply, status=201 if made.is_new else 200)


class OneAction(Route):
    @route("get_action", query=OfSubject, gives={200: ActionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """One action, with how it was decided."""
        action = lookups.one(lookups.actions(call.actor, _within(call)), "action", id=id)
        reading.hand_over(call.actor, [action])
        return Response(shown(ActionSerializer, action))


class ActionHistory(Route):
    @route(
        "list_action_versions", query=VersionPaging, gives={200: list_of(ActionVersionSerializer)}
    )
    def get(self, call: Call, id: UUID) -> Response:
        """For people: every version, newest first."""
        action = lookups.one(lookups.actions(_person(call)), "action", id=id)
        return call.listing(ActionVersionSerializer, *call.versions(action))


class Decide(Route):
    @route("decide_action", body=Deciding, gives={200: DecidedSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Needs the `decide` scope. `applied` makes its episode."""
        action = recommending.decide(
            actor=call.actor,
            action_id=id,
            seen_version=call.data["version"],
            **call.pick("decision", "reason", "metrics_before"),
        )
        return Response(shown(DecidedSerializer, action))


class Episodes(Route):
    @route("list_episodes", query=EpisodeFilters, gives={200: list_of(EpisodeSerializer)})
    def get(self, call: Call) -> Response:
        """Newest first. An agent gets its own."""
        rows = _placed(call, lookups.episodes(call.actor, _within(call)))
        rows = _either(rows, call.data.get("measured"), {"measured_at__isnull": False})
        due = {"measured_at": None, "created_at__lte": timezone.now() - FOLLOW_UP_AFTER}
        return _handed(call, EpisodeSerializer, _either(rows, call.data.get("due"), due))


class OneEpisode(Route):
    @route("get_episode", query=OfSubject, gives={200: EpisodeSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """One episode, with each metric's change."""
        episode = lookups.one(lookups.episodes(call.actor, _within(call)), "episode", id=id)
        reading.hand_over(call.actor, [episode])
        return Response(shown(EpisodeSerializer, episode))


class EpisodeHistory(Route):
    @route(
        "list_episode_versions", query=VersionPaging, gives={200: list_of(EpisodeVersionSerializer)}
    )
    def get(self, call: Call, id: UUID) -> Response:
        """For people: every version, newest first."""
        episode = lookups.one(lookups.episodes(_person(call)), "episode", id=id)
        return call.listing(EpisodeVersionSerializer, *call.versions(episode))


class RecordOutcome(Route):
    @route("record_outcome", query=OfSubject, body=NewOutcome, gives={200: _RECORDED})
    def post(self, call: Call, id: UUID) -> Response:
        """Give or correct the outcome. A key that reads no memory gets only `id` and `version`."""
        episode = outcomes.record(
            actor=call.actor,
            episode_id=id,
            fields=call.data,
            seen_version=call.data.get("version"),
            **call.pick("subject"),
        )
        if not call.actor.can(Can.READ):
            return Response(shown(OutcomeReceivedSerializer, episode))
        reading.hand_over(call.actor, [episode])
        return Response(shown(EpisodeSerializer, episode))


class Decisions(Route):
    @route("list_decisions", query=PagedLogFilters, gives={200: list_of(DecisionSerializer)})
    def get(self, call: Call) -> Response:
        """The decision log, newest first. An agent gets its own."""
        page = call.page(_placed(call, decision_log.rows(call.actor, call.data, _within(call))))
        episodes = filter(None, map(decision_log.episode_of, page.rows))
        reading.hand_over(call.actor, [*page.rows, *episodes])
        return call.listing(DecisionSerializer, page.rows, page.next_cursor)


class DecisionsExport(Route):
    @route("export_decisions", query=LogFilters, gives={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, call: Call) -> Any:
        """For people: the decision log as CSV, with a row for each metric."""
        _within(call)
        actions = _placed(call, decision_log.rows(_person(call), call.data))
        return downloads.decisions(call.actor, actions)


def _within(call: Call) -> Scope | None:
    call.actor.require(Can.READ)
    call.scope()
    return lookups.reach(call.actor, call.data.get("subject")) if call.actor.agent else None


def _person(call: Call) -> Any:
    if call.actor.agent:
        raise Forbidden("Only people read this.")
    return call.actor


def _placed(call: Call, rows: Any) -> Any:
    rows = call.matching(rows.filter(withdrawn=False), agent="agent__slug", project="project__slug")
    return rows if call.actor.agent else call.matching(rows, subject="subject")


def _either(rows: Any, wanted: bool | None, match: dict[str, Any]) -> Any:
    return rows if wanted is None else rows.filter(**match) if wanted else rows.exclude(**match)


def _handed(call: Call, shape: Any, rows: Any) -> Response:
    page = call.page(rows)
    reading.hand_over(call.actor, page.rows)
    return call.listing(shape, page.rows, page.next_cursor)
