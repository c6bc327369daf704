from uuid import UUID

from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import documents, reading
from governance.api.base import Call, Hands, Needs, Paging, Reply, Route, route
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
from memory.models import Document, Status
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


_TO_WRITE = Needs.by_caller(agent=Needs.IN_ACTION, other=Can.EDIT_AGENT_MEMORY)
_FILTERS = ("prefix", "trust", "status", "agent", "project", "subject")


class Documents(Route):
    @route("list_documents", Can.READ, Hands.ITEMS, query=DocumentFilters)
    def get(self, call: Call) -> Reply[list[DocumentSerializer]]:
        """An agent's own documents, newest first. A person's key lists every agent's."""
        return _list(call, in_library=False)

    @route("write_document", _TO_WRITE, Hands.ITEMS, body=NewDocument, status=(201, 200))
    def post(self, call: Call) -> Reply[DocumentSerializer]:
        """Start the document at a path, or patch the one that is there, which gives 200."""
        if not call.actor.agent and not call.data.get("agent"):
            raise Invalid("Name the agent, or use company/documents.", field="agent")
        return _write(call)


class Library(Route):
    @route("list_library", Can.READ, Hands.ITEMS, query=LibraryFilters)
    def get(self, call: Call) -> Reply[list[DocumentSerializer]]:
        """The documents that every agent can read, newest first."""
        return _list(call, in_library=True)

    @route(
        "write_library_document",
        Can.EDIT_COMPANY_MEMORY,
        Hands.ITEMS,
        body=NewLibraryDocument,
        status=(201, 200),
    )
    def post(self, call: Call) -> Reply[DocumentSerializer]:
        """For people. Agents propose a patch instead."""
        return _write(call)


class OneDocument(Route):
    @route("get_document", Can.READ, Hands.ITEMS, query=OfSubject)
    def get(self, call: Call, id: UUID) -> Reply[DocumentSerializer]:
        """One document, an agent's or the library's, with each paragraph's trust."""
        return Reply(_document(call, id))

    @route("edit_document", Needs.TO_FIND, Hands.ITEMS, query=OfSubject, body=DocumentEdit)
    def patch(self, call: Call, id: UUID) -> Reply[DocumentSerializer]:
        """Write over it, append to it, or replace one exact match. Editing never raises trust."""
        document = documents.edit(
            actor=call.actor,
            document=_document(call, id),
            patch=Patch.given(call.data),
            **call.seen(),
        )
        return Reply(document)

    @route("delete_document", Needs.TO_FIND, Hands.NOTHING, query=Deleting, status=204)
    def delete(self, call: Call, id: UUID) -> Reply[None]:
        """Stop serving a document. Its history stays."""
        documents.delete(actor=call.actor, document=_document(call, id), **call.seen())
        return Reply()


class History(Route):
    @route("list_document_versions", Can.READ, Hands.VERSIONS, query=HistoryPaging)
    def get(self, call: Call, id: UUID) -> Reply[list[DocumentVersionSerializer]]:
        """Every version, newest first. An agent gets none that holds withdrawn words."""
        document = reading.document_with_history(call.actor, id, call.data.get("subject"))
        versions, cursor = call.versions(document)
        document_history.load(versions)
        given = [
            version
            for version in with_paragraphs(versions)
            if not (call.actor.agent and any(row.withdrawn for row in version.paragraphs))
        ]
        return call.listing(given, cursor)


class Restore(Route):
    @route("restore_document", Needs.TO_FIND, Hands.ITEMS, body=Restoring)
    def post(self, call: Call, id: UUID) -> Reply[DocumentSerializer]:
        """For people. Bring back an earlier version as a new one. It never raises trust."""
        document = documents.restore(
            actor=call.actor,
            document=_document(call, id),
            version=call.data["to_version"],
            **call.seen(),
        )
        return Reply(document)


def _document(call: Call, document_id: UUID) -> Document:
    return lookups.document(call.actor, document_id, subject=call.data.get("subject"))


def _list(call: Call, *, in_library: bool) -> Reply:
    rows = lookups.documents(call.actor, call.scope()).filter(agent__isnull=in_library)
    if "path" in call.data:
        rows = rows.filter(path=document_paths.as_typed(call.data["path"]))
    page = call.page(call.matching(rows, *_FILTERS))
    return call.listing(with_paragraphs(page.rows), page.next_cursor)


def _write(call: Call) -> Reply:
    document, is_new = documents.write(
        actor=call.actor,
        scope=call.scope(),
        patch=Patch.given(call.data),
        **call.pick("path"),
        **call.seen(),
    )
    return Reply(document, 201 if is_new else 200)
