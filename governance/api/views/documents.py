from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import documents, reading
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import Input, Many, Text
from governance.api.serializers.working import (
    DocumentSerializer,
    DocumentVersionSerializer,
    with_paragraphs,
)
from governance.api.views.notes import Deleting, HistoryPaging, OfSubject, Restoring, Why
from governance.errors import Invalid
from governance.rules import document_paths
from governance.rules.revisions import Patch
from memory import document_history
from memory.models import Document, Reading, Status
from memory.scope import Scope
from memory.trust import Trust


class PatchFields(Input):
    text = Text("The whole new text.")
    append = Text("Paragraphs to add at the end.")
    old = Text("Text that stands exactly once in the document.")
    new = Text("What takes the place of `old`.")


class DocumentEdit(PatchFields, Why):
    pass


class NewLibraryDocument(DocumentEdit):
    path = Text("A known path is written over, or appended to.", required=True)
    project = Text()


class NewDocument(NewLibraryDocument):
    subject = Text()
    agent = Text("A person's key names the agent to write for.")


class LibraryFilters(Paging):
    path = Text("Exactly this path. The general memory and a project's can each have one.")
    prefix = Text("Paths that start so, such as `skills/`.")
    trust = Many(s.ChoiceField(Trust.values))
    status = s.ChoiceField(Status.values, default=Status.ACTIVE.value)
    project = Text()


class DocumentFilters(LibraryFilters):
    subject = Text()
    agent = Text()


_WRITTEN = {201: DocumentSerializer, 200: DocumentSerializer}
_LOOKUPS = {
    "prefix": "path__startswith",
    "trust": "trust__in",
    "status": "status",
    "agent": "agent__slug",
    "project": "project__slug",
    "subject": "subject",
}


class Documents(Route):
    @route("list_documents", query=DocumentFilters, gives={200: list_of(DocumentSerializer)})
    def get(self, call: Call) -> Response:
        """An agent's own documents, newest first. A person's key lists every agent's."""
        return _list(call, in_library=False)

    @route("write_document", body=NewDocument, gives=_WRITTEN)
    def post(self, call: Call) -> Response:
        """Start the document at a path, or patch the one that is there, which gives 200."""
        if not call.actor.agent:
            call.actor.require(Can.EDIT_AGENT_MEMORY)
            if not call.data.get("agent"):
                raise Invalid("Name the agent, or use company/documents.", field="agent")
        return _write(call, call.scope())


class Library(Route):
    @route("list_library", query=LibraryFilters, gives={200: list_of(DocumentSerializer)})
    def get(self, call: Call) -> Response:
        """The documents that every agent can read, newest first."""
        return _list(call, in_library=True)

    @route("write_library_document", body=NewLibraryDocument, gives=_WRITTEN)
    def post(self, call: Call) -> Response:
        """For people. Agents propose a patch instead."""
        call.actor.require(Can.EDIT_COMPANY_MEMORY)
        return _write(call, call.scope())


class OneDocument(Route):
    @route("get_document", query=OfSubject, gives={200: DocumentSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """One document, an agent's or the library's, with each paragraph's trust."""
        call.actor.require(Can.READ)
        return _whole(call, _document(call, id))

    @route("edit_document", query=OfSubject, body=DocumentEdit, gives={200: DocumentSerializer})
    def patch(self, call: Call, id: UUID) -> Response:
        """Write over it, append to it, or replace one exact match. Editing never raises trust."""
        document = documents.edit(
            actor=call.actor,
            document=_document(call, id),
            patch=Patch.given(call.data),
            seen_version=call.data.get("version"),
            **call.pick("reason"),
        )
        return _whole(call, document)

    @route("delete_document", query=Deleting, gives={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        """Stop serving a document. Its history stays."""
        documents.delete(
            actor=call.actor,
            document=_document(call, id),
            seen_version=call.data.get("version"),
            **call.pick("reason"),
        )
        return Response(status=204)


class History(Route):
    @route(
        "list_document_versions",
        query=HistoryPaging,
        gives={200: list_of(DocumentVersionSerializer)},
    )
    def get(self, call: Call, id: UUID) -> Response:
        """Every version, newest first. An agent gets none that holds withdrawn words."""
        document = reading.document_with_history(call.actor, id, call.data.get("subject"))
        versions, cursor = call.versions(document)
        document_history.load(versions)
        given = [
            version
            for version in with_paragraphs(versions)
            if not (call.actor.agent and any(row.withdrawn for row in version.paragraphs))
        ]
        reading.leave_receipt(call.actor, Reading.LOOKUP, given)
        return call.listing(DocumentVersionSerializer, given, cursor)


class Restore(Route):
    @route("restore_document", body=Restoring, gives={200: DocumentSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """For people. Bring back an earlier version as a new one. It never raises trust."""
        document = documents.restore(
            actor=call.actor,
            document=_document(call, id),
            version=call.data["to_version"],
            seen_version=call.data.get("version"),
        )
        return _whole(call, document)


def _document(call: Call, document_id: UUID) -> Document:
    return lookups.document(call.actor, document_id, subject=call.data.get("subject"))


def _whole(call: Call, document: Document, status: int = 200) -> Response:
    reading.hand_over(call.actor, [document])
    return Response(shown(DocumentSerializer, document), status=status)


def _list(call: Call, *, in_library: bool) -> Response:
    call.actor.require(Can.READ)
    rows = lookups.documents(call.actor, call.scope()).filter(agent__isnull=in_library)
    if "path" in call.data:
        rows = rows.filter(path=document_paths.as_typed(call.data["path"]))
    page = call.page(call.matching(rows, **_LOOKUPS))
    reading.hand_over(call.actor, page.rows)
    return call.listing(DocumentSerializer, with_paragraphs(page.rows), page.next_cursor)


def _write(call: Call, scope: Scope) -> Response:
    document, is_new = documents.write(
        actor=call.actor,
        scope=scope,
        patch=Patch.given(call.data),
        seen_version=call.data.get("version"),
        **call.pick("path", "reason"),
    )
    return _whole(call, document, 201 if is_new else 200)
