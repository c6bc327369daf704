"""What a withdrawal would change. A preview shows it, and confirming carries it out."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from governance.actions.oversight.reverters.base import Part
from governance.actions.oversight.reverters.documents import Reversal
from governance.models import BatchItem
from memory import item_types
from memory.models import Profile
from memory.versions import Version


class LaterWrite(NamedTuple):
    """An item that sessions made or reworded after they had read withdrawn words, or a copy."""

    type: str
    id: UUID
    # Those that they wrote, in order. A paragraph or a proposal has none.
    versions: list[int]
    # False if the item is older, so that withdrawing the write only undoes those versions.
    made: bool
    # Of the last of those writes. A copy may have been made in no session.
    session_id: UUID | None
    at: datetime
    # It holds withdrawn words, word for word.
    is_copy: bool = False
    # It goes too, unless the person unticks it.
    suggested: bool = False


@dataclass(frozen=True)
class Plan:
    # By type.
    parts: dict[str, Part]
    # The ids of all that it follows, such as approved proposals, whether or not they would change.
    reached: set[UUID]
    # What the person has added to the root.
    ticked: list[LaterWrite]

    def leaving(self, *types: str) -> list[Any]:
        return [row for name in types for row in self.parts[name].leaving]

    @property
    def leaving_items(self) -> list[Any]:
        return self.leaving(*(name for name in self.parts if name in item_types.ALL))

    @property
    def going_back(self) -> list[tuple[Any, Version]]:
        """Return the older items that stay, each with the version that it goes back to."""
        return [pair for name in item_types.BY_VERSION for pair in self.parts[name].reverts]

    @property
    def documents(self) -> list[Reversal]:
        return self.parts["document"].reverts

    @property
    def profiles(self) -> list[tuple[Profile, Version]]:
        """Return each that would change, with what it would become."""
        return self.parts["profile"].reverts

    @property
    def undoing(self) -> list[BatchItem]:
        return [row for part in self.parts.values() for row in part.undoing]

    @property
    def in_memory(self) -> list[Any]:
        """Return the items that agents read and that would change."""
        reverted = [item for item, _ in (*self.going_back, *self.profiles)]
        documents = [reversal.document for reversal in self.documents if reversal.changes_it]
        return [*self.leaving_items, *reverted, *documents]

    @property
    def digest(self) -> str:
        """Names exactly what a preview showed."""
        listed = [f"{one.id}/{one.version}" for one in self.leaving("proposal")]
        # Another withdrawal's job may yet add a version to an item that is out.
        listed += [
            f"{item.id}/{0 if item_types.of(item).is_withdrawn(item) else item.version}"
            for item in self.in_memory
        ]
        # A tick can change what becomes of an item that is listed already.
        listed += [f"{write.id}+{write.versions}" for write in self.ticked]
        listed += [f"{item.id}<{earlier.version}" for item, earlier in self.going_back]
        listed += [str(row.id) for reversal in self.documents for row in reversal.leaving]
        return hashlib.sha256(" ".join(sorted(listed)).encode()).hexdigest()
