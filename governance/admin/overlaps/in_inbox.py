"""What the inbox says of overlaps: beside an open item, in its list, and as reminders."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from governance.access import overlap_lookups, review_lookups
from governance.access.actor import Actor
from governance.actions.overlaps import replacing
from governance.admin.overlaps import lesson_fit, scan_state
from governance.errors import Conflict
from governance.models import Proposal
from governance.rules.overlaps import judges, waiting
from governance.rules.overlaps.waiting import Found
from memory.overlaps import neighbours
from memory.search import embedders
from memory.trust import Trust


class Beside(NamedTuple):
    """An open item's overlaps, each with whether this person may replace it."""

    found: list[tuple[Found, bool]]
    under_way: bool = False
    # Why it hasn't been compared, and won't be for now.
    obstacle: str = ""

    @property
    def has_conflict(self) -> bool:
        return any(one.is_conflict for one, _ in self.found)

    @property
    def offers_replacing(self) -> bool:
        return any(may for _, may in self.found)

    @property
    def offers_an_instruction(self) -> bool:
        return any(may and one.item.trust == Trust.TRUSTED for one, may in self.found)


def beside(actor: Actor, proposal: Proposal) -> Beside:
    found = [
        (one, bool(one.note and replacing.replaceable(actor, proposal, one.note)))
        for one in waiting.overlaps_of([proposal])[proposal.id]
    ]
    if proposal.compared or not proposal.writes_note:
        return Beside(found)
    owner = proposal.owner_of_note
    obstacle = scan_state.obstacle(actor, owner, Q(agent=owner))
    return Beside(found, not obstacle, obstacle)


def require_seen(proposal: Proposal, seen: Collection[str]) -> None:
    """Stop an approval if a conflict has come to light since its page was drawn."""
    found = waiting.overlaps_of([proposal])[proposal.id]
    if any(one.is_conflict and one.statement.fingerprint not in seen for one in found):
        raise Conflict(
            "Nothing is saved yet: it disagrees with a note that this page hadn't shown. "
            "Read that below, and then decide.",
            code="not_as_promised",
        )


def reason_to_skip(proposal: Proposal) -> str:
    """Return why it can't be approved unread, if it can't."""
    if found := waiting.overlaps_of([proposal])[proposal.id]:
        return f"It {'disagrees with' if found[0].is_conflict else 'repeats'} something in memory"
    awaited = not (proposal.compared or judges.obstacle(proposal.company, proposal.owner_of_note))
    if proposal.writes_note and awaited and _has_neighbours(proposal):
        return "It hasn't yet been compared with the notes like it"
    return ""


def reminders(actor: Actor) -> dict[str, Any]:
    return {
        "has_overlaps": overlap_lookups.to_review(actor).exists(),
        "lessons_left_out": lesson_fit.usually_left_out(review_lookups.agents_to_review(actor)),
    }


def _has_neighbours(proposal: Proposal) -> bool:
    statement = waiting.statement(proposal)
    try:
        vector = np.array(embedders.embed_query(statement.text), np.float32)
    except embedders.EmbedderUnavailable:
        vector = None  # Its words still find the nearest.
    return bool(neighbours.of(neighbours.Placed(statement, vector)))
