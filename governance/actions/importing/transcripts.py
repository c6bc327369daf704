"""Plans an imported transcript. It is kept and searchable, and no model reads it."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.utils import timezone

from governance.actions.importing import citations, steps
from governance.actions.importing.records import time_of
from governance.actions.importing.steps import Incoming, PlannedWrite
from governance.actions.items import messages
from governance.errors import Invalid
from governance.models import LineOutcome
from memory.models import Message, Session
from memory.store import messages as store
from memory.store import replies
from memory.trust import Trust

Turns = Sequence[Mapping[str, Any]]


def plan(incoming: Incoming) -> PlannedWrite:
    if incoming.scope.agent_id is None:
        raise Invalid("A transcript belongs to an agent. Import it again, and choose one.")
    fields = incoming.entry.fields
    turns, named = fields["messages"], fields["external_id"]
    theirs = Session.objects.filter(agent=incoming.scope.agent_id)
    known = incoming.known_among(theirs)
    if known and known.withdrawn:
        return steps.gone(known, "withdrawn")
    if known and not incoming.names_its_own:
        # A later export of one chat has more turns.
        had = set(known.messages.values_list("external_id", flat=True))
        if more := [turn for turn in turns if turn["external_id"] not in had | {""}]:
            said = f"{len(more):,} more messages."
            return PlannedWrite(
                LineOutcome.CHANGED, said, known.id, lambda: _extend(incoming, known, more)
            )
    if known:
        return steps.unchanged(known)
    namesake = theirs.filter(external_id=named).first() if named else None
    if namesake and not namesake.withdrawn:
        return PlannedWrite(LineOutcome.UNCHANGED, "The agent has a session with this id already.")
    session = Session(
        **incoming.scope.as_owner,
        external_id="" if namesake else named,
        work=fields["work"],
        extract=False,
        trust=Trust.OUTSIDE if incoming.entry.outside else Trust.UNCHECKED,
        created_at=min(time_of(incoming.entry.created_at) or timezone.now(), timezone.now()),
    )
    said = f"{len(turns):,} message{'' if len(turns) == 1 else 's'}."
    if _is_from_an_archive(turns) and any(turn["role"] == "assistant" for turn in turns):
        said += " The agent's replies can be searched for, but no context will offer them."
    return PlannedWrite(LineOutcome.NEW, said, write=lambda: _extend(incoming, session, turns))


def _is_from_an_archive(turns: Turns) -> bool:
    """Say whether the agent had a memory then, of which no receipt has come along."""
    return any(turn.get("id") for turn in turns)


def _extend(incoming: Incoming, session: Session, turns: Turns) -> Session:
    now, batch, seen = timezone.now(), [], set()
    ids = {
        turn["id"]: citations.message_id(incoming.run.id, UUID(turn["id"]))
        for turn in turns
        if turn.get("id")
    }
    # A file may give two messages one id. The first keeps it.
    taken = set(Message.objects.filter(id__among=[*ids.values()]).values_list("id", flat=True))
    for turn in turns:
        if turn["external_id"] and turn["external_id"] in seen:
            continue
        seen.add(turn["external_id"])
        at = time_of(turn["at"]) or session.created_at
        message = messages.unsaved(session, 0, {**turn, "at": at}, now)
        if (id_ := ids.pop(turn.get("id"), None)) and id_ not in taken:
            message.id = id_
        if message.outside:
            session.trust = Trust.OUTSIDE
            session.outside_since = session.outside_since or min(message.at, now)
        message.position, message.trust = session.message_count, session.trust
        message.trust_reason = "It is outside content." if message.outside else "It was imported."
        session.message_count += 1
        batch.append(message)
    if session.trust == Trust.OUTSIDE:
        session.outside_since = session.outside_since or session.created_at
    if session._state.adding:
        session.ended_at = min(max((one.at for one in batch), default=session.created_at), now)
    session.save()
    if _is_from_an_archive(turns):
        replies.withhold_all(session)
    for start in range(0, len(batch), messages.BATCH):
        store.add(batch[start : start + messages.BATCH])
    return session
