"""Reading a transcript, a stretch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from governance.access import lookups, verbs
from governance.access.actor import Actor
from governance.actions.items import reading
from governance.errors import Forbidden
from memory.models import Message, Session


@dataclass(frozen=True)
class Stretch:
    messages: list[Message]
    # The positions from which to read the stretches on either side, where there are any.
    earlier: int | None
    later: int | None


def read(
    *,
    actor: Actor,
    session: Session,
    limit: int,
    start: int = 0,
    around: UUID | datetime | None = None,
) -> Stretch:
    """From a position on, or with a message, or the one nearest a time, in the middle."""
    if not verbs.may_read_transcripts(actor, session.agent):
        raise Forbidden("Transcripts are for admins, auditors and the agent's own manager.")
    rows = lookups.messages(actor).filter(session=session).order_by("position")
    if around:
        start = max(0, _position(rows, around) - limit // 2)
    # Given no bounds, the database may go through the whole transcript for each stretch. The
    # message on either side tells whether there is more, unless deleting has left gaps.
    near = list(rows.filter(position__gte=start - 1, position__lte=start + limit))
    found = [message for message in near if message.position >= start]
    has_earlier = len(found) < len(near) or (start > 0 and rows.filter(position__lt=start).exists())
    if len(found) <= limit and start + limit + 1 < session.message_count:
        found += rows.filter(position__gt=start + limit)[: limit + 1 - len(found)]
    shown = found[:limit]
    if actor.agent and not actor.session:
        _withhold_outside(shown)
    reading.hand_over(actor, [message for message in shown if not message.withheld])
    return Stretch(
        shown,
        earlier=max(0, start - limit) if has_earlier else None,
        later=found[limit].position if len(found) > limit else None,
    )


def _position(rows: QuerySet[Message], around: UUID | datetime) -> int:
    if isinstance(around, UUID):
        return lookups.one(rows, "message", field="around", id=around).position
    either_side = (
        rows.filter(at__gte=around).order_by("at", "position").first(),
        rows.filter(at__lt=around).order_by("at", "position").last(),
    )
    near = [message for message in either_side if message]
    return min(near, key=lambda message: abs(message.at - around)).position if near else 0


def _withhold_outside(messages: Sequence[Message]) -> None:
    """With no session, nothing would remember that the agent had read them."""
    for message in messages:
        if message.outside:
            message.withheld = True
            message.content = message.speaker = message.tool = ""
            message.metadata = {}
