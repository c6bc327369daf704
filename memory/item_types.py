"""Declares each type of item that memory holds, once.

Search, the repeat rule, late marks, history, receipts, withdrawing, erasing, exports and `doctor`
all go by these declarations. A type with ways of its own overrides them in the module concerned.
"""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, NamedTuple

from memory.models import Action, Document, Episode, Message, Note, Profile, Source, Status, Task
from memory.models.profile import PROJECT_FIELDS


class Holder(Flag):
    AGENT = auto()
    COMPANY = auto()


class Liveness(NamedTuple):
    """How a row shows that it is in memory."""

    # An SQL condition, in which `{0}` is the row.
    condition: str
    # The column that withdrawing sets, with its value before and after.
    column: str = ""
    live: object = None
    withdrawn: object = None

    @property
    def as_filter(self) -> dict[str, object]:
        return {self.column: self.live} if self.column else {}


BY_STATUS = Liveness("{0}.status = 'active'", "status", Status.ACTIVE.value, Status.WITHDRAWN.value)
BY_FLAG = Liveness("NOT {0}.withdrawn", "withdrawn", False, True)
BY_SESSION = Liveness("NOT (SELECT withdrawn FROM memory_session WHERE id = {0}.session_id)")
ALWAYS = Liveness("true")


@dataclass(frozen=True, kw_only=True)
class ItemType:
    """The model has the columns of `Record`, `Scoped` and `Vetted`, and a `text` to show."""

    model: Any
    # The fields that hold its sentences, and those that hold other words, such as tags.
    said: tuple[str, ...]
    labels: tuple[str, ...] = ()
    # Any of those that a repeat owes nothing to.
    not_compared: tuple[str, ...] = ()
    live: Liveness
    held_by: Holder
    # Its pages are under /admin/ADDRESS/ID/, and exports list it by this name. Empty for none.
    address: str
    searched: bool = True
    # Each version is one writer's words, so a late mark lowers versions.
    marked_by_version: bool = True
    # A person can withdraw one by itself, and not only with what it came from.
    withdrawn_alone: bool = True

    @property
    def name(self) -> str:
        return str(self.model._meta.model_name)

    @property
    def worded(self) -> tuple[str, ...]:
        return (*self.said, *self.labels)

    @property
    def table(self) -> str:
        return str(self.model._meta.db_table)

    @property
    def history_table(self) -> str:
        return str(self.model.history.model._meta.db_table)

    def is_live(self, item: Any) -> bool:
        """Say whether the item's own row has it in memory. A message's session is not asked."""
        return not self.live.column or getattr(item, self.live.column) == self.live.live

    def is_withdrawn(self, item: Any) -> bool:
        return bool(self.live.column) and getattr(item, self.live.column) == self.live.withdrawn


# Each by name: every type, and those with a history, with late marks by version, and in search.
ALL: dict[str, ItemType] = {}
KEPT: dict[str, ItemType] = {}
BY_VERSION: dict[str, ItemType] = {}
SEARCHED: dict[str, ItemType] = {}


def declare(item_type: ItemType) -> ItemType:
    """Add a type. Another app does so from its `models`, before any of the rest is imported."""
    for types, belongs in (
        (ALL, True),
        (KEPT, hasattr(item_type.model, "history")),
        (BY_VERSION, item_type.marked_by_version),
        (SEARCHED, item_type.searched),
    ):
        if belongs:
            types[item_type.name] = item_type
    return item_type


def of(item: Any) -> ItemType:
    """Return the type of an item, of a version of one, or of a model."""
    return ALL[getattr(item, "instance_type", item)._meta.model_name]


NOTE = declare(
    ItemType(
        model=Note,
        said=("text",),
        labels=("key", "summary", "tags", "entities", "metadata"),
        live=BY_STATUS,
        held_by=Holder.AGENT | Holder.COMPANY,
        address="notes",
    )
)
# Its paragraphs carry its trust, and stand for it in marks, repeats, withdrawing and erasing.
DOCUMENT = declare(
    ItemType(
        model=Document,
        said=("text",),
        labels=("path",),
        live=BY_STATUS,
        held_by=Holder.AGENT | Holder.COMPANY,
        address="documents",
        marked_by_version=False,
        withdrawn_alone=False,
    )
)
EPISODE = declare(
    ItemType(
        model=Episode,
        said=("summary", "outcome"),
        labels=("metrics_before", "metrics_after"),
        live=BY_FLAG,
        held_by=Holder.AGENT,
        address="episodes",
    )
)
MESSAGE = declare(
    ItemType(
        model=Message,
        said=("content",),
        labels=("speaker", "tool", "metadata"),
        live=BY_SESSION,
        held_by=Holder.AGENT,
        address="",
        marked_by_version=False,
        withdrawn_alone=False,
    )
)
SOURCE = declare(
    ItemType(
        model=Source,
        said=("text",),
        labels=("title", "url"),
        # People name a source by these.
        not_compared=("title", "url"),
        live=BY_STATUS,
        held_by=Holder.AGENT | Holder.COMPANY,
        address="sources",
        marked_by_version=False,
    )
)
TASK = declare(
    ItemType(
        model=Task,
        said=(*Task.ASSIGNMENT, "progress"),
        live=BY_FLAG,
        held_by=Holder.AGENT,
        address="tasks",
        withdrawn_alone=False,
    )
)
PROFILE = declare(
    ItemType(
        model=Profile,
        said=tuple(PROJECT_FIELDS),
        live=ALWAYS,
        held_by=Holder.COMPANY,
        address="profiles",
        marked_by_version=False,
        withdrawn_alone=False,
    )
)
# Search finds it by its episode, once it has one.
ACTION = declare(
    ItemType(
        model=Action,
        said=("title", "description", "decision_reason"),
        labels=("metrics_before",),
        # These are a person's words, whatever the action's trust.
        not_compared=("decision_reason",),
        live=BY_FLAG,
        held_by=Holder.AGENT,
        address="actions",
        searched=False,
    )
)
