"""Adding a source, and connecting Notion."""

from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse

from governance.access.roles import Can
from governance.actions.sources import sources
from governance.admin.core.visit import Visit, page
from governance.admin.sources import forms
from governance.errors import Refusal
from governance.llm import budget

_WAYS: dict[str, tuple[str, type[forms.IngestForm]]] = {
    "url": ("Web address", forms.AddressForm),
    "text": ("Pasted text", forms.TextForm),
    "file": ("File", forms.FileForm),
    "notion": ("Notion", forms.NotionPageForm),
}


@page(Can.SEND_SOURCES)
def ingest(visit: Visit) -> HttpResponse:
    actor, asked = visit.actor, visit.request.GET
    way = asked.get("from", "") if asked.get("from") in _WAYS else "url"
    initial = {name: asked.get(name) for name in ("agent", "project")}
    form = visit.form(_WAYS[way][1], actor=actor, initial=initial)
    if form.is_valid():
        return _add(visit, form)
    return visit.render(
        "sources/ingest.html",
        nav="sources",
        form=form,
        way=way,
        ways=[(name, label) for name, (label, _) in _WAYS.items()],
        has_model=bool(budget.model_of(actor.company, None)),
        bookmarklet=_bookmarklet(visit),
        **(_shared_pages(visit) if way == "notion" else {}),
    )


@page(Can.MANAGE_COMPANY)
def notion(visit: Visit) -> HttpResponse:
    if "disconnect" in visit.request.POST:
        sources.connect_notion(actor=visit.actor, token=None)
        return visit.done("Notion is disconnected. The pages that were added stay.", "admin:notion")
    form = visit.form(forms.NotionTokenForm)
    if form.is_valid():
        sources.connect_notion(actor=visit.actor, **form.pick("token"))
        # That page lists what the secret opens, so a wrong one shows at once.
        pages = reverse("admin:ingest", query={"from": "notion"})
        return visit.done("The secret is saved.", pages)
    return visit.render("sources/notion.html", tab="notion", form=form)


def _add(visit: Visit, form: forms.IngestForm) -> HttpResponse:
    actor, typed = visit.actor, form.cleaned_data
    scope = form.scope(typed["agent"])
    obtained = sources.obtain(actor=actor, **form.given())
    source, is_new = sources.add(actor=actor, scope=scope, obtained=obtained, title=typed["title"])
    if is_new:
        visit.say("The source was added.")
    else:
        visit.say("This source has the same text, so nothing was added.", level=messages.INFO)
    return redirect("admin:source", source.id)


def _shared_pages(visit: Visit) -> dict[str, Any]:
    asked = visit.request.GET
    try:
        pages, onward = sources.notion_pages(
            actor=visit.actor, query=asked.get("q"), cursor=asked.get("cursor")
        )
    except Refusal as refusal:
        return {"notion_refusal": refusal}
    return {"notion_pages": pages, "onward": onward}


def _bookmarklet(visit: Visit) -> str:
    query = {"from": "text", "company": visit.actor.company.slug}
    address = visit.request.build_absolute_uri(reverse("admin:ingest", query=query))
    script = render_to_string("sources/parts/bookmarklet.js", {"address": address})
    return f"javascript:{quote(' '.join(script.split()))}"
