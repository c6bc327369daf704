"""What a context is made of."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from memory.models.note import LESSON_KINDS, Kind
from memory.text.tokens import estimate_tokens
from memory.trust import MARKED

DEFAULT_TOKENS = 4000
# Words come no cheaper than this, so it bounds how much is worth loading.
MOST_CHARS_A_TOKEN = 4


class Section(StrEnum):
    """In the order that an agent reads them."""

    HARD_STOP = "hard_stop"
    CONSTRAINTS = "constraints"
    LESSONS = "lessons"
    NOTES = "notes"
    INFORMATION = "information"


_SECTIONS: dict[str, Section] = {
    Kind.ANTI_PATTERN: Section.HARD_STOP,
    Kind.CONSTRAINT: Section.CONSTRAINTS,
    **dict.fromkeys(LESSON_KINDS, Section.LESSONS),
}


class Item(NamedTuple):
    id: str
    version: int
    trust: str
    kind: str
    key: str
    text: str
    created_at: float
    type: str = "note"

    @property
    def marked(self) -> bool:
        return self.trust in MARKED

    @property
    def section(self) -> Section:
        return Section.INFORMATION if self.marked else _SECTIONS.get(self.kind, Section.NOTES)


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
