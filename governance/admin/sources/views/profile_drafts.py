"""Drafting a project's profile from its links."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.items import profiles
from governance.actions.sources import profile_drafts
from governance.admin.core.visit import Visit, page
from governance.admin.sources.forms import LinksForm
from governance.llm import budget
from governance.models import ProfileDrafting
from memory.models import Link, LinkKind, Profile, Project


@page(Can.EDIT_COMPANY_MEMORY)
def draft(visit: Visit, slug: str) -> HttpResponse:
    project = lookups.project(visit.actor, slug)
    earlier = _drafting(project)
    form = visit.form(LinksForm, links=earlier.links if earlier else [])
    if form.is_valid():
        profile_drafts.start(actor=visit.actor, project=project, links=form.links())
        return redirect("admin:project_profile", slug)
    return visit.render(
        "sources/profile_draft.html",
        form=form,
        profile=profiles.of(visit.actor, project),
        has_model=bool(budget.model_of(visit.actor.company, None)),
        uses_more=any(url.value() for url, _ in form.rows[4:]),
    )


def about(actor: Actor, profile: Profile) -> dict[str, Any]:
    """How drafting went, and the sources that the profile came from."""
    if not profile.project:
        return {}
    work = _drafting(profile.project)
    links = work.links if work else []
    read = lookups.sources(actor).in_bulk([link["source"] for link in links if link.get("source")])
    parents = Link.objects.filter(from_id=profile.id, kind=LinkKind.DERIVED_FROM).values("to_id")
    return {
        "work": work,
        "fates": [
            link
            | {
                "label": profile_drafts.LinkedPage(link["kind"]).label,
                "read": read.get(UUID(link["source"])) if link.get("source") else None,
            }
            for link in links
        ],
        "drafted_from": lookups.sources(actor).filter(id__in=parents).order_by("created_at"),
    }


def _drafting(project: Project) -> ProfileDrafting | None:
    return ProfileDrafting.objects.select_related("job").filter(project=project).first()
