"""Reading documents: an agent's Documents tab, the Library, one document and its history."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.admin.core import histories
from governance.admin.core.visit import Visit, page
from governance.admin.items import paragraph_groups
from governance.admin.items.lists import AgentDocuments, Library
from governance.admin.review import proposal_details
from governance.rules import document_paths
from memory import document_history, excerpts
from memory.documents import paragraphs_of, paragraphs_of_each, trust_of
from memory.models import Document, Status
from memory.models.document import ALWAYS_READ, MEMORY
from memory.trust import Standing
from memory.versions import Version

_PATCHES_LISTED = 10


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    return AgentDocuments(visit, agent).show(
        "items/agent_documents.html",
        tab="documents",
        folders=document_paths.FOLDERS,
        always_read=[MEMORY],
    )


@page(Can.READ)
def library(visit: Visit) -> HttpResponse:
    rows = lookups.documents(visit.actor).filter(agent=None)
    general = rows.filter(status=Status.ACTIVE, project=None, path__in=ALWAYS_READ)
    written = set(general.values_list("path", flat=True))
    waiting = proposal_details.queue(visit.actor).exclude(path="").filter(document__agent=None)
    return Library(visit).show(
        "items/library.html",
        always_read=ALWAYS_READ,
        unwritten=[path for path in ALWAYS_READ if path not in written],
        patches=list(waiting[:_PATCHES_LISTED]),
        patch_count=waiting.count(),
    )


@page(Can.READ)
def document(visit: Visit, id: UUID, version: int | None = None) -> HttpResponse:
    current = lookups.document(visit.actor, id)
    shown = current
    if version not in (None, current.version):
        shown = lookups.one(current.history.all(), "version", version=version)
    rows = paragraphs_of(shown)
    return visit.render(
        "items/document.html",
        tab="document" if shown is current else "version",
        shown=shown,
        stretches=paragraph_groups.of(rows),
        marked_count=sum(row.marked for row in rows),
        own_count=sum(row.standing == Standing.OWN for row in rows),
        under_unchecked=excerpts.has_instructions_under_unchecked(rows),
        unserved=shown is not current or not current.served,
        as_source="source" in visit.request.GET,
        with_quotes=current.agent and verbs.may_read_transcripts(visit.actor, current.agent),
        always_read=current.path in ([MEMORY] if current.agent else ALWAYS_READ),
        patches=list(
            proposal_details.queue(visit.actor).filter(document=current)[:_PATCHES_LISTED]
        ),
        **about(visit, current),
    )


@page(Can.READ)
def history(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.document(visit.actor, id)
    listed = histories.page(
        visit, shown, shown.history.all(), _wording, _take_trust_from_paragraphs
    )
    return visit.render(
        "items/document_history.html", tab="history", **listed, **about(visit, shown)
    )


def about(visit: Visit, document: Document) -> dict[str, Any]:
    """What the heading and tabs of a document's pages need."""
    return {
        "nav": "agents" if document.agent else "library",
        "document": document,
        "may_edit": verbs.may_edit(visit.actor, document),
    }


def _wording(version: Version) -> dict[str, str]:
    return {"": version.text}


def _take_trust_from_paragraphs(versions: list[Version]) -> None:
    """A paragraph may have been marked since the version was saved."""
    document_history.load(versions)
    for version, rows in zip(versions, paragraphs_of_each(versions), strict=True):
        vars(version).update(trust_of(rows, if_empty=version.trust))
