"""Sources: the list, and one source's facts, audit and text."""

from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse

from governance.access import lookups, oversight_lookups
from governance.access.roles import Can
from governance.actions.sources import source_audits, source_work
from governance.admin.core import readers
from governance.admin.core.visit import PAGE_SIZE, Visit, page
from governance.admin.sources.lists import Sources
from governance.llm import budget
from governance.models import AuditFinding, FindingKind, ProposalStatus
from memory.models import Link, LinkKind, Source, Status
from memory.versions import all_versions

TEXT_PAGE = 20_000
_WORST_FIRST = (FindingKind.CONTRADICTS, FindingKind.UPDATE, FindingKind.GAP, FindingKind.SUPPORTS)
_READING = ("GET", "HEAD")


@page(Can.READ, methods=_READING)
def all_sources(visit: Visit) -> HttpResponse:
    return Sources(visit).show("sources/sources.html")


@page(Can.READ, methods=_READING)
def source(visit: Visit, id: UUID) -> HttpResponse:
    actor = visit.actor
    shown = lookups.source(actor, id)
    facts = lookups.proposals(actor).filter(source=shown).order_by("created_at", "id")
    derived = Link.objects.filter(to_id=id, kind=LinkKind.DERIVED_FROM).values("from_id")
    notes = lookups.notes(actor).filter(Q(id__in=derived) | Q(approvals__source=shown)).distinct()
    visit.numbered(facts)
    waiting = facts.filter(status=ProposalStatus.PENDING)
    return visit.render(
        "sources/source.html",
        tab="facts",
        work=getattr(shown, "distilling", None),
        waiting=waiting.count(),
        first_waiting=waiting.first(),
        notes=notes.order_by("-created_at")[:PAGE_SIZE],
        note_count=notes.count(),
        readers=readers.of(actor, [id], listed=False),
        audit=source_audits.latest(shown),
        **about(visit, shown),
    )


@page(Can.READ, methods=_READING)
def audit(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.source(visit.actor, id)
    latest = source_audits.latest(shown)
    judged = all_versions().filter(id=OuterRef("note"), version=OuterRef("note_version"))
    found = AuditFinding.objects.filter(audit=latest).select_related("note__agent", "proposal")
    found = found.annotate(judged=Coalesce(Subquery(judged.values("text")), "note__text"))
    findings = sorted(found, key=lambda one: (_WORST_FIRST.index(one.kind), one.created_at))
    return visit.render(
        "sources/source_audit.html",
        tab="audit",
        audit=latest,
        obstacle=source_audits.obstacle(visit.actor.company, shown.agent),
        next_is_local=source_audits.uses_local_model(visit.actor.company, shown.agent),
        part=visit.numbered(findings),
        **about(visit, shown),
    )


@page(Can.READ, methods=_READING)
def text(visit: Visit, id: UUID) -> HttpResponse:
    shown = lookups.source(visit.actor, id)
    part = visit.numbered(range(shown.length), TEXT_PAGE)
    words = source_work.text_from(shown, (part.number - 1) * TEXT_PAGE, TEXT_PAGE)
    return visit.render("sources/source_text.html", tab="text", text=words, **about(visit, shown))


def about(visit: Visit, source: Source) -> dict[str, Any]:
    """What the heading and tabs of a source's pages need."""
    actor, batch = visit.actor, None
    if source.status == Status.WITHDRAWN and actor.can(Can.OVERSEE):
        batch = (
            oversight_lookups.batches(actor)
            .filter(items__item_id=source.id, put_back_at=None)
            .first()
        )
    return {
        "nav": "sources",
        "source": source,
        "batch": batch,
        "has_model": bool(budget.model_of(actor.company, source.agent)),
        "may_work": source.served and actor.can(Can.EDIT_COMPANY_MEMORY),
    }
