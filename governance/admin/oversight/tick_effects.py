"""What a person's ticks add to a withdrawal, so that they see it before they confirm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from governance.actions.oversight.withdrawal_plan import Plan
from memory.models import Paragraph

_LEAVES = "Leaves memory."


@dataclass(frozen=True)
class Effect:
    thing: Any
    outcome: str
    # For an item that stays: its words now, and afterwards.
    rewording: tuple[str, str] | None = None
    leaving: Sequence[Paragraph] = ()
    returning: Sequence[Paragraph] = ()


def of(plain: Plan, ticked: Plan) -> list[Effect]:
    """Return what the plan with ticks does that the plain one doesn't."""
    if not ticked.ticked:
        return []
    anyway = {effect.thing.id: effect for effect in _effects(plain)}
    return [effect for effect in _effects(ticked) if anyway.get(effect.thing.id) != effect]


def _effects(plan: Plan) -> Iterator[Effect]:
    for thing in plan.leaving_items:
        yield Effect(thing, _LEAVES)
    for item, earlier in plan.going_back:
        served_as = earlier.instance.standing.label
        outcome = f"Stays, and goes back to version {earlier.version}. It will be {served_as}."
        yield Effect(item, outcome, (item.text, earlier.instance.text))
    for reversal in plan.documents:
        if reversal.changes_it:
            outcome = "The rest of it stays." if reversal.result else _LEAVES
            yield Effect(reversal.document, outcome, None, reversal.leaving, reversal.returning)
    for profile, left in plan.profiles:
        yield Effect(profile, "Loses what came from it.", (profile.text, left.instance.text))
    yield from (Effect(proposal, "Leaves the inbox.") for proposal in plan.leaving("proposal"))
    yield from (Effect(session, "Ends, and leaves search.") for session in plan.leaving("session"))
