"""The versions that hold withdrawn words. Of an item that stays, only the versions undone count."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from governance.actions.oversight.withdrawal_plan import Plan
from governance.models import AuditEvent, Batch, BatchItem, Undoing
from memory import document_history, item_types, sql
from memory.models import Message, Paragraph

# Receipts name these, where a document goes by its paragraphs and a message by its session.
READ_WHOLE = [name for name in item_types.ALL if name not in ("document", "message")]


class Withdrawn(NamedTuple):
    """Items as receipts name them."""

    ids: list[UUID]
    # Narrows some of them to a run of their versions.
    only: dict[UUID, range]

    def for_sql(self, company_id: UUID) -> dict[str, Any]:
        return {
            "company": company_id,
            "now": timezone.now(),
            "items": sql.array_literal(self.ids),
            "narrowed": sql.array_literal(self.only),
            "starts": sql.array_literal(run.start for run in self.only.values()),
            "stops": sql.array_literal(run.stop for run in self.only.values()),
        }


def in_plan(plan: Plan) -> Withdrawn:
    return _of(
        [item.id for item in plan.leaving_items if item.type_name in READ_WHOLE],
        [session.id for session in plan.leaving("session")],
        {row.id: row.document_id for reversal in plan.documents for row in reversal.withdrawn},
        plan.undoing,
    )


def in_batch(batch: Batch) -> Withdrawn:
    ids = batch.items.filter(step=Undoing.WITHDRAWN).values_list("item_id", flat=True)
    paragraphs = Paragraph.objects.filter(id__in=ids.filter(item_type="paragraph"))
    return _of(
        list(ids.filter(item_type__in=READ_WHOLE)),
        list(ids.filter(item_type="session")),
        dict(paragraphs.values_list("id", "document")),
        batch.items.exclude(undoes=[]),
    )


def batches_with_ticks(company_id: UUID) -> QuerySet[Batch]:
    """Return those that took later writes with them. The audit log says so, and is kept."""
    made = AuditEvent.objects.filter(company=company_id, action="batch.withdrawn")
    return Batch.objects.filter(id__in=made.filter(details__has_key="ticked").values("target_id"))


def _of(
    ids: Collection[UUID],
    sessions: Collection[UUID],
    paragraphs: Mapping[UUID, UUID],
    reverted: Iterable[BatchItem],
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
    undone = {row.item_id: row.spoiled_versions for row in reverted if row.item_type != "document"}
    return Withdrawn([*ids, *undone, *documents, *said], {**documents, **undone})
