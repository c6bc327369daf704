"""Writing an agent's documents and the library, by agents and by people."""

from dataclasses import replace
from typing import Any, NamedTuple

from django.db import transaction

from governance.access import verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import document_writes, item_writes
from governance.errors import Conflict, Invalid, NotFound
from governance.rules import document_paths, revisions, vetting
from governance.rules.revisions import Fresh, Patch, Revision
from governance.rules.vetting import Verdict, Vetter
from memory.documents import paragraphs_of
from memory.models import Change, Document, Paragraph, Status
from memory.scope import Scope
from memory.text.paragraphs import join
from memory.text.screening import suspicion
from memory.trust import Trust


class Written(NamedTuple):
    document: Document
    is_new: bool


@transaction.atomic
def write(
    *,
    actor: Actor,
    scope: Scope,
    path: str,
    patch: Patch,
    seen_version: int | None = None,
    reason: str = "",
    checked: bool = False,
) -> Written:
    """Patch the document at a path, starting one if there is none."""
    _require_right(actor, scope.agent_id)
    if scope.subject and not scope.agent_id:
        raise Invalid("The library is for all, so it has no subjects.", field="subject")
    path = document_paths.checked(path, in_library=scope.agent_id is None)
    item_writes.begin(actor, scope.agent_id)
    document = document_writes.at_path(scope, path)
    if document is None and patch.replaces:
        # There is nothing here to start, so it means the general one that this scope reads.
        document = document_writes.at_path(replace(scope, project_id=None, subject=""), path)
    if document:
        item_writes.require_seen(document, seen_version)
    elif patch.replaces or seen_version:
        raise NotFound("document", field="path")
    elif not patch.text.strip():
        raise Invalid("The text can't be empty.", field="text")
    written = Written(document or document_writes.unsaved(actor, scope, path), document is None)
    apply(actor, written.document, patch, reason=reason, checked=checked)
    return written


@transaction.atomic
def edit(
    *,
    actor: Actor,
    document: Document,
    patch: Patch,
    seen_version: int | None = None,
    reason: str = "",
    checked: bool = False,
) -> Document:
    """A check covers the whole document, so its page must show all of it."""
    _take(actor, document, seen_version)
    document_writes.require_active(document)
    apply(actor, document, patch, reason=reason, checked=checked)
    return document


@transaction.atomic
def delete(
    *, actor: Actor, document: Document, seen_version: int | None = None, reason: str = ""
) -> None:
    """Stop serving a document. Its history stays, and a person can restore it."""
    _take(actor, document, seen_version)
    document_writes.require_active(document)
    rows = paragraphs_of(document)
    _require_no_proposal_needed(actor, document, Revision("", [], rows))
    actor.require_confirmed()
    document.status = Status.DELETED
    document_writes.save(actor, document, rows, Change.DELETED, reason=reason)


@transaction.atomic
def restore(
    *,
    actor: Actor,
    document: Document,
    version: int,
    seen_version: int | None = None,
    checked: bool = False,
) -> Document:
    """Bring back an earlier version's words as a new version, reviving the document if need be."""
    actor.require(verbs.right_to_edit(document.agent_id))
    _take(actor, document, seen_version)
    revision = as_restored(document, version)
    if document_writes.path_is_taken(document):
        raise Conflict(f"Another document now stands at {document.path}.", code="duplicate")
    document.status = Status.ACTIVE
    reason = f"Restored version {version}."
    _commit(actor, document, revision, how=Change.RESTORED, reason=reason, checked=checked)
    return document


def as_restored(document: Document, version: int) -> Revision:
    earlier = document.history.filter(version=version).first()
    if earlier is None:
        raise NotFound("version", field="to_version")
    rows = paragraphs_of(earlier)
    if document.status == Status.WITHDRAWN or any(row.withdrawn for row in rows):
        raise Conflict("Words in this version were withdrawn. Put their batch back instead.")
    revision = revisions.revise(document, Patch(earlier.text))
    by_text = {row.text: row for row in rows}
    for fresh in revision.fresh:
        fresh.sources += [by_text[fresh.text]] if fresh.text in by_text else rows
        fresh.edits = by_text.get(fresh.text)
    return revision


def foresee(actor: Actor, revision: Revision) -> list[Paragraph]:
    """The paragraphs, unsaved where they are new, as saving without the check would leave them."""
    ceiling = vetting.ceiling(actor)
    return [
        Paragraph(text=one.text, **one.no_higher_than(ceiling).as_fields(actor, checked=False))
        if isinstance(one, Fresh)
        else one
        for one in revision.paragraphs
    ]


def apply(
    actor: Actor, document: Document, patch: Patch, *, checked: bool = False, **details: Any
) -> list[Paragraph]:
    """The caller holds the owner's lock. Returns the new paragraphs."""
    revision = revisions.revise(document, patch)
    unchanged = revision.text == document.text
    if unchanged and not (checked and not document.wholly_trusted):
        return []
    _require_no_proposal_needed(actor, document, revision)
    if actor.agent:
        named = [document.path.replace("-", " ")] if document._state.adding else []
        if suspect := suspicion(join([*named, *(fresh.text for fresh in revision.fresh)])):
            raise Invalid(f"{suspect} Nothing was changed.", field=patch.field, code="screened")
    how = Change.CHECKED if unchanged else Change.EDITED
    return _commit(actor, document, revision, how=how, checked=checked, **details)


def _commit(
    actor: Actor,
    document: Document,
    revision: Revision,
    *,
    checked: bool,
    derived_from: Verdict | None = None,
    **details: Any,
) -> list[Paragraph]:
    if checked:
        actor.require_able_to_check()
        document.path_marked = document.path_own = False
        revision = replace(revision, paragraphs=[_to_check(one) for one in revision.paragraphs])
    vet = Vetter(actor, derived_from).vet
    details["by_person"] = actor.answers_as_person
    return document_writes.commit(actor, document, revision, vet, checked=checked, **details)


def _to_check(one: Paragraph | Fresh) -> Paragraph | Fresh:
    return one if isinstance(one, Fresh) or one.trust == Trust.TRUSTED else Fresh(one.text, [one])


def _take(actor: Actor, document: Document, seen_version: int | None) -> None:
    _require_right(actor, document.agent_id)
    item_writes.take(actor, document, seen_version)


def _require_right(actor: Actor, owner_id: object) -> None:
    actor.require(Can.SAVE_OWN_MEMORY if actor.agent else verbs.right_to_edit(owner_id))
    if actor.agent and not owner_id:
        raise Conflict("The library is people's. Propose a patch instead.", code="needs_proposal")


def _require_no_proposal_needed(actor: Actor, document: Document, revision: Revision) -> None:
    if not actor.agent:
        return
    removed = revision.removed
    if actor.session and actor.session.subject != document.subject:
        why = "This session serves one subject, and the document is read by all"
    elif any(row.person_approved for row in removed):
        why = "A person wrote or approved words that this would change"
    elif revisions.held_by_instructions(document, revision):
        why = "A person's words stand under a heading or lead-in that this would change"
    elif vetting.ceiling(actor).marked and not all(row.marked for row in removed):
        why = "A marked session, or a call with no session, changes only marked words"
    else:
        return
    raise Conflict(f"{why}. Propose the change instead.", code="needs_proposal")
