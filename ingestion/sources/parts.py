"""Shows a source to a model a part at a time, so that a long one is never cut."""

import json
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings

from governance.actions.sources import source_work
from governance.llm import metered
from governance.llm.chat import REPLY_TOKENS, Question
from governance.models import Job
from memory.models import Source
from memory.text.chunking import chunks
from memory.text.tokens import estimate_tokens

T = TypeVar("T")

# For the prompt and the schema.
_FRAME_TOKENS = 900
SMALLEST = 300
_MOST_CHARS_A_TOKEN = 5


def room() -> int:
    """The tokens that a question has for its material."""
    return max(SMALLEST, settings.MINUTEBOOK_MODEL_WINDOW - _FRAME_TOKENS - REPLY_TOKENS)


def part_of(source: Source, start: int, tokens: int) -> str:
    """As much as fits, ending at a paragraph or a sentence where it can."""
    most = tokens * _MOST_CHARS_A_TOKEN
    text = source_work.text_from(source, start, most + 1)
    while cost(part := chunks(text, most)[0]) > tokens and most > 1:
        most = max(1, int(len(part) * min(0.9, tokens / cost(part))))
    return part


def as_shown(source: Source, start: int, part: str) -> dict[str, str]:
    """Return a part as a model gets it, with the headings that it begins under."""
    leads = source_work.leads_at(source, start)
    return {"title": source.title, **({"under": leads} if leads else {}), "text": part}


def cost(text: str) -> int:
    return estimate_tokens(json.dumps(text, ensure_ascii=False))


def ask_within(job: Job, tokens: int, question: Callable[[int], Question[T]]) -> T:
    """With less material each time, while the model's window is smaller than the setting says."""
    while True:
        asked = question(tokens)
        try:
            return metered.ask(job, asked)
        except metered.TooLong:
            if (tokens := min(tokens, estimate_tokens(asked.user)) // 2) < SMALLEST // 2:
                raise
