"""Importing: the upload, the preview and the report. And exporting."""

from typing import Any
from uuid import UUID

from django.db.models import Count, Q
from django.db.models.fields.json import KT
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from governance.access import lookups, oversight_lookups
from governance.access.roles import Can
from governance.actions.importing import checking, runs, topics
from governance.admin.core import items
from governance.admin.core.visit import PAGE_SIZE, Visit, button, page
from governance.admin.importing import changes
from governance.admin.importing.forms import ExportForm, ImportForm
from governance.import_entries import EntryType
from governance.lib import spreadsheets
from governance.models import Import, ImportLine, ImportStatus, LineOutcome
from governance.reports import downloads
from memory.models import Agent
from memory.text.wording import strings_in

# What best names a record, of those fields that it has.
_NAMING = ("path", "key", "title", "text", "work", "external_id", "name")
_TEMPLATE = (
    ("text", "kind", "key", "tags", "subject", "expires_at"),
    ("Example: returns go to bay 4.", "fact", "returns-bay", "depot, returns", "", ""),
    ("Example: never promise a delivery day.", "anti_pattern", "", "", "", ""),
    ("Example: this customer prefers email.", "preference", "", "", "customer-17", "2040-12-31"),
)
_GUIDANCE = {"look_for": "Look for", "never_keep": "Never keep"}


@page(Can.IMPORT, Can.OVERSEE)
def all_imports(visit: Visit) -> HttpResponse:
    if visit.posted:
        visit.actor.require(Can.IMPORT)
    form = visit.form(ImportForm, actor=visit.actor)
    if form.is_valid():
        name, content = form.cleaned_data["file"]
        agent = _agent(visit, form.cleaned_data["agent"])
        run = runs.upload(actor=visit.actor, name=name, content=content, agent=agent)
        return redirect("admin:import", run.id)
    return visit.render(
        "importing/imports.html",
        tab="import",
        form=form,
        runs=visit.newest(lookups.imports(visit.actor)),
    )


@page(Can.IMPORT, Can.OVERSEE, methods=("GET", "HEAD"))
def one_import(visit: Visit, id: UUID) -> HttpResponse:
    actor, run = visit.actor, items.find(visit.actor, "import", id)
    finished = run.status == ImportStatus.DONE
    previewing = run.status == ImportStatus.PREVIEW and actor.can(Can.IMPORT)
    holding = oversight_lookups.batches(actor).filter(root_id=id, put_back_at=None)
    return visit.render(
        "importing/import.html",
        run=run,
        counts=[
            (outcome, run.counts[outcome]) for outcome in LineOutcome if run.counts.get(outcome)
        ],
        changes=run.counts.get(LineOutcome.NEW, 0) + run.counts.get(LineOutcome.CHANGED, 0),
        confirmable=run.counts.keys() & {LineOutcome.NEW, LineOutcome.CHANGED, LineOutcome.LEFT},
        left=run.counts.get(LineOutcome.LEFT, 0),
        topics=_topics(run) if previewing else None,
        owners=_owners(run) if previewing else None,
        to_check=finished and actor.can(Can.IMPORT) and checking.waiting(actor, run).count(),
        batch=holding.first() if run.withdrawn else None,
        **({} if run.under_way else _lines(visit, run)),
    )


@button(Can.IMPORT)
def confirm(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        runs.confirm(actor=visit.actor, import_id=id)
    return redirect("admin:import", id)


@button(Can.IMPORT)
def subjects_as_tags(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        runs.take_subjects_as_tags(actor=visit.actor, import_id=id)
    return redirect("admin:import", id)


@page(Can.IMPORT, methods=("GET", "HEAD"))
def template(visit: Visit) -> HttpResponseBase:
    return downloads.attachment("notes.csv", spreadsheets.csv_lines(_TEMPLATE[0], _TEMPLATE[1:]))


@button(Can.IMPORT)
def discard(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        runs.discard(actor=visit.actor, import_id=id)
        return visit.done("The import was discarded. Memory is as it was.", "admin:imports")
    return redirect("admin:import", id)


@page(Can.EXPORT)
def export(visit: Visit) -> HttpResponseBase:
    form = visit.form(ExportForm, actor=visit.actor)
    if form.is_valid():
        agent = _agent(visit, form.cleaned_data["agent"])
        return downloads.export(visit.actor, agent, form.cleaned_data["format"])
    return visit.render("importing/export.html", nav="imports", tab="export", form=form)


def _agent(visit: Visit, slug: str) -> Agent | None:
    return lookups.agent(visit.actor, slug) if slug else None


def _owners(run: Import) -> dict[str, int]:
    """Count the new records with and without a customer. No list of owners' fields is whole."""
    words = (EntryType.NOTE, EntryType.DOCUMENT, EntryType.TRANSCRIPT)
    new, has_none = run.lines.filter(outcome=LineOutcome.NEW, type__in=words), Q(entry__subject="")
    return new.aggregate(named=Count("id", filter=~has_none), nobody=Count("id", filter=has_none))


def _topics(run: Import) -> dict[str, Any] | None:
    """Return how many records' subjects may be topics, and the first few of those."""
    lines = topics.lines_of(run)
    first = dict.fromkeys(lines.values_list(KT("entry__subject"), flat=True)[:200])
    return {"count": lines.count(), "examples": [*first][:3]} if first else None


def _lines(visit: Visit, run: Import) -> dict[str, Any]:
    outcome = visit.request.GET.get("outcome")
    outcome = outcome if outcome in LineOutcome.values else None
    rows = run.lines.filter(outcome=outcome) if outcome else run.lines.all()
    start = visit.number("start")
    found = list(rows.filter(number__gte=start).order_by("number")[: PAGE_SIZE + 1])
    before = rows.filter(number__lt=start).order_by("-number").values_list("number", flat=True)
    lines = found[:PAGE_SIZE]
    made = items.by_id(visit.actor, [line.item_id for line in lines if line.item_id])
    # Until it is carried out, a line's words aren't memory, which is all that an auditor reads.
    with_words = visit.actor.can(Can.IMPORT)
    afters = runs.foresee(visit.actor, run, lines) if with_words else {}

    def shown(line: ImportLine) -> tuple[Any, ...]:
        item, after = made.get(line.item_id) if line.item_id else None, afters.get(line.number)
        differences = changes.between(item, after) if item and after else []
        return line, _excerpt(line, item) if with_words else "", item, differences

    return {
        "outcome": outcome,
        "lines": [*map(shown, lines)],
        "onward": found[PAGE_SIZE].number if len(found) > PAGE_SIZE else None,
        "backward": min(before[:PAGE_SIZE], default=None),
    }


def _excerpt(line: ImportLine, item: Any) -> str:
    if line.outcome == LineOutcome.LEFT:
        return str(getattr(item, "path", None) or item.text) if item else ""
    fields = line.entry["fields"] if line.entry else {}
    named = [str(fields[name])[:1000] for name in _NAMING if fields.get(name)]
    guidance = [f"{label}: {fields[name]}" for name, label in _GUIDANCE.items() if name in fields]
    return "\n".join([": ".join(named[:2]), *guidance]) or next(
        filter(None, strings_in(fields)), ""
    )
