"""What a context is made of."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from memory.models.note import LESSON_KINDS, Kind
from memory.text.tokens import estimate_tokens
from memory.trust import MARKED, Standing, standing_of

T = TypeVar("T")

DEFAULT_TOKENS = 4000
# Words come no cheaper than this, so it bounds how much is worth loading.
MOST_CHARS_A_TOKEN = 4


class Section(StrEnum):
    """In the order that an agent reads them."""

    HARD_STOP = "hard_stop"
    CONSTRAINTS = "constraints"
    PROFILE = "profile"
    DOCUMENTS = "documents"
    LESSONS = "lessons"
    NOTES = "notes"
    TASKS = "tasks"
    SUMMARIES = "summaries"
    LOGS = "logs"
    PASSAGES = "passages"
    OUTCOMES = "outcomes"
    FOLLOW_UPS = "follow_ups"
    WAITING = "waiting"
    INFORMATION = "information"


_SECTIONS: dict[str, Section] = {
    Kind.ANTI_PATTERN: Section.HARD_STOP,
    Kind.CONSTRAINT: Section.CONSTRAINTS,
    Kind.EPISODIC: Section.SUMMARIES,
    **dict.fromkeys(LESSON_KINDS, Section.LESSONS),
}


class Item(NamedTuple):
    id: str
    version: int
    trust: str
    kind: str
    key: str
    text: str
    # Where it stands among its section's items. For most, the time that it was made.
    order: float
    type: str = "note"
    # A document or a profile comes in parts, each with a trust and a section of its own.
    part: int = 0
    # Its section if it isn't marked. A note's follows from its kind.
    place: Section | None = None
    # What is served in the place of `text`, if that doesn't fit.
    brief: str = ""
    # What a page calls it, where `key` holds an id or is left out. No agent is given this.
    caption: str = ""

    @property
    def marked(self) -> bool:
        return self.trust in MARKED

    @property
    def standing(self) -> Standing:
        return standing_of(self.trust)

    @property
    def section(self) -> Section:
        if self.marked:
            return Section.INFORMATION
        return self.place or _SECTIONS.get(self.kind, Section.NOTES)


class Size(NamedTuple):
    tokens: float
    chars: float

    @classmethod
    def of(cls, text: str) -> "Size":
        return cls(estimate_tokens(text), len(text))

    def plus(self, other: "Size") -> "Size":
        return Size(self.tokens + other.tokens, self.chars + other.chars)

    def halfway_to(self, other: "Size") -> "Size":
        return Size((self.tokens + other.tokens) / 2, (self.chars + other.chars) / 2)

    def within(self, limit: "Size") -> bool:
        return self.tokens <= limit.tokens and self.chars <= limit.chars


def budget(max_tokens: int | None = None, max_chars: int | None = None) -> Size:
    """Either limit may be given alone. With both, both hold."""
    if max_tokens is None and max_chars is None:
        max_tokens = DEFAULT_TOKENS
    return Size(max_tokens or float("inf"), max_chars or float("inf"))


@dataclass(frozen=True)
class Pool:
    """The candidates for one context. Each list has its best first."""

    always: list[Item]
    lessons: list[Item]
    in_turn: list[list[Item]]


def interleaved(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each list in turn."""
    return (one for one in chain.from_iterable(zip_longest(*lists)) if one is not None)
