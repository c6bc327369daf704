"""What both passes share: one part of the transcript a turn, shown to the model as data."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from django.conf import settings

from governance.access.actor import Actor
from governance.actions.extraction import findings, passes
from governance.actions.extraction.findings import Extract, Lesson, Turn
from governance.actions.extraction.passes import Fated, Place
from governance.jobs.runner import NotYet
from governance.llm import metered
from governance.llm.chat import REPLY_TOKENS, Question
from governance.models import Job
from ingestion.sessions import parts
from memory.models import Session

T = TypeVar("T", Extract, Lesson)

# For the prompt, the schema, and the names or lessons that go with a part.
_FRAME_TOKENS = 1700
_SMALLEST_PART = 300


def read_next_part(
    job: Job,
    question: Callable[[Session, Sequence[Turn]], Question[list[T]]],
    save: Callable[[Actor, Sequence[Turn], Sequence[T]], Iterable[Fated]],
) -> None:
    session_pass = passes.under_way(job)
    if session_pass is None:
        return
    session, start = session_pass.session, Place(session_pass.position, session_pass.offset)
    room = max(_SMALLEST_PART, settings.MINUTEBOOK_MODEL_WINDOW - _FRAME_TOKENS - REPLY_TOKENS)

    def ask(turns: Sequence[Turn]) -> list[T]:
        return metered.ask(job, question(session, turns)) if turns else []

    found: list[T] | None = None
    while found is None:
        part = parts.next_part(session, start, session_pass.until, room)
        of_user = findings.of_user_apart(session, part.turns)
        try:
            from_user = ask(of_user)
            found = ask(part.turns) if len(of_user) < len(part.turns) else []
        except metered.TooLong:
            # The model's window is smaller than the setting says.
            size = min(room, parts.tokens_of(part.turns))
            if size <= _SMALLEST_PART:
                raise
            room = max(_SMALLEST_PART, size // 2)
    # A turn that gave something when read alone would give it again, reworded and marked.
    used = [turn for one in from_user if (turn := findings.cited(one.quote, of_user))]
    rest = [one for one in found if not findings.cited(one.quote, used)]

    def save_both(actor: Actor) -> Iterator[Fated]:
        if from_user:
            yield from save(replace(actor, relays_user=True), of_user, from_user)
        yield from save(actor, part.turns, rest)

    if passes.advance(job, part.start, part.end, save_both):
        # To the back of the queue, so that a long transcript doesn't keep a worker to itself.
        raise NotYet(0)


def material(turns: Sequence[Turn], zone: str, **more: Any) -> str:
    """As JSON, so that no message can end its own quotation."""
    transcript = [parts.shown(turn, zone) for turn in turns]
    return json.dumps({**more, "transcript": transcript}, ensure_ascii=False)
