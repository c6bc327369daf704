"""The versions that hold withdrawn words. Of an item that stays, only the versions undone count."""

from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.actions.oversight.withdrawal_plan import Plan
from governance.models import AuditEvent, Batch, BatchItem, Undoing
from memory import document_history, item_types
from memory.models import Message, Note, Paragraph
from memory.versions import all_versions

# Receipts name these, where a document goes by its paragraphs and a message by its session.
READ_WHOLE = [name for name in item_types.ALL if name not in ("document", "message")]


class Withdrawn(NamedTuple):
    """Items as receipts name them."""

    ids: list[UUID]
    # Narrows some of them to a run of their versions.
    only: dict[UUID, range]


def in_plan(plan: Plan) -> Withdrawn:
    undone = {
        item.id: range(earlier.version + 1, item.version + 1) for item, earlier in plan.going_back
    }
    for profile, fields in plan.profiles:
        past = profile.history.order_by("version").values_list(
            "version", *item_types.PROFILE.worded
        )
        sound = [fields.get(name, getattr(profile, name)) for name in item_types.PROFILE.worded]
        undone[profile.id] = _undone([*past, (profile.version + 1, *sound)])
    return _of(
        [item.id for item in plan.in_memory if item.type_name in READ_WHOLE],
        [session.id for session in plan.leaving("session")],
        {row.id: row.document_id for reversal in plan.documents for row in reversal.withdrawn},
        undone,
    )


def in_batch(batch: Batch) -> Withdrawn:
    ids = batch.items.values_list("item_id", flat=True)
    reverted = batch.items.filter(step=Undoing.REVERTED)
    made = dict(reverted.values_list("item_id", "version"))
    undone = {}
    for of in (item_types.KEPT[name] for name in READ_WHOLE if name in item_types.KEPT):
        rows = all_versions(of.model).filter(id__in=reverted.values("item_id"))
        versions = rows.order_by("id", "version").values_list("id", "version", *of.worded)
        for id_, history in groupby(versions, itemgetter(0)):
            undone[id_] = _undone([row[1:] for row in history if row[1] <= made[id_]])
    paragraphs = Paragraph.objects.filter(id__in=ids.filter(item_type="paragraph"))
    return _of(
        list(ids.filter(item_type__in=READ_WHOLE)),
        list(ids.filter(item_type="session")),
        dict(paragraphs.values_list("id", "document")),
        undone,
    )


def batches_with_ticks(company_id: UUID) -> QuerySet[Batch]:
    """Return those that took later writes with them. The audit log says so, and is kept."""
    made = AuditEvent.objects.filter(company=company_id, action="batch.withdrawn")
    return Batch.objects.filter(id__in=made.filter(details__has_key="ticked").values("target_id"))


def undone_already(company_id: UUID, note_ids: Collection[UUID]) -> dict[UUID, set[int]]:
    """Return each note's versions that a batch undid, unless it has been put back.

    Of an import or a tick, nothing else says that those words must stay out. A reflection's notes
    are counted again instead.
    """
    standing = Batch.objects.filter(company=company_id, put_back_at=None).filter(
        ~Q(root_type="reflection") | Q(id__in=batches_with_ticks(company_id))
    )
    reverted = BatchItem.objects.filter(batch__in=standing, item_type="note", step=Undoing.REVERTED)
    undone: dict[UUID, set[int]] = {}
    for id_, made in reverted.values_list("item_id", "version"):
        if id_ in note_ids:
            past = all_versions(Note).filter(id=id_, version__lte=made).order_by("version")
            run = _undone(list(past.values_list("version", *item_types.NOTE.worded)))
            undone.setdefault(id_, set()).update(run)
    return undone


def _undone(history: list[tuple[Any, ...]]) -> range:
    """Return the versions that a revert undid, from rows of each one's number and words.

    They begin where the item first departed from those words. The newest is always among them.
    """
    last, *sound = history[-1]
    was_sound = False
    for version, *words in history[:-1]:
        if was_sound and words != sound:
            return range(version, last)
        was_sound |= words == sound
    return range(last - 1 if was_sound else 1, last)


def _of(
    ids: Collection[UUID],
    sessions: Collection[UUID],
    paragraphs: Mapping[UUID, UUID],
    undone: Mapping[UUID, range],
) -> Withdrawn:
    """`paragraphs` gives the document of each that is withdrawn."""
    documents: dict[UUID, range] = {}
    for (id_, version), held in document_history.paragraph_ids(
        dict.fromkeys(paragraphs.values(), 1)
    ):
        if not paragraphs.keys().isdisjoint(held):
            documents[id_] = range(
                version, documents[id_].stop if id_ in documents else version + 1
            )
    said = Message.objects.filter(session__in=sessions).values_list("id", flat=True)
    return Withdrawn([*ids, *documents, *said], {**documents, **undone})
