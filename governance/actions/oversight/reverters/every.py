"""The reverter of each type, in the order that a withdrawal applies them."""

from collections.abc import Collection
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.core import takedowns
from governance.actions.oversight.reverters import (
    documents,
    notes,
    origins,
    outcomes,
    profiles,
    tasks,
)
from governance.actions.oversight.reverters.base import ItemReverter, Reverter
from governance.models import TakedownKind
from memory.item_types import BY_VERSION

_OWN_WAYS: dict[str, type[Reverter]] = {
    "import": origins.Imports,
    "reflection": outcomes.Reflections,
    "session": origins.Sessions,
    "action": outcomes.Actions,
    "episode": outcomes.Episodes,
    "source": origins.Sources,
    "profile": profiles.Profiles,
    "proposal": origins.Proposals,
    "note": notes.Notes,
    "task": tasks.Tasks,
    "document": documents.Documents,
    "paragraph": documents.Paragraphs,
}
REVERTERS = {name: _OWN_WAYS.get(name, ItemReverter)(name) for name in (*_OWN_WAYS, *BY_VERSION)}


def write_versions(actor: Actor, batch_id: UUID | None, name: str, ids: Collection[UUID]) -> None:
    REVERTERS[name].write_versions(actor, batch_id, ids)


def catch_up(company_id: UUID, **only: str) -> None:
    """Write the versions that jobs still owe, for a change that goes by history."""
    takedowns.finish_now(company_id, TakedownKind.WITHDRAWAL, write_versions, **only)
