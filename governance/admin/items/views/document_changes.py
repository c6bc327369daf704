"""The forms that start, edit, check, restore and delete documents, or propose to."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.core import document_writes
from governance.actions.items import documents
from governance.actions.review import patches
from governance.admin.core.visit import Visit, page, refusals_on
from governance.admin.items import merging, paragraph_groups
from governance.admin.items.forms.documents import CheckForm, DocumentForm
from governance.admin.items.forms.notes import DeleteForm, RestoreForm
from governance.admin.items.views.documents import about
from governance.errors import Conflict, Refusal
from governance.rules import document_paths, revisions
from governance.rules.revisions import Patch
from memory.documents import day_of_log, paragraphs_of
from memory.models import Document, Paragraph
from memory.trust import Trust

_OWN_NAMES = (
    "Such as “Refunds”, or “skills/Refunds” to file it in one of these folders: "
    f"{', '.join(document_paths.FOLDERS)}. The one named “Memory” is read at the start of every "
    "session, and “jobs/Weekly stock” whenever it does that job."
)
_LIBRARY_NAMES = (
    "Such as “Refund policy”, or “Policies/Refunds” to file it in a folder. The two named "
    "“Business context” and “Agents” are read in full at the start of every session."
)
_WHO_DECIDES = "An admin or a manager will decide it."


@page(Can.EDIT_COMPANY_MEMORY)
def add(visit: Visit, slug: str | None = None) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug) if slug else None
    visit.actor.require(verbs.right_to_edit(agent))
    form = _form_for_new(visit, in_library=not agent)
    if form.is_valid() and not _previewing(visit):
        new = _unsaved(visit, form, slug)
        # At version 0, so that a document which has just appeared isn't written over.
        written = documents.write(
            actor=visit.actor, scope=new.scope, path=new.path, patch=_patch(form), seen_version=0
        )
        return visit.done(f"Saved. {_when_read(new)}", "admin:document", written.document.id)
    return visit.render(
        "items/document_form.html",
        title=f"New document for {agent}" if agent else "New library document",
        intro=f"Most documents are read only in the parts that match the work in hand. For a rule "
        f"that {agent or 'every agent'} must never miss, add a note of the kind Constraint.",
        form=form,
        submit="Save document",
        back=reverse("admin:agent_documents", args=[slug]) if slug else reverse("admin:library"),
        **_preview_of_new(visit, form, slug),
    )


@page(Can.PROPOSE)
def propose_new(visit: Visit) -> HttpResponse:
    form = _form_for_new(visit, in_library=True)
    if form.is_valid() and not _previewing(visit):
        new = _unsaved(visit, form, None)
        patches.propose(actor=visit.actor, scope=new.scope, patch=_patch(form), path=new.path)
        return visit.done("Your proposal was received.", "admin:library")
    return visit.render(
        "items/document_form.html",
        title="Propose a library document",
        intro=_WHO_DECIDES,
        form=form,
        proposing=True,
        submit="Propose",
        back=reverse("admin:library"),
        **_preview_of_new(visit, form, None),
    )


@page(Can.EDIT_COMPANY_MEMORY)
def edit(visit: Visit, id: UUID) -> HttpResponse:
    document = _editable(visit, id)
    form = _form_for(visit, document)
    if form.is_valid() and not _previewing(visit):
        documents.edit(actor=visit.actor, document=document, patch=_patch(form), **form.seen())
        changed = document.version != form.cleaned_data["version"]
        return visit.done("Saved." if changed else "Nothing was changed.", "admin:document", id)
    return _editor(visit, document, form, title="Edit", submit="Save changes")


@page(Can.PROPOSE)
def propose(visit: Visit, id: UUID) -> HttpResponse:
    document = lookups.document(visit.actor, id)
    form = _form_for(visit, document)
    form.drop("reason", "checked")
    if form.is_valid() and not _previewing(visit):
        patches.propose(
            actor=visit.actor,
            scope=lookups.scope(visit.actor),
            patch=_patch(form),
            document=document,
            seen_version=form.cleaned_data["version"],
        )
        return visit.done("Your proposal was received.", "admin:document", id)
    title = "Propose a change to"
    return _editor(
        visit, document, form, title=title, intro=_WHO_DECIDES, submit="Propose", proposing=True
    )


@page(Can.EDIT_COMPANY_MEMORY)
def check(visit: Visit, id: UUID) -> HttpResponse:
    document = _editable(visit, id)
    form = visit.form(CheckForm, initial={"version": document.version})
    if form.is_valid():
        documents.edit(
            actor=visit.actor, document=document, patch=Patch(document.text), **form.seen()
        )
        return visit.done("Checked. All of it is now trusted.", "admin:document", id)
    return _draw(
        visit,
        document,
        "items/document_check.html",
        form=form,
        submit="Make it trusted",
        stretches=paragraph_groups.of(paragraphs_of(document)),
    )


@page(Can.EDIT_COMPANY_MEMORY)
def restore(visit: Visit, id: UUID, version: int) -> HttpResponse:
    document = _editable(visit, id)
    earlier = lookups.one(document.history.all(), "version", version=version)
    form = visit.form(RestoreForm, initial={"version": document.version})
    if form.is_valid():
        documents.restore(actor=visit.actor, document=document, version=version, **form.seen())
        said = f"Restored version {version} as version {document.version}."
        return visit.done(said, "admin:document", id)
    rows: list[Paragraph] = []
    obstacle = ""
    try:
        rows = documents.foresee(visit.actor, documents.as_restored(document, version))
    except Refusal as refusal:
        obstacle = refusal.message
    return _draw(
        visit,
        document,
        "items/document_restore.html",
        form=form,
        submit=f"Restore version {version}",
        earlier=earlier,
        obstacle=obstacle,
        stretches=paragraph_groups.of(rows),
    )


@page(Can.EDIT_COMPANY_MEMORY)
def delete(visit: Visit, id: UUID) -> HttpResponse:
    document = _editable(visit, id)
    form = visit.form(DeleteForm, initial={"version": document.version})
    if form.is_valid():
        documents.delete(actor=visit.actor, document=document, **form.seen())
        return visit.done("Agents no longer get this document.", "admin:document", id)
    return _draw(
        visit, document, "items/document_delete.html", form=form, submit="Delete", danger=True
    )


def _editable(visit: Visit, document_id: UUID) -> Document:
    document = lookups.document(visit.actor, document_id)
    visit.actor.require(verbs.right_to_edit(document.agent_id))
    return document


def _previewing(visit: Visit) -> bool:
    return "preview" in visit.request.POST


def _patch(form: DocumentForm) -> Patch:
    return Patch.given(form.pick("text"))


def _form_for(visit: Visit, document: Document) -> DocumentForm:
    initial = {"text": document.text, "version": document.version}
    form = visit.form(DocumentForm, actor=visit.actor, initial=initial)
    form.drop("path", "project", "subject")
    return form


def _form_for_new(visit: Visit, *, in_library: bool) -> DocumentForm:
    initial = {"path": visit.request.GET.get("path", "")}
    form = visit.form(DocumentForm, actor=visit.actor, initial=initial)
    form.drop("reason", "checked", "version", *(["subject"] if in_library else []))
    form.fields["path"].help_text = _LIBRARY_NAMES if in_library else _OWN_NAMES
    form.fields["text"].required = True
    return form


def _unsaved(visit: Visit, form: DocumentForm, slug: str | None) -> Document:
    """The actions patch whatever stands at a path, which isn't what “New” promises."""
    data = form.cleaned_data
    scope = form.scope(slug)
    path = document_paths.from_name(data["path"], in_library=not slug)
    if document_writes.at_path(scope, path):
        raise Conflict(f"{path} exists already. Change that, or choose another name.", field="path")
    return document_writes.unsaved(visit.actor, scope, path)


def _when_read(document: Document) -> str:
    reader, path = document.agent or "Every agent", document.path
    if path in document_paths.always_read(in_library=not document.agent_id):
        when = "at the start of every session"
    elif document.agent_id and path.startswith("jobs/"):
        when = "when it does that job"
    elif document.agent_id and day_of_log(path):
        when = "while it is one of the latest daily logs, if there is room"
    else:
        when = "only when it matches the work"
    project = f", in {document.project}" if document.project_id else ""
    customer = ", for that customer" if document.subject else ""
    return f"{reader} reads it {when}{project}{customer}."


def _preview_of_new(visit: Visit, form: DocumentForm, slug: str | None) -> dict[str, Any]:
    if form.is_valid():
        with refusals_on(form):
            return _foreseen(visit, _unsaved(visit, form, slug), _patch(form))
    return {}


def _foreseen(visit: Visit, document: Document, patch: Patch) -> dict[str, Any]:
    revision = revisions.revise(document, patch)
    rows = documents.foresee(visit.actor, revision)
    return {"revision": revision, "stretches": paragraph_groups.of(rows)}


def _editor(visit: Visit, document: Document, form: DocumentForm, **context: Any) -> HttpResponse:
    """Draw the form over the document as it is stored now, with what saving would make of it."""
    if form.outdated():
        context |= _catch_up(form, document)
    if not form.is_bound:
        document_writes.require_active(document)
        context["stretches"] = paragraph_groups.of(paragraphs_of(document))
    else:
        # After a refused save, the form says what is wrong already.
        with suppress(Refusal) if form.errors else refusals_on(form):
            context |= _foreseen(visit, document, Patch(form["text"].value() or ""))
    context["all_trusted"] = document.path_trust == Trust.TRUSTED and all(
        stretch.trust == Trust.TRUSTED for stretch in context.get("stretches", ())
    )
    return _draw(visit, document, "items/document_form.html", form=form, **context)


def _catch_up(form: DocumentForm, document: Document) -> dict[str, Any]:
    seen = document.history.filter(version=form.cleaned_data.get("version")).first() or document
    typed = form["text"].value() or ""
    merged = merging.merge(seen.text, typed, document.text)
    # Left in the box, another's words that have since gone would come back as this person's own.
    standing = {row.text for row in paragraphs_of(document)}
    gone = [
        row.text
        for row in paragraphs_of(seen)
        if row.text not in standing and (row.withdrawn or row.trust != Trust.TRUSTED)
    ]
    set_aside = (
        bool(gone)
        if merged is None
        else any(text in merged and text not in document.text for text in gone)
    )
    text = document.text if set_aside else typed if merged is None else merged
    form.retype(text=text, version=document.version, checked=False)
    return {
        "since": [("", seen.text, document.text)] if seen.text != document.text else [],
        "clashed": merged is None,
        "set_aside": typed if set_aside else "",
    }


def _draw(visit: Visit, document: Document, template: str, **context: Any) -> HttpResponse:
    back = reverse("admin:document", args=[document.id])
    return visit.render(template, back=back, **about(visit, document), **context)
