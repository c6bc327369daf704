"""Says what has become of the things that notifications told of."""

from collections.abc import Sequence
from typing import NamedTuple

from governance.access import lookups
from governance.access.actor import Actor
from governance.models import Notification, Topic
from memory.models import ActionStatus

_OF_PROPOSALS = (Topic.PROPOSED_LESSONS, Topic.PROPOSED_MEMORY)


class Told(NamedTuple):
    notification: Notification
    since: str = ""
    # False if the person can no longer open it.
    linked: bool = True


def of(actor: Actor, notifications: Sequence[Notification]) -> list[Told]:
    ids = [one.target_id for one in notifications]
    proposals = lookups.proposals(actor).in_bulk(ids)
    actions = lookups.actions(actor).in_bulk(ids)

    def told(one: Notification) -> Told:
        if proposal := proposals.get(one.target_id):
            if proposal.pending:
                return Told(one)
            return Told(one, _decided(proposal.status, proposal.decided_by_name))
        if one.topic in _OF_PROPOSALS:
            return Told(one, "No longer yours to review", linked=False)
        if action := actions.get(one.target_id):
            if action.withdrawn:
                return Told(one, "Withdrawn")
            if action.status != ActionStatus.PENDING:
                decision = "rejected" if action.status == ActionStatus.REJECTED else "approved"
                return Told(one, _decided(decision, action.decided_by_name))
        return Told(one)

    return [told(one) for one in notifications]


def _decided(decision: str, by: str) -> str:
    return decision.capitalize() + (f" by {by}" if by else "")
