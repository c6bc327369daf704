"""Actions, episodes and the decision log."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.outcomes import outcomes, recommending
from governance.api.base import Call, Hands, Paging, Reply, Rights, Route, route, shown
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


def _for_people(call: Call) -> Rights:
    _require_person(call)
    return Can.READ, Can.DECIDE_MANAGED_LESSONS


class Actions(Route):
    @route("list_actions", Can.READ, Hands.ITEMS, query=ActionFilters)
    def get(self, call: Call) -> Reply[list[ActionSerializer]]:
        """Newest first. An agent gets its own."""
        rows = _placed(call, lookups.actions(call.actor, _within(call)))
        rows = call.matching(rows, "status", "priority")
        stale = {"status": ActionStatus.PENDING, "created_at__lte": timezone.now() - STALE_AFTER}
        return call.paged(_either(rows, call.data.get("stale"), stale))

    @route(
        "recommend_action", Can.SAVE_OWN_MEMORY, Hands.IN_ACTION, body=NewAction, status=(201, 200)
    )
    def post(self, call: Call) -> Reply[RecommendedSerializer]:
        """409 `do_not_touch` if it names an item on that list. 200 for one already waiting."""
        made = recommending.recommend(actor=call.actor, scope=call.scope(), fields=call.data)
        rules = [shown(RuleSerializer, rule) for rule in made.rules]
        return Reply(made.action, 201 if made.is_new else 200, ActionSerializer, {"rules": rules})


class OneAction(Route):
    @route("get_action", Can.READ, Hands.ITEMS, query=OfSubject)
    def get(self, call: Call, id: UUID) -> Reply[ActionSerializer]:
        """One action, with how it was decided."""
        return Reply(lookups.one(lookups.actions(call.actor, _within(call)), "action", id=id))


class ActionHistory(Route):
    @route("list_action_versions", _for_people, Hands.NOTHING, query=VersionPaging)
    def get(self, call: Call, id: UUID) -> Reply[list[ActionVersionSerializer]]:
        """For people: every version, newest first."""
        action = lookups.one(lookups.actions(call.actor), "action", id=id)
        return call.listing(*call.versions(action))


class Decide(Route):
    @route("decide_action", Can.DECIDE_MANAGED_LESSONS, Hands.NOTHING, body=Deciding)
    def post(self, call: Call, id: UUID) -> Reply[DecidedSerializer]:
        """Needs the `decide` scope. `applied` makes its episode."""
        action = recommending.decide(
            actor=call.actor, action_id=id, **call.pick("decision", "metrics_before"), **call.seen()
        )
        return Reply(action)


class Episodes(Route):
    @route("list_episodes", Can.READ, Hands.ITEMS, query=EpisodeFilters)
    def get(self, call: Call) -> Reply[list[EpisodeSerializer]]:
        """Newest first. An agent gets its own."""
        rows = _placed(call, lookups.episodes(call.actor, _within(call)))
        rows = _either(rows, call.data.get("measured"), {"measured_at__isnull": False})
        due = {"measured_at": None, "created_at__lte": timezone.now() - FOLLOW_UP_AFTER}
        return call.paged(_either(rows, call.data.get("due"), due))


class OneEpisode(Route):
    @route("get_episode", Can.READ, Hands.ITEMS, query=OfSubject)
    def get(self, call: Call, id: UUID) -> Reply[EpisodeSerializer]:
        """One episode, with each metric's change."""
        return Reply(lookups.one(lookups.episodes(call.actor, _within(call)), "episode", id=id))


class EpisodeHistory(Route):
    @route("list_episode_versions", _for_people, Hands.NOTHING, query=VersionPaging)
    def get(self, call: Call, id: UUID) -> Reply[list[EpisodeVersionSerializer]]:
        """For people: every version, newest first."""
        episode = lookups.one(lookups.episodes(call.actor), "episode", id=id)
        return call.listing(*call.versions(episode))


class RecordOutcome(Route):
    @route(
        "record_outcome",
        Can.SEND_OUTCOMES,
        Hands.ITEMS,
        query=OfSubject,
        body=NewOutcome,
        gives={200: _RECORDED},
    )
    def post(self, call: Call, id: UUID) -> Reply:
        """Give or correct the outcome. A key that reads no memory gets only `id` and `version`."""
        episode = outcomes.record(
            actor=call.actor, episode_id=id, fields=call.data, **call.pick("subject"), **call.seen()
        )
        if not call.actor.can(Can.READ):
            return Reply(episode, shape=OutcomeReceivedSerializer, handed=[])
        return Reply(episode, shape=EpisodeSerializer)


class Decisions(Route):
    @route("list_decisions", Can.READ, Hands.ITEMS, query=PagedLogFilters)
    def get(self, call: Call) -> Reply[list[DecisionSerializer]]:
        """The decision log, newest first. An agent gets its own."""
        page = call.page(_placed(call, decision_log.rows(call.actor, call.data, _within(call))))
        episodes = filter(None, map(decision_log.episode_of, page.rows))
        return replace(call.listing(page.rows, page.next_cursor), handed=[*page.rows, *episodes])


class DecisionsExport(Route):
    @route(
        "export_decisions",
        Can.READ,
        Hands.NOTHING,
        query=LogFilters,
        gives={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, call: Call) -> Any:
        """For people: the decision log as CSV, with a row for each metric."""
        _within(call)
        _require_person(call)
        actions = _placed(call, decision_log.rows(call.actor, call.data))
        return downloads.decisions(call.actor, actions)


def _within(call: Call) -> Scope | None:
    call.scope()
    return lookups.reach(call.actor, call.data.get("subject")) if call.actor.agent else None


def _require_person(call: Call) -> None:
    if call.actor.agent:
        raise Forbidden("Only people read this.")


def _placed(call: Call, rows: Any) -> Any:
    rows = call.matching(rows.filter(withdrawn=False), "agent", "project")
    return rows if call.actor.agent else call.matching(rows, "subject")


def _either(rows: Any, wanted: bool | None, match: dict[str, Any]) -> Any:
    return rows if wanted is None else rows.filter(**match) if wanted else rows.exclude(**match)
