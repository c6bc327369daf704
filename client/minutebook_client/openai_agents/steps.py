"""What each model call of a session was given. The SDK's history keeps nothing of a filter's."""

import json
import threading
from collections import OrderedDict
from typing import Any, TypedDict

from agents.memory import Session as Store

from minutebook_client.blocks import Block
from minutebook_client.openai_agents.running import Run
from minutebook_client.session import AsyncSession

# A session goes by up to three names.
_MOST_NAMES = 3000
_MARK = "minutebook "


class Step(TypedDict, total=False):
    """A call that is about to be made has the first four, and one that was answered the next."""

    added: list[Block]
    seen: str
    """The key of its last turn."""
    asked: str | None
    """The key of the user's turn that it is the first to answer."""
    words: str
    """The digest of that turn's words."""
    response_id: str | None
    conversation_id: str | None
    holding: list[str]
    """The ids of all the blocks that the model had."""
    answer: str
    """In a step of its own: the digest of the words with which a run ended."""


_recent = OrderedDict[tuple[str, str], list[Step]]()
_lock = threading.Lock()


class Steps:
    """Kept in the `store`, or else in this process, for the sessions that it served last."""

    def __init__(self, session: AsyncSession, store: Store | None) -> None:
        self._session = session
        self._store = store
        self._here: list[Step] = []

    async def all(self) -> list[Step]:
        if self._store is None:
            return list(self._in_process())
        items: list[Any] = await self._store.get_items()
        texts = (str(item.get("content")) for item in items)
        return [json.loads(text.removeprefix(_MARK)) for text in texts if text.startswith(_MARK)]

    async def add(self, step: Step) -> None:
        if self._store is None:
            self._in_process().append(step)
        else:
            await self._store.add_items([{"role": "user", "content": _MARK + json.dumps(step)}])

    def _in_process(self) -> list[Step]:
        names = [(self._session.account, name) for name in self._session.names]
        with _lock:
            self._here = next((_recent[name] for name in names if name in _recent), self._here)
            for name in names:
                _recent[name] = self._here
                _recent.move_to_end(name)
            while len(_recent) > _MOST_NAMES:
                _recent.popitem(last=False)
        return self._here


def blocks_of(steps: list[Step]) -> list[Block]:
    """Return the blocks since the prompt last started afresh."""
    blocks = [block for step in steps for block in step.get("added", ())]
    starts = (place for place, block in enumerate(blocks) if block["place"] == "start")
    return blocks[max(starts, default=0) :]


def asked_in(steps: list[Step]) -> list[str]:
    """Return the keys of the user's turns in order."""
    return [key for step in steps if (key := step.get("asked"))]


def last_answer(steps: list[Step]) -> str | None:
    """Return the digest of the answer to the user's last turn, if its run got that far."""
    latest = (
        step.get("answer") for step in reversed(steps) if "answer" in step or step.get("asked")
    )
    return next(latest, None)


def unanswered(steps: list[Step]) -> str | None:
    """Return the digest of the user's last words, if their run failed before it answered."""
    asked = [step for step in steps if step.get("asked")]
    return asked[-1].get("words") if asked and last_answer(steps) is None else None


def continued_by(run: Run, steps: list[Step]) -> Step:
    """Return the answered call whose prompt the provider will put before this run's input."""
    for step in reversed(steps):
        if run.conversation_id and step.get("conversation_id") == run.conversation_id:
            return step
        if run.previous_response_id and step.get("response_id") == run.previous_response_id:
            return step
    return {}
