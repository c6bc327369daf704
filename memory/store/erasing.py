from collections.abc import Collection, Mapping
from uuid import UUID

from django.db.models import Q

from memory import documents, excerpts, sql
from memory.models import (
    Document,
    LateMark,
    Link,
    Message,
    Paragraph,
    Passage,
    Session,
    Source,
    UsefulReport,
)
from memory.store import messages, passages
from memory.store.stand_ins import stand_in
from memory.text.paragraphs import join
from memory.versions import BY_VERSION, Kept


def erase(doomed: Mapping[str, Collection[UUID]]) -> None:
    """Delete items, by type, with their history, passages, vectors and links."""
    notes, sessions = doomed["note"], doomed["session"]
    paragraphs = Paragraph.objects.filter(
        Q(id__in=doomed["paragraph"]) | Q(document__in=doomed["document"])
    )
    gone = [*paragraphs.values_list("id", flat=True)] + [i for ids in doomed.values() for i in ids]
    Link.objects.filter(Q(from_id__in=gone) | Q(to_id__in=gone)).delete()
    for name in BY_VERSION:
        LateMark.objects.filter(**{f"{name}__in": doomed[name]}).delete()
    Passage.objects.filter(item_id__in=gone).delete()
    UsefulReport.objects.filter(Q(note__in=notes) | Q(session_id__in=sessions)).delete()
    messages.delete(Message.objects.filter(session__in=sessions))
    Session.objects.filter(id__in=sessions).delete()
    Source.objects.filter(id__in=doomed["source"]).delete()
    Session.objects.filter(task__in=doomed["task"]).update(task=None)
    holding = Document.objects.filter(every_paragraph__in=doomed["paragraph"]).distinct()
    for document in holding.exclude(id__in=doomed["document"]):
        _cut_out(document, set(doomed["paragraph"]))
    paragraphs.delete()
    # In SQL, because deleting through the model would write the words into history once more.
    for name in ("note", "document", "task", "profile", "episode", "action"):
        for table in (f"memory_historical{name}", f"memory_{name}"):
            ids = sql.array_literal(doomed[name])
            sql.rows(f"DELETE FROM {table} WHERE id = ANY(%s::uuid[])", [ids])


def overwrite(item: Kept, version: int, fields: Mapping[str, object]) -> None:
    """Change what a version says, leaving no trace of what it said."""
    item.history.filter(version=version).update(**fields)
    if version == item.version:
        type(item).objects.filter(id=item.id).update(**fields)
        item.refresh_from_db()
        passages.refresh(item)


def _cut_out(document: Document, ids: set[UUID]) -> None:
    rows = {row.id: row for row in document.every_paragraph.all()}
    now = [rows[id_] for id_ in document.paragraph_ids]
    for lead, text in excerpts.left_behind(now, [row for row in now if row.id in ids]).items():
        rows[lead.id] = stand_in(lead, text, version=lead.version)
    holding = document.history.filter(paragraph_ids__overlap=list(ids))
    for version, listed, trust in holding.values_list("version", "paragraph_ids", "trust"):
        kept = [rows[id_] for id_ in listed if rows[id_].id not in ids]
        fields = {
            "text": join(row.text for row in kept),
            "paragraph_ids": [row.id for row in kept],
            **documents.trust_of(kept, if_empty=trust),
        }
        overwrite(document, version, fields)
