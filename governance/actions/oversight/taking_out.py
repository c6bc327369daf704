"""Takes a withdrawal's items out of memory: at once for readers, and then into their history."""

from collections.abc import Collection
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.core import document_writes, item_writes, notifications, takedowns
from governance.actions.oversight import reverting_documents
from governance.actions.oversight.withdrawal_plan import Plan
from governance.models import Batch, BatchItem, TakedownKind
from memory.models import Change, Document, Note, Status
from memory.store import hiding
from memory.versions import BY_VERSION


def begin(actor: Actor, batch: Batch, plan: Plan) -> None:
    """Take out all that leaves whole. The batch has its items already."""
    hiding.hide_transcripts([session.id for session in plan.sessions])
    emptied = [reversal for reversal in plan.documents if reversal.empties_it]
    leaving = {
        "action": [action.id for action in plan.actions if not action.withdrawn],
        "episode": [episode.id for episode in plan.episodes if not episode.withdrawn],
        "task": [task.id for task in plan.tasks if not task.withdrawn],
        "document": [reversal.document.id for reversal in emptied],
        "note": [note.id for note in plan.notes if note.status != Status.WITHDRAWN],
    }
    for item_type, ids in leaving.items():
        hiding.hide(item_type, ids)
    reverting_documents.withdraw_paragraphs(emptied)
    notifications.settle(*leaving["action"], *leaving["episode"])
    takedowns.finish_or_queue(actor, TakedownKind.WITHDRAWAL, batch.id, leaving, write_versions)


def write_versions(
    actor: Actor, batch_id: UUID | None, item_type: str, ids: Collection[UUID]
) -> None:
    """Record that these have left. Any that has been erased meanwhile is passed over."""
    if item_type == "note":
        item_writes.save_notes(actor, list(Note.objects.filter(id__in=ids)), Change.WITHDRAWN)
    elif item_type == "document":
        for document in Document.objects.filter(id__in=ids):
            document_writes.save(actor, document, [], Change.WITHDRAWN)
            listed = BatchItem.objects.filter(batch=batch_id, item_id=document.id)
            listed.update(version=document.version)
    else:
        for item in BY_VERSION[item_type]._default_manager.filter(id__in=ids):
            item_writes.save(actor, item, Change.WITHDRAWN)


def catch_up(company_id: UUID, **only: str) -> None:
    """Write the versions that jobs still owe, for a change that goes by history."""
    takedowns.finish_now(company_id, TakedownKind.WITHDRAWAL, write_versions, **only)
