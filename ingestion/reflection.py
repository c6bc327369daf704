"""The job that reflects on an agent's new outcomes, a few episodes at a time."""

import json
from collections.abc import Sequence
from typing import Any

from governance.actions.outcomes import reflecting
from governance.actions.outcomes.reflecting import Insight
from governance.jobs.runner import NotYet
from governance.llm import budget
from governance.llm.chat import Question
from governance.models import Job
from governance.rules.evidence import Backed
from ingestion.prompting import TEXT, entries, list_of, object_of, one_line, prompt
from ingestion.sources import parts
from memory.models import Episode
from memory.text.keywords import overlap

MOST_NOTES = 10
_SHOWN_LENGTH = 600

SCHEMA = object_of(
    conclusions=list_of(
        episodes={"type": "array", "items": {"type": "integer"}},
        adds_to={"type": ["integer", "null"]},
        text=TEXT,
    )
)
Answer = tuple[list[Episode], list[Insight]]


def reflect(job: Job) -> None:
    if (reflection := reflecting.under_way(job)) is None:
        return
    episodes = reflecting.next_episodes(reflection)
    if episodes and budget.model_of(reflection.company, reflection.agent):
        words = " ".join(episode.title for episode in episodes)
        notes = sorted(reflecting.may_add_to(episodes), key=lambda one: -overlap(words, one.claim))
        notes = notes[:MOST_NOTES]
        answer = parts.ask_within(job, parts.room(), lambda room: _question(episodes, notes, room))
        more = reflecting.save(job, *answer, [backed.note for backed in notes])
    else:
        more = reflecting.save(job, episodes, None)
    if more:
        raise NotYet(0)


def _question(episodes: Sequence[Episode], notes: list[Backed], tokens: int) -> Question[Answer]:
    episodes, notes = list(episodes), list(notes)
    # The episodes that don't fit wait for the next turn.
    while (
        parts.cost(material := _material(episodes, notes)) > tokens
        and len(episodes) + len(notes) > 1
    ):
        (notes if len(notes) >= len(episodes) else episodes).pop()
    by_number = {str(number): one for number, one in enumerate(episodes, 1)}
    known = {str(number): one.note for number, one in enumerate(notes, 1)}

    def insight(entry: dict[str, Any]) -> Insight:
        named = entry["episodes"] if isinstance(entry.get("episodes"), list) else []
        cited = [by_number.get(str(number)) for number in named]
        return Insight(one_line(entry, "text"), cited, known.get(str(entry.get("adds_to"))))

    def parse(reply: dict[str, Any]) -> Answer:
        return list(episodes), [insight(entry) for entry in entries(reply, "conclusions")]

    return Question(prompt("ingestion", "reflection"), material, SCHEMA, parse)


def _material(episodes: Sequence[Episode], notes: Sequence[Backed]) -> str:
    """As JSON, so that no outcome can end its own quotation."""
    shown = {
        "episodes": [
            {
                "number": number,
                "action": episode.summary[:_SHOWN_LENGTH],
                "outcome": episode.outcome[:_SHOWN_LENGTH],
                "figures": [str(shift) for shift in episode.shifts],
            }
            for number, episode in enumerate(episodes, 1)
        ],
        "notes": [{"number": number, "text": one.claim} for number, one in enumerate(notes, 1)],
    }
    return json.dumps(shown, ensure_ascii=False)
