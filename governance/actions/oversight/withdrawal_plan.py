"""What a withdrawal would change. A preview shows it, and confirming carries it out."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from governance.actions.oversight.reverting_documents import Reversal
from governance.actions.oversight.reverting_tasks import Edit
from governance.models import Proposal
from memory.models import Action, Episode, Note, Profile, Session, Source, Status, Task
from memory.versions import Kept, Version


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
    sessions: list[Session]
    notes: list[Note]
    # Older notes that a session only changed or removed. Each goes back to the version given.
    reverts: list[tuple[Note, Version]]
    proposals: list[Proposal]
    documents: list[Reversal]
    tasks: list[Task]
    task_reverts: list[tuple[Task, Version]]
    sources: list[Source]
    # Each with the fields that would change, and its trust afterwards.
    profiles: list[tuple[Profile, dict[str, Any]]]
    actions: list[Action]
    episodes: list[Episode]
    # Older episodes whose outcome a session recorded. Each goes back to the version given.
    episode_reverts: list[tuple[Episode, Version]]
    # The ids of all that it follows, such as approved proposals, whether or not they would change.
    reached: set[UUID]
    task_edits: set[Edit]
    # What the person has added to the root.
    ticked: list[LaterWrite]

    @property
    def going_back(self) -> list[tuple[Note | Task | Episode, Version]]:
        return [*self.reverts, *self.task_reverts, *self.episode_reverts]

    @property
    def in_memory(self) -> list[Kept]:
        """Return the items that agents read and that would change."""
        reverted: list[Any] = [item for item, _ in (*self.going_back, *self.profiles)]
        documents = [reversal.document for reversal in self.documents if reversal.changes_it]
        return [*self.notes, *self.tasks, *self.actions, *self.episodes, *reverted, *documents]

    @property
    def digest(self) -> str:
        """Names exactly what a preview showed."""
        changing: list[Kept | Proposal | Source] = [*self.in_memory, *self.proposals, *self.sources]
        listed = [f"{item.id}/{0 if _is_out(item) else item.version}" for item in changing]
        # A tick can change what becomes of an item that is listed already.
        listed += [f"{write.id}+{write.versions}" for write in self.ticked]
        listed += [f"{item.id}<{earlier.version}" for item, earlier in self.going_back]
        listed += [str(row.id) for reversal in self.documents for row in reversal.leaving]
        return hashlib.sha256(" ".join(sorted(listed)).encode()).hexdigest()


def _is_out(item: Any) -> bool:
    """Say whether another withdrawal has the item, whose job may yet add a version to it."""
    return getattr(item, "withdrawn", False) or getattr(item, "status", "") == Status.WITHDRAWN
