"""Marks that come after the fact, and spread to all that the marked words went into.

The aim is the trust that memory would have had the mark come on time. Callers hold
`locks.whole_company`, unless `late_mark_locks` has found that only a session will fall.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.core import item_writes, late_mark_steps
from governance.actions.core.late_mark_steps import Fallen, Lowering
from governance.models import Proposal, Warned
from governance.rules import session_writes
from governance.rules.session_writes import Taint, Words
from memory.models import Change, Message, Receipt, Session, Task
from memory.text.known import K, Known
from memory.trust import Trust

BEGAN_OUTSIDE = str(Warned.OUTSIDE_TASK.label)
_REPORTED = "The session turned out to have read outside content before this was written."
_ECHOED = "It repeats outside content that the session turned out to have read."
_REPEATED = "It repeats words that have since been marked."


def session_read_outside(
    actor: Actor, session: Session, at: datetime, *, vetted: Iterable[Message] = ()
) -> None:
    """Lower the session, what it has written since `at`, and the sessions opened from it since.

    The `vetted` messages came with the news, and their trust allows for it already.
    """
    spared = [Taint("message", message.id) for message in vetted]
    mark(actor, [Taint("session", session.id, at=at)], Trust.OUTSIDE, _REPORTED, spared=spared)
    session.refresh_from_db()


def written_in_words_of(session: Session, messages: Sequence[Message]) -> list[Taint]:
    """Return what the session wrote before it fell that repeats these messages.

    What its user said first, and notes of that, owe nothing to them.
    """
    if not messages:
        return []
    known = Known((True, message.content) for message in messages)
    found: list[Taint] = []
    for one in _with_offspring(session):
        echoes = {
            words.taint
            for words in session_writes.in_session(one.id, one.created_at, one.outside_since)
            if not words.by_user and _origins(known, words)
        }
        kept = session_writes.in_users_words(one.id, one.created_at) if echoes else []
        found += echoes - {Taint("note", version.id) for version in kept}
    outside = Message.objects.filter(session=session, trust=Trust.OUTSIDE)
    done = outside.filter(id__in=[taint.id for taint in found]).values_list("id", flat=True)
    return [*set(found) - {Taint("message", id_) for id_ in done}]


def mark_echoes(actor: Actor, echoes: Sequence[Taint]) -> None:
    """Lower what `written_in_words_of` found."""
    if not echoes:
        return
    proposed = Proposal.objects.filter(id__in=[one.id for one in echoes if one.type == "proposal"])
    approved = late_mark_steps.warn(actor, proposed, Warned.OUTSIDE_SESSION, Trust.OUTSIDE)
    saved = [taint for taint in echoes if taint.type != "proposal"]
    mark(actor, [*saved, *approved], Trust.OUTSIDE, _ECHOED)


def task_began_outside(actor: Actor, task: Task) -> None:
    """Lower the task, the sessions that did it, and the lessons drafted from feedback on it."""
    task.from_outside = True
    item_writes.save(Actor.system(actor.company, actor.channel), task, Change.EDITED)
    drafts = Proposal.objects.filter(feedback__task=task).distinct()
    approved = late_mark_steps.warn(actor, drafts, Warned.OUTSIDE_TASK, Trust.OUTSIDE)
    mark(actor, [Taint("task", task.id), *approved], Trust.OUTSIDE, BEGAN_OUTSIDE)
    task.refresh_from_db()


def mark(
    actor: Actor, tainted: Iterable[Taint], trust: str, reason: str, *, spared: Iterable[Taint] = ()
) -> None:
    """Goes in waves, so that each session's words are read once a wave and not once a taint."""
    work = Lowering(actor, trust, spared)
    wave = [(taint, reason) for taint in tainted]
    began_from = wave[0][0].id if wave else None
    while wave:
        fallen, wave = work.lower(wave)
        wave += [(taint, _REPEATED) for taint in _repeaters(actor, fallen, trust)]
    work.finish(began_from)


def _repeaters(actor: Actor, fallen: list[Fallen], trust: str) -> Iterator[Taint]:
    """What sessions wrote or proposed in these words after being given them."""
    for session_id, given_at in _readings(actor, fallen).items():
        known = Known((at, text) for at in given_at for text in fallen[at].texts)
        heard: dict[UUID, datetime] = {}
        for words in session_writes.in_session(session_id, min(given_at.values())):
            parents = {fallen[at].id for at in _origins(known, words) if given_at[at] <= words.at}
            if parents := parents - {words.taint.id}:
                yield from _repeats(actor, words.taint, parents, trust)
                for parent in parents if words.by_user else ():
                    heard[parent] = min(words.at, heard.get(parent, words.at))
        # Whatever a model wrote is derived from all that it read.
        for taint in session_writes.by_passes(session_id, min(heard.values())) if heard else ():
            yield from _repeats(actor, taint, heard.keys() - {taint.id}, trust)


def _origins(known: Known[K], words: Words) -> set[K]:
    return set().union(*map(known.origins_of, words.said), *map(known.whole_in, words.labels))


def _with_offspring(session: Session) -> Iterator[Session]:
    yield session
    for opened in Session.objects.filter(opened_from=session.id):
        yield from _with_offspring(opened)


def _readings(actor: Actor, fallen: list[Fallen]) -> dict[UUID, dict[int, datetime]]:
    """For each session, when it was first given each of these, by their place in the list."""
    places = defaultdict(list)
    for at, words in enumerate(fallen):
        places[words.read_as].append(at)
    receipts = Receipt.objects.filter(
        company=actor.company, item_ids__overlap=list(places), session__isnull=False
    )
    readings: dict[UUID, dict[int, datetime]] = defaultdict(dict)
    listed = receipts.order_by("created_at").values_list("session_id", "created_at", "item_ids")
    for session_id, given_at, item_ids in listed if places else ():
        for at in (at for item_id in item_ids for at in places.get(item_id, ())):
            if given_at >= fallen[at].since:
                readings[session_id].setdefault(at, given_at)
    return readings


def _repeats(actor: Actor, taint: Taint, parents: set[UUID], trust: str) -> list[Taint]:
    taints = [taint]
    if taint.type == "proposal":
        proposal = Proposal.objects.get(id=taint.id)
        proposal.repeated_ids = [*{*proposal.repeated_ids, *parents}]
        proposal.save(update_fields=["repeated_ids"])
        taints = late_mark_steps.warn(actor, [proposal], Warned.REPEATS_MARKED, trust)
    for child in taints:
        if child.type != "message":
            item_writes.link_all(actor, child.type, [(child.id, parent) for parent in parents])
    return taints
