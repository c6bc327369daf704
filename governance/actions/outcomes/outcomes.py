"""Episodes: what was applied, and what came of it."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import item_writes
from governance.actions.outcomes import reflected_notes
from governance.errors import Conflict, Forbidden, Invalid
from governance.lib import validation
from governance.rules import evidence, metrics, vetting
from memory.models import Action, Change, Episode
from memory.trust import Trust


def begin(actor: Actor, action: Action, *, checked: bool) -> Episode:
    """The caller holds the agent's lock."""
    episode = Episode(
        **action.scope.as_owner,
        **actor.as_author,
        action=action,
        summary=action.text,
        metrics_before=action.metrics_before,
        trust=action.trust,
        trust_reason=action.trust_reason,
    )
    item_writes.save(actor, episode, Change.CREATED, checked=checked)
    item_writes.link_to_parents(actor, episode, [action.id])
    return episode


@transaction.atomic
def record(
    *,
    actor: Actor,
    episode_id: UUID,
    fields: Mapping[str, Any],
    subject: str | None = None,
    seen_version: int | None = None,
    checked: bool = False,
) -> Episode:
    """Give or correct its `outcome`, `metrics_after` and `metrics_before`. The rest stay."""
    actor.require(Can.SEND_OUTCOMES)
    episode = _reachable(actor, episode_id, subject)
    if not verbs.may_record_outcome(actor, episode):
        raise Forbidden("An outcome is recorded by those who decide this agent's actions.")
    item_writes.take(actor, episode, seen_version)
    if episode.withdrawn:
        raise Conflict("This outcome was withdrawn.")
    wanted = _cleaned(episode, fields)
    changes = {name: value for name, value in wanted.items() if getattr(episode, name) != value}
    if not changes and not (checked and episode.trust != Trust.TRUSTED):
        if not episode.measured_at:
            raise Invalid("Give the outcome in words, some figures, or both.", field="outcome")
        return episode
    _require_open_to(actor, episode, changes, subject)
    corrects = bool(changes and episode.measured_at)
    verdict = vetting.vet(actor, changes.get("outcome"), *changes.values())
    verdict = verdict.no_higher_than(episode.trust, episode.trust_reason)
    vars(episode).update(changes | verdict.as_fields(actor, checked=checked))
    if episode.measured_at and not (episode.outcome or episode.metrics_after):
        raise Invalid("An outcome can be corrected, but not emptied.", field="outcome")
    if changes and (episode.outcome or episode.metrics_after):
        episode.measured_at = timezone.now()
    if episode.measured_at:
        episode.person_approved = actor.answers_as_person
    item_writes.save(actor, episode, Change.EDITED if changes else Change.CHECKED, checked=checked)
    item_writes.link_to_parents(actor, episode, verdict.repeated_ids)
    if corrects:
        reflected_notes.follow_outcomes(actor, evidence.citing(episode))
    return episode


def _reachable(actor: Actor, episode_id: UUID, subject: str | None) -> Episode:
    """An app reads no episode, but may report on one whose id it was given."""
    rows = Episode.objects.filter(company=actor.company).select_related("agent", "project")
    if actor.agent:
        rows = lookups.reach(actor, subject).narrow(rows)
    return lookups.one(rows, "episode", id=episode_id)


def _cleaned(episode: Episode, fields: Mapping[str, Any]) -> dict[str, Any]:
    wanted: dict[str, Any] = {}
    if "outcome" in fields:
        wanted["outcome"] = validation.words(fields["outcome"], "outcome", validation.NOTE_LENGTH)
    for name in ("metrics_before", "metrics_after"):
        if name in fields:
            known = wanted.get("metrics_before", episode.metrics_before)
            wanted[name] = metrics.named_as(metrics.cleaned(fields[name], name), known)
    return wanted


def _require_open_to(
    actor: Actor, episode: Episode, changes: Mapping[str, Any], subject: str | None
) -> None:
    if actor.answers_as_person:
        return
    baseline = changes.get("metrics_before", episode.metrics_before)
    if any(baseline.get(name) != figure for name, figure in episode.metrics_before.items()):
        why = "The figures from before were there when a person applied it"
    elif episode.person_approved:
        why = "A person recorded or checked this outcome"
    elif actor.agent and lookups.reach(actor, subject).subject != episode.subject:
        why = "This call serves one subject, and the episode is read by all"
    elif episode.measured_at and vetting.ceiling(actor).marked and not episode.marked:
        why = "A marked session, an app or a call with no session changes only marked words"
    else:
        return
    raise Conflict(f"{why}. Ask a person to correct it.", code="needs_proposal")
