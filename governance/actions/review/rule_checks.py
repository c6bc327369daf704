"""Checking an agent's rules as they stand, and dismissing them from the list to check."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction

from governance.access import lookups, review_lookups, verbs
from governance.access.actor import Actor
from governance.actions.core import audit, item_writes, note_writes
from governance.errors import Forbidden, Stale
from governance.models import RuleDismissal
from memory.models import Agent, Change, Note
from memory.trust import Trust


@transaction.atomic
def check(*, actor: Actor, agent: Agent, seen: Mapping[UUID, int]) -> list[Note]:
    """Make these rules instructions, each at the version that was shown in full. All, or none.

    It takes no words, because those who may check a rule may not edit an agent's notes.
    """
    require_right(actor, agent)
    actor.require_able_to_check()
    rules = _take(actor, agent, seen)
    for rule in rules:
        note_writes.change(
            actor,
            rule,
            Change.CHECKED,
            checked=True,
            trust=Trust.TRUSTED,
            trust_reason="",
            person_approved=True,
        )
    RuleDismissal.objects.filter(note__in=rules).delete()
    return rules


@transaction.atomic
def dismiss(*, actor: Actor, agent: Agent, seen: Mapping[UUID, int]) -> list[Note]:
    """Take these rules off the list until their words change. The agent gets them as before."""
    require_right(actor, agent)
    rules = _take(actor, agent, seen)
    already = set(
        review_lookups.dismissals(actor).filter(note__in=rules).values_list("note", flat=True)
    )
    fresh = [rule for rule in rules if rule.id not in already]
    RuleDismissal.objects.filter(note__in=fresh).delete()
    RuleDismissal.objects.bulk_create(
        RuleDismissal(company=actor.company, note=rule, version=rule.version, **actor.as_author)
        for rule in fresh
    )
    audit.record_each(actor, "note.dismissed", [(one, {"version": one.version}) for one in fresh])
    return rules


@transaction.atomic
def undo_dismissal(*, actor: Actor, agent: Agent, note_id: UUID) -> None:
    """Put a rule back on the list. One that is there already stays as it is."""
    require_right(actor, agent)
    item_writes.begin(actor, agent.id)
    note = lookups.one(lookups.notes(actor).filter(agent=agent), "note", id=note_id)
    deleted, _ = review_lookups.dismissals(actor).filter(note=note).delete()
    if deleted:
        audit.record(actor, "note.dismissal_undone", note)


def require_right(actor: Actor, agent: Agent) -> None:
    if not verbs.may_check_rules(actor, agent):
        raise Forbidden(
            "Only those who decide this agent's lessons may check or dismiss its rules."
        )


def _take(actor: Actor, agent: Agent, seen: Mapping[UUID, int]) -> list[Note]:
    """Lock the agent's memory and return the rules, unless any is no longer as it was seen."""
    item_writes.begin(actor, agent.id)
    rules = list(
        review_lookups.unchecked_rules(actor).filter(agent=agent, id__in=seen).order_by("id")
    )
    if {rule.id: rule.version for rule in rules} != seen:
        raise Stale(
            "A rule has been changed, checked or removed since you saw it, so nothing was done. "
            "Read it again."
        )
    return rules
