"""The steps that every write to a document shares, whichever action it starts from."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from governance.actions.core import item_writes
from governance.errors import Conflict
from governance.rules.revisions import Fresh, Revision
from governance.rules.vetting import Verdict
from memory import documents
from memory.models import Change, Document, Origin, Paragraph, Status
from memory.scope import Scope
from memory.text.paragraphs import join


def at_path(scope: Scope, path: str) -> Document | None:
    """The active document in exactly this place."""
    return Document.objects.filter(**scope.as_owner, path=path, status=Status.ACTIVE).first()


def unsaved(actor: Actor, scope: Scope, path: str, origin: Origin | None = None) -> Document:
    origin = origin or (Origin.SESSION if actor.agent else Origin.PERSON)
    return Document(**scope.as_owner, path=path, origin=origin, **actor.as_author)


def commit(
    actor: Actor,
    document: Document,
    revision: Revision,
    vet: Callable[[str], Verdict],
    *,
    how: Change = Change.EDITED,
    reason: str = "",
    checked: bool = False,
    by_person: bool = False,
    **paragraph_fields: Any,
) -> list[Paragraph]:
    """Save a revision, and return its new paragraphs. A check covers only those.

    `by_person` says that a person typed or checked them. Only then does an edited heading go on
    counting for the words that stood under it.
    """
    is_new = document._state.adding
    rows: list[Paragraph] = []
    added: list[Paragraph] = []
    lineage: list[tuple[UUID, UUID]] = []
    for entry in revision.paragraphs:
        if not isinstance(entry, Fresh):
            rows.append(entry)
            continue
        verdict = entry.no_higher_than(vet(entry.text))
        row = Paragraph(
            company=actor.company,
            document_id=document.id,
            version=1 if is_new else document.version + 1,
            placed_earlier=entry.edits.placed if entry.edits and by_person else None,
            text=entry.text,
            checked=checked,
            session_id=actor.session_id,
            **verdict.as_fields(actor, checked=checked),
            **{"person_approved": actor.answers_as_person} | actor.as_author | paragraph_fields,
        )
        rows.append(row)
        added.append(row)
        parents = [*(source.id for source in entry.sources), *verdict.repeated_ids]
        lineage += [(row.id, parent) for parent in parents]
    Paragraph.objects.bulk_create(added)
    item_writes.link_all(actor, "paragraph", lineage)
    if is_new:
        named = vet(document.path.replace("/", " "))
        document.trust = named.trust
        document.path_marked = not checked and (named.marked or any(row.marked for row in rows))
        document.path_own = actor.agent is not None
    how = Change.CREATED if is_new else how
    save(actor, document, rows, how, text=revision.text, reason=reason, checked=checked)
    return added


def save(
    actor: Actor,
    document: Document,
    rows: Sequence[Paragraph],
    how: Change,
    *,
    text: str | None = None,
    reason: str = "",
    checked: bool = False,
) -> None:
    """Make a version of these paragraphs. With no `text`, it is put together from them."""
    ids = [row.id for row in rows]
    if text is None:
        text = document.text if ids == document.paragraph_ids else join(r.text for r in rows)
    document.text, document.paragraph_ids = text, ids
    # With its paragraphs at hand, neither its passages nor the reply has to load them again.
    vars(document).update(documents.trust_of(rows, if_empty=document.trust), paragraphs=rows)
    item_writes.save(actor, document, how, reason=reason, checked=checked)


def path_is_taken(document: Document) -> bool:
    other = at_path(document.scope, document.path)
    return other is not None and other.id != document.id


def require_active(document: Document) -> None:
    if not document.served:
        raise Conflict(f"This document is {document.status}, so it can't be changed.")
