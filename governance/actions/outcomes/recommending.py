"""An agent recommends an action, and a person decides it."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from governance import jobs
from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes, notifications
from governance.actions.items import reading
from governance.actions.outcomes import outcomes
from governance.errors import Conflict, Forbidden, Invalid
from governance.lib import locks, validation
from governance.models import AuditEvent
from governance.rules import guardrails, metrics, vetting
from governance.rules.guardrails import Rule
from governance.rules.vetting import Verdict
from memory.models import Action, ActionStatus, Change, Priority, Reading, Urgency
from memory.models.action import PRESSING, STALE_AFTER, URGENT_AFTER
from memory.scope import Scope
from memory.text.cleaning import lesson_fingerprint
from memory.trust import Trust

DESCRIPTION_LENGTH = 5000
# What each status may become.
NEXT: dict[str, tuple[ActionStatus, ...]] = {
    ActionStatus.PENDING: (ActionStatus.APPROVED, ActionStatus.REJECTED, ActionStatus.APPLIED),
    ActionStatus.APPROVED: (ActionStatus.APPLIED, ActionStatus.REJECTED),
}


class Recommended(NamedTuple):
    action: Action
    is_new: bool
    rules: list[Rule]


def cleaned(fields: Mapping[str, Any]) -> dict[str, Any]:
    title = validation.words(fields.get("title"), "title", validation.NAME_LENGTH, required=True)
    return {
        "title": " ".join(title.split()),
        "fingerprint": lesson_fingerprint(title),
        "description": validation.words(
            fields.get("description"), "description", DESCRIPTION_LENGTH
        ),
        "priority": validation.choice(
            fields.get("priority", Priority.MEDIUM), "priority", Priority
        ),
        "metrics_before": metrics.cleaned(fields.get("metrics_before"), "metrics_before"),
    }


def recommend(*, actor: Actor, scope: Scope, fields: Mapping[str, Any]) -> Recommended:
    """The same title again returns the one that is waiting, as it is."""
    actor.require(Can.SAVE_OWN_MEMORY)
    action = Action(**scope.as_owner, **cleaned(fields), **actor.as_author)
    guardrails.require_untouched(scope, action.text)
    # Before the lock, as it may wait for an embedder. A key that only writes is told of none.
    rules = guardrails.nearest(scope, action.text) if actor.can(Can.READ) else []
    with transaction.atomic():
        item_writes.begin(actor, scope.agent_id)
        earlier = waiting_twin(action)
        if earlier is None:
            _add(actor, action)
        reading.leave_receipt(actor, Reading.LOOKUP, [*rules, *([earlier] if earlier else ())])
    return Recommended(earlier or action, earlier is None, rules)


def waiting_twin(action: Action) -> Action | None:
    same = Action.objects.filter(**action.scope.as_owner, fingerprint=action.fingerprint)
    return same.filter(status=ActionStatus.PENDING, withdrawn=False).exclude(id=action.id).first()


@transaction.atomic
def decide(
    *,
    actor: Actor,
    action_id: UUID,
    seen_version: int,
    decision: str,
    reason: str | None = None,
    metrics_before: Any = None,
    checked: bool = False,
) -> Action:
    """Deciding raises no trust. Only the check does, and it covers the action's own words."""
    actor.require(Can.DECIDE_MANAGED_LESSONS)
    rows = Action.objects.filter(company=actor.company).select_related("agent")
    action = lookups.one(rows, "action", id=action_id)
    if not verbs.may_decide_action(actor, action):
        raise Forbidden("You aren't one of the people who decide this agent's actions.")
    if decision not in NEXT[ActionStatus.PENDING]:
        raise Invalid("The decision is one of: approved, rejected, applied.", field="decision")
    reason = validation.words(reason, "reason", validation.REASON_LENGTH)
    given = metrics.named_as(
        metrics.cleaned(metrics_before, "metrics_before"), action.metrics_before
    )
    item_writes.take(actor, action, None)
    if action.withdrawn:
        raise Conflict("This action was withdrawn.")
    if decision not in NEXT.get(action.status, ()):
        said = f"{action.decided_by_name} has already {action.status} this."
        raise Conflict(said, code="already_decided")
    item_writes.require_seen(action, seen_version)
    action.metrics_before = metrics.cleaned(action.metrics_before | given, "metrics_before")
    action.status, action.decision_reason = decision, reason or action.decision_reason
    action.decided_at, action.decided_by_name = timezone.now(), actor.name
    as_it_is = Verdict(Trust(action.trust), action.trust_reason)
    vars(action).update(as_it_is.as_fields(actor, checked=checked))
    item_writes.save(actor, action, Change.DECIDED, reason=reason, checked=checked)
    notifications.settle(action.id)
    if decision == ActionStatus.APPLIED:
        outcomes.begin(actor, action, checked=checked)
    return action


def remind_of_stale(only: UUID | None = None) -> None:
    """Tell people of waiting actions, hourly: once when one is stale, and once when urgent."""
    now = timezone.now()
    waiting = Action.objects.filter(status=ActionStatus.PENDING, withdrawn=False)
    sweep = jobs.Sweep(remind_of_stale, only)
    for urgency, due in (
        (Urgency.REMINDER, waiting.filter(created_at__lte=now - STALE_AFTER)),
        (Urgency.URGENT, waiting.filter(created_at__lte=now - URGENT_AFTER, priority__in=PRESSING)),
    ):
        event = f"action.{urgency}_sent"
        untold = due.filter(
            ~Exists(AuditEvent.objects.filter(target_id=OuterRef("id"), action=event))
        )
        for action in untold.select_related("company", "agent"):
            if action.urgency == urgency:
                sweep.do(action.company_id, partial(_remind, action, untold, event))


@transaction.atomic
def _remind(action: Action, untold: QuerySet[Action], event: str) -> None:
    locks.memory_of(action.company_id, action.agent_id)
    if untold.filter(id=action.id).exists():
        audit.record(Actor.system(action.company), event, action)
        notifications.action_is_stale(action)


@transaction.atomic
def check(*, actor: Actor, action: Action, seen_version: int) -> None:
    """“I checked this” with no decision, as for one that was imported."""
    if not verbs.may_decide_action(actor, action):
        raise Forbidden("You aren't one of the people who decide this agent's actions.")
    item_writes.take(actor, action, seen_version)
    vars(action).update(vetting.ceiling(actor).as_fields(actor, checked=True))
    item_writes.save(actor, action, Change.CHECKED, checked=True)


def require_room(action: Action) -> None:
    limit = settings.MINUTEBOOK_WAITING_PROPOSALS
    waiting = Action.objects.filter(agent=action.agent_id, status=ActionStatus.PENDING)
    if waiting.filter(withdrawn=False).count() >= limit:
        raise Conflict(
            f"{limit:,} of your actions are waiting, which is the limit. "
            "Try again once people have decided some.",
            code="too_many_actions",
        )


def _add(actor: Actor, action: Action) -> None:
    require_room(action)
    verdict = vetting.vet(actor, action.text, action.title, action.metrics_before)
    vars(action).update(verdict.as_fields(actor, checked=False))
    item_writes.save(actor, action, Change.CREATED)
    item_writes.link_to_parents(actor, action, verdict.repeated_ids)
    notifications.action_waits(action)
