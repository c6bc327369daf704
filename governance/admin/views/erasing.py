"""Privacy requests: erasing an item, and exporting or erasing a subject."""

from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import erasing, exporting
from governance.admin import items
from governance.admin.forms.oversight import EraseForm
from governance.admin.views import actions, episodes
from governance.admin.visit import Visit, button, page
from governance.erasure import Erasable, Erasure


@page(Can.ERASE)
def erase_note(visit: Visit, id: UUID) -> HttpResponse:
    note = lookups.note(visit.actor, id)
    home = reverse("admin:agent", args=[note.agent.slug]) if note.agent else "admin:company_memory"
    return _erase(visit, note, home)


@page(Can.ERASE)
def erase_document(visit: Visit, id: UUID) -> HttpResponse:
    document = lookups.document(visit.actor, id)
    agent = document.agent
    home = reverse("admin:agent_documents", args=[agent.slug]) if agent else "admin:library"
    return _erase(visit, document, home)


@page(Can.ERASE)
def erase_task(visit: Visit, id: UUID) -> HttpResponse:
    task = lookups.task(visit.actor, id)
    return _erase(visit, task, reverse("admin:agent_tasks", args=[task.agent.slug]))


@page(Can.ERASE)
def erase_profile(visit: Visit, id: UUID) -> HttpResponse:
    profile = lookups.one(lookups.profiles(visit.actor), "profile", id=id)
    return _erase(visit, profile, items.address(profile))


@page(Can.ERASE)
def erase_session(visit: Visit, id: UUID) -> HttpResponse:
    session = lookups.session(visit.actor, id)
    return _erase(visit, session, reverse("admin:agent_sessions", args=[session.agent.slug]))


@page(Can.ERASE)
def erase_source(visit: Visit, id: UUID) -> HttpResponse:
    return _erase(visit, lookups.source(visit.actor, id), "admin:sources")


@page(Can.ERASE)
def erase_action(visit: Visit, id: UUID) -> HttpResponse:
    return _erase(visit, actions.find(visit, id), "admin:decision_log")


@page(Can.ERASE)
def erase_episode(visit: Visit, id: UUID) -> HttpResponse:
    return _erase(visit, episodes.find(visit, id), "admin:decision_log")


@page(Can.ERASE)
def erase_subject(visit: Visit) -> HttpResponse:
    subject = visit.request.GET.get("subject", "")
    form = visit.form(EraseForm)
    plan = erasing.preview_subject(actor=visit.actor, subject=subject)
    if form.is_valid():
        erasing.erase_subject(actor=visit.actor, subject=subject, also=_chosen(form, plan))
        return visit.done("The subject was erased.", "admin:subjects")
    counts = {name: len(ids) for name, ids in plan.certain.items()}
    return _preview(
        visit, form, plan, subject=subject, counts=counts, back=reverse("admin:subjects")
    )


@button(Can.ERASE)
def export_subject(visit: Visit) -> HttpResponse:
    held = exporting.subject(actor=visit.actor, subject=visit.request.POST.get("subject", ""))
    # The id is the caller's own text, so it stays out of the header.
    name = f"subject-{timezone.localtime():%Y-%m-%d-%H%M%S}.json"
    return JsonResponse(
        held,
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _erase(visit: Visit, root: Erasable, home: str) -> HttpResponse:
    form = visit.form(EraseForm)
    plan = erasing.preview(actor=visit.actor, root=root)
    if form.is_valid():
        erasing.erase(actor=visit.actor, root=root, also=_chosen(form, plan))
        return visit.done(f"The {root.type_name} was erased.", home)
    return _preview(visit, form, plan, root=root, back=items.address(root))


def _unlisted(plan: Erasure) -> list[UUID]:
    return [other.item.id for other in plan.related[items.MOST_LISTED :] if other.suggested]


def _chosen(form: EraseForm, plan: Erasure) -> set[UUID]:
    return {*form.cleaned_data["also"], *(_unlisted(plan) if form.cleaned_data["the_rest"] else ())}


def _preview(visit: Visit, form: EraseForm, plan: Erasure, **context: Any) -> HttpResponse:
    ticked = visit.request.POST.getlist("also")
    profiles = [other.item for other in plan.related if other.item.type_name == "profile"]
    prefetch_related_objects(profiles, "project")
    related = [
        (other, str(other.item.id) in ticked if visit.posted else other.suggested)
        for other in plan.related[: items.MOST_LISTED]
    ]
    context |= {"total": len(plan.related), "unlisted": len(_unlisted(plan))}
    return visit.render("erase", form=form, related=related, **context)
