"""What a context is made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar
from uuid import UUID

from django.utils import timezone

from memory.models.note import LESSON_KINDS, Kind
from memory.text.tokens import estimate_tokens
from memory.trust import MARKED, Standing, standing_of

T = TypeVar("T")
# Tells one item of a context from the rest.
Slot = tuple[str, int]

DEFAULT_TOKENS = 4000
RECALL_TOKENS = 1000
OUTDATED = "outdated"
# Words come no cheaper than this, so it bounds how much is worth loading.
MOST_CHARS_A_TOKEN = 4


@dataclass(frozen=True)
class Assignment:
    """What a context is asked for."""

    work: str = ""
    job: str = ""
    task_id: UUID | None = None
    # Its messages are in the prompt already.
    session_id: UUID | None = None
    as_of: datetime | None = None
    zone: tzinfo = UTC
    # Whether earlier messages may be offered.
    with_messages: bool = True

    @property
    def now(self) -> datetime:
        """Return the time from which words such as "last week" count."""
        return (self.as_of or timezone.now()).astimezone(self.zone)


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
    # These have their heading in every block. They come last, as they differ most between calls.
    CONVERSATIONS = "conversations"
    SUBJECT = "subject"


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
    # Its date or its speaker, which stands before its words.
    label: str = ""
    # A note's value that no longer holds.
    outdated: bool = False
    # A stranger's words as they came in.
    outside: bool = False
    # For a passage of a document that isn't given whole.
    passage_id: int | None = None
    # The session that wrote a note's words, or that a message is from.
    session_id: str | None = None
    # When a note began to say this, as a timestamp.
    since: float = 0

    @property
    def slot(self) -> "Slot":
        return self.id, self.part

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

    @property
    def heading(self) -> Section:
        if self.place is Section.SUBJECT or self.place is Section.CONVERSATIONS:
            return self.place
        return self.section

    @property
    def has_ended(self) -> bool:
        """Say whether it is given as what was once so, and not as what held at the time."""
        return self.label == OUTDATED


class Changed(StrEnum):
    # Or deleted, expired or erased.
    WITHDRAWN = "withdrawn"
    CHANGED = "changed"


class Notice(NamedTuple):
    """Word to a session that something it was given no longer holds."""

    id: str
    type: str | None
    change: Changed
    # Such as how it began.
    known_by: str = ""


class Size(NamedTuple):
    tokens: float
    chars: float

    @classmethod
    def of(cls, text: str) -> "Size":
        return cls(estimate_tokens(text), len(text))

    def plus(self, other: "Size") -> "Size":
        return Size(self.tokens + other.tokens, self.chars + other.chars)

    def less(self, other: "Size") -> "Size":
        return Size(self.tokens - other.tokens, self.chars - other.chars)

    def at_most(self, other: "Size") -> "Size":
        return Size(min(self.tokens, other.tokens), min(self.chars, other.chars))

    @property
    def halved(self) -> "Size":
        return Size(self.tokens / 2, self.chars / 2)

    @property
    def room(self) -> int:
        """Return the most characters that it could hold."""
        return int(min(self.chars, self.tokens * MOST_CHARS_A_TOKEN))

    def part_way_to(self, other: "Size", share: float) -> "Size":
        return Size(
            *(start + share * (end - start) for start, end in zip(self, other, strict=True))
        )

    def within(self, limit: "Size") -> bool:
        return self.tokens <= limit.tokens and self.chars <= limit.chars


def budget(
    max_tokens: int | None = None, max_chars: int | None = None, by_default: int = DEFAULT_TOKENS
) -> Size:
    """Either limit may be given alone. With both, both hold."""
    if max_tokens is None and max_chars is None:
        max_tokens = by_default
    return Size(max_tokens or float("inf"), max_chars or float("inf"))


@dataclass(frozen=True)
class Pool:
    """The candidates for one context. Each list has its best first."""

    always: list[Item]
    lessons: list[Item]
    in_turn: list[list[Item]]
    subject: list[Item] = field(default_factory=list)
    lessons_share: float = 0.5
    # The instructions to which marked words yield their room: lessons, and matches of the work.
    pressing: list[Item] = field(default_factory=list)
    # The items that a higher or newer one disagrees with, each with the label that says so.
    disputed: dict[Slot, Item] = field(default_factory=dict)
    # For each of those, the best such rival.
    outranked_by: dict[Slot, Item] = field(default_factory=dict)
    # And the other way: those that each item outranks.
    outranks: dict[Slot, list[Item]] = field(default_factory=dict)
    # The notes that were taken out as repeats, each with the item that says the same.
    repeats: dict[str, Item] = field(default_factory=dict)

    @property
    def lists(self) -> list[list[Item]]:
        return [self.always, self.lessons, self.subject, self.pressing, *self.in_turn]

    def with_each_list(self, change: Callable[[list[Item]], list[Item]]) -> "Pool":
        always, lessons, subject, pressing, *in_turn = map(change, self.lists)
        return replace(
            self,
            always=always,
            lessons=lessons,
            subject=subject,
            pressing=pressing,
            in_turn=in_turn,
        )


def interleaved(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each list in turn."""
    return (one for one in chain.from_iterable(zip_longest(*lists)) if one is not None)
