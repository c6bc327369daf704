"""A document's part in a withdrawal: paragraphs leave it, and those that they displaced return."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.access.actor import Actor
from governance.actions.core import document_writes
from governance.actions.oversight.reverters.base import (
    Part,
    Reach,
    Reverter,
    list_reverted,
    list_withdrawn,
    reverted,
)
from governance.actions.oversight.reverters.undone_edits import HELD
from governance.models import Batch, BatchItem, Proposal
from governance.rules import lineage
from governance.rules.lineage import Family
from memory import document_history, excerpts, item_types
from memory.documents import paragraphs_of
from memory.models import Change, Document, Link, LinkKind, Paragraph, Status
from memory.store import hiding
from memory.store.stand_ins import stand_in
from memory.versions import all_versions

_PATH_TAKEN = "Another document now stands at its path, so it stays deleted."
_NOT_WRITING = (Change.WITHDRAWN, Change.PUT_BACK, Change.MARKED)

History = list[dict[str, Any]]


@dataclass(frozen=True)
class Reversal:
    document: Document
    # All of its paragraphs that are withdrawn, whether or not they stand in it now.
    withdrawn: list[Paragraph]
    leaving: list[Paragraph]
    returning: list[Paragraph]
    result: list[Paragraph]
    # What it would hold if no withdrawal stood.
    whole: list[Paragraph]
    status: str

    @property
    def revived(self) -> bool:
        """Say whether a withdrawn session deleted it, so that it comes back."""
        return self.document.status == Status.DELETED and self.status != Status.DELETED

    @property
    def changes_it(self) -> bool:
        return bool(self.leaving or self.returning or self.revived)

    @property
    def empties_it(self) -> bool:
        return self.document.served and self.changes_it and not self.result


class Documents(Reverter):
    """A document leaves by its paragraphs, so even one that is emptied counts as reverted."""

    def plan(self, actor: Actor, reach: Reach) -> Part:
        theirs, tainted = _written_by(reach.family), reach.family["paragraph"]
        holding = Paragraph.objects.filter(id__in=tainted).values("document")
        touched = Document.objects.filter(Q(id__in=theirs) | Q(id__in=holding))
        reversals = _reversals(touched, theirs, tainted)
        undoing = [reverted(reversal.document, None) for reversal in reversals]
        for row, reversal in zip(undoing, reversals, strict=True):
            row.undoes, row.base_version = sorted(theirs[row.item_id]), reversal.document.version
        return Part([], reversals, undoing)

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        rows = [row for reversal in part.reverts for row in reversal.withdrawn]
        Paragraph.objects.filter(id__among=[row.id for row in rows]).update(withdrawn=True)
        list_withdrawn(batch, rows)
        emptied = {reversal.document.id for reversal in part.reverts if reversal.empties_it}
        hiding.hide(item_types.DOCUMENT, emptied)
        listed = {row.item_id: row for row in part.undoing}
        # One that comes back goes last, as another that is leaving may stand at its path.
        revived = {reversal.document.id for reversal in part.reverts if reversal.revived}
        for reversal in sorted(part.reverts, key=lambda reversal: reversal.revived):
            row = listed[reversal.document.id]
            if reversal.changes_it and row.item_id not in emptied:
                _carry_out(actor, reversal)
                row.version = reversal.document.version
        list_reverted(batch, sorted(listed.values(), key=lambda row: row.item_id in revived))
        return emptied

    def write_versions(self, actor: Actor, batch_id: UUID | None, ids: Collection[UUID]) -> None:
        for document in Document.objects.filter(id__in=ids):
            document_writes.save(actor, document, [], Change.WITHDRAWN)
            listed = BatchItem.objects.filter(batch=batch_id, item_id=document.id)
            listed.update(version=document.version)

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        """Runs once the batch's paragraphs are free again."""
        [reversal] = _reversals(Document.objects.filter(id=item.item_id), {}, set())
        document, result, status = reversal.document, _with_stand_ins(reversal), reversal.status
        now = [row.text for row in paragraphs_of(document)]
        if ([row.text for row in result], status) == (now, document.status):
            still_out = document.every_paragraph.filter(withdrawn=True).values("id")
            return HELD if item.batch.items.filter(item_id__in=still_out).exists() else ""
        taken = status == Status.ACTIVE and document_writes.path_is_taken(document)
        document.status = Status.DELETED if taken else status
        _save(actor, document, result, Change.PUT_BACK)
        return _PATH_TAKEN if taken else ""


class Paragraphs(Reverter):
    """Their documents plan for them, and take them out."""

    def plan(self, actor: Actor, reach: Reach) -> Part:
        return Part([], [])

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        Paragraph.objects.filter(id=item.item_id).update(withdrawn=False)
        return ""


def _written_by(family: Family) -> dict[UUID, set[int]]:
    """Return the versions of each document that came from the family."""
    theirs: dict[UUID, set[Any]] = defaultdict(set)
    for document_id, number in (
        *all_versions(Document)
        .filter(session_id__in=family["session"])
        .values_list("id", "version"),
        *Proposal.objects.filter(
            id__in=family["proposal"], document_version__isnull=False
        ).values_list("document", "document_version"),
        *lineage.versions_written(family, "document"),
    ):
        theirs[document_id].add(number)
    return theirs


def _reversals(
    touched: QuerySet[Document], theirs: Mapping[UUID, set[int]], tainted: set[UUID]
) -> list[Reversal]:
    """Return each document without these versions and paragraphs, or those of standing batches."""
    touched = touched.select_related("agent").prefetch_related("every_paragraph")
    documents = list(touched.order_by("created_at"))
    out = [row.id for one in documents for row in one.every_paragraph.all() if row.withdrawn]
    parents, records = defaultdict(set), defaultdict(list)
    links = Link.objects.filter(kind=LinkKind.DERIVED_FROM, from_id__among=[*tainted, *out])
    for child, parent in links.values_list("from_id", "to_id"):
        parents[child].add(parent)
    listed = BatchItem.objects.filter(item_id__among=[one.id for one in documents])
    for record in listed.select_related("batch"):
        records[record.item_id].append(record)
    histories, reversals = _histories(documents), []
    for one in documents:
        first = min((record.base_version for record in records[one.id]), default=one.version)
        standing = (record.undoes for record in records[one.id] if not record.batch.put_back_at)
        undone = set(theirs.get(one.id, ())).union(*standing)
        reversals.append(
            _reversal(one, *_as_written(histories[one.id], first), undone, tainted, parents)
        )
    return reversals


def _carry_out(actor: Actor, reversal: Reversal) -> None:
    document = reversal.document
    if reversal.revived and not document_writes.path_is_taken(document):
        document.status = Status.ACTIVE
    if document.served and not reversal.result:
        document.status = Status.WITHDRAWN
    _save(actor, document, _with_stand_ins(reversal), Change.WITHDRAWN)


def _with_stand_ins(reversal: Reversal) -> list[Paragraph]:
    """Return the result, with a mark where a heading over a person's words has left."""
    document, result = reversal.document, list(reversal.result)
    rows = reversal.whole
    for lead, text in excerpts.left_behind(rows, list(set(rows) - set(result))).items():
        follower = next(row for row in rows[rows.index(lead) :] if row in result)
        result.insert(result.index(follower), stand_in(lead, text, version=document.version + 1))
    return result


def _as_written(history: History, first_found: int) -> tuple[History, set[UUID]]:
    """Return the versions as they would be, had nothing been withdrawn since this one.

    Also return the paragraphs that only a withdrawal had brought back when somebody removed them.
    """
    written = [one for one in history[:first_found] if one["change"] != Change.MARKED]
    dropped: set[UUID] = set()
    for before, after in pairwise(history[first_found - 1 :]):
        if after["change"] not in _NOT_WRITING:
            whole, was = written[-1]["paragraph_ids"], set(before["paragraph_ids"])
            brought_back = was.difference(whole)
            order = [id_ for id_ in after["paragraph_ids"] if id_ not in brought_back]
            _reinsert(order, whole, set(whole) - was)
            dropped |= brought_back.difference(after["paragraph_ids"])
            written.append(after | {"paragraph_ids": order})
    return written, dropped


def _save(actor: Actor, document: Document, rows: list[Paragraph], how: Change) -> None:
    """Make a version. Paragraphs that have stood together before get back their spacing."""
    ids, past = [row.id for row in rows], document_history.paragraph_ids({document.id: 1})
    same = next((key for key, listed in past if listed == ids), None)
    text = document_history.at(document_history.texts, [same])[same] if same else None
    document_writes.save(actor, document, rows, how, text=text)


def _histories(documents: Sequence[Document]) -> dict[UUID, History]:
    """Return each one's versions as far as it has been loaded, oldest first, without their text."""
    latest = {document.id: document.version for document in documents}
    listed = dict(document_history.paragraph_ids(dict.fromkeys(latest, 1)))
    versions = all_versions(Document).filter(id__in=latest).order_by("version")
    histories = defaultdict(list)
    for version in versions.values("id", "version", "change", "status"):
        key = (version["id"], version["version"])
        if key in listed and version["version"] <= latest[version["id"]]:
            histories[version["id"]].append(version | {"paragraph_ids": listed[key]})
    return histories


def _reversal(
    document: Document,
    history: History,
    dropped: set[UUID],
    theirs: set[int],
    tainted: set[UUID],
    parents: dict[UUID, set[UUID]],
) -> Reversal:
    rows = {row.id: row for row in document.every_paragraph.all()}
    tainted = tainted & rows.keys()
    standing, written = document.paragraph_ids, history[-1]
    order = list(written["paragraph_ids"])
    # What took each paragraph's place, so that a returning one finds its old neighbour.
    heirs: dict[UUID, UUID] = {}
    # Backwards, so that a chain of edits unwinds to the last sound words.
    for before, after in reversed(list(pairwise(history))):
        was, became = set(before["paragraph_ids"]), set(after["paragraph_ids"])
        born = {id_ for id_ in became - was if id_ in tainted or rows[id_].withdrawn}
        back = {parent for child in born.intersection(order) for parent in parents[child]}
        if after["version"] in theirs:
            # What somebody else removed after the session had edited it stays removed.
            back |= was - {parent for child in born for parent in parents[child]}
        earlier = before["paragraph_ids"]
        heirs = {old: new for old, new in heirs.items() if old not in back}
        replaced = (id_ for id_ in earlier if id_ not in became and id_ not in back)
        added = (heirs.get(id_, id_) for id_ in after["paragraph_ids"] if id_ not in was)
        heirs.update(zip(replaced, list(added), strict=False))
        _reinsert(order, [heirs.get(id_, id_) for id_ in earlier], back - became)
    kept = [id_ for id_ in order if not (id_ in tainted or id_ in dropped or rows[id_].withdrawn)]
    stays_deleted = written["status"] == Status.DELETED and written["version"] not in theirs
    status = Status.ACTIVE if kept or not written["paragraph_ids"] else Status.WITHDRAWN
    return Reversal(
        document,
        withdrawn=[rows[id_] for id_ in tainted],
        leaving=[rows[id_] for id_ in standing if id_ in tainted],
        returning=[rows[id_] for id_ in kept if id_ not in standing],
        result=[rows[id_] for id_ in kept],
        whole=[rows[id_] for id_ in written["paragraph_ids"]],
        status=Status.DELETED if stays_deleted else status,
    )


def _reinsert(order: list[UUID], earlier: Sequence[UUID], wanted: Collection[UUID]) -> None:
    """Put each after the nearest paragraph that stood before it then and still stands."""
    present, previous = set(order), None
    for id_ in earlier:
        if id_ in wanted and id_ not in present:
            order.insert(order.index(previous) + 1 if previous else 0, id_)
            present.add(id_)
        if id_ in present:
            previous = id_
