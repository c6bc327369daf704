"""The company's settings, projects and subjects."""

from typing import Any

from django.conf import settings as install
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.utils.text import slugify

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import companies
from governance.admin.forms.company import CompanyForm, ProjectForm
from governance.admin.visit import PAGE_SIZE, Visit, page, refusals_on


@page(Can.MANAGE_COMPANY)
def settings(visit: Visit) -> HttpResponse:
    company = visit.actor.company
    initial = {name: getattr(company, name) for name in ("name", "time_zone", "transcript_days")}
    form = visit.form(CompanyForm, owner=company, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            companies.update(actor=visit.actor, fields=form.settings())
            return visit.done("Saved.", "admin:company")
    return visit.render(
        "company", nav="company", tab="general", form=form, install_model=install.MINUTEBOOK_MODEL
    )


@page(Can.READ)
def projects(visit: Visit) -> HttpResponse:
    form = visit.form(ProjectForm)
    if form.is_valid():
        with refusals_on(form):
            name, slug = form.cleaned_data["name"], form.cleaned_data["slug"]
            companies.add_project(actor=visit.actor, slug=slug or slugify(name)[:64], name=name)
            return visit.done(f"{name} was added.", "admin:projects")
    rows = lookups.projects(visit.actor).order_by("name")
    return visit.render("projects", nav="projects", form=form, projects=rows)


@page(Can.READ)
def subjects(visit: Visit) -> HttpResponse:
    """A subject has no row of its own: it is an id that other rows carry."""
    wanted = visit.request.GET.get("q", "").strip()
    every_type: list[Any] = [lookups.notes, lookups.sessions, lookups.documents, lookups.tasks]
    held = [
        rows(visit.actor).exclude(subject="").filter(subject__icontains=wanted)
        for rows in every_type
    ]
    first, *others = (rows.values_list("subject", flat=True) for rows in held)
    ids = first.union(*others).order_by("subject")
    part = Paginator(ids, PAGE_SIZE).get_page(visit.request.GET.get("page"))
    counts = [
        dict(rows.filter(subject__in=list(part)).values_list("subject").annotate(Count("id")))
        for rows in held
    ]
    found = [(name, *(of_type.get(name, 0) for of_type in counts)) for name in part]
    return visit.render("subjects", nav="subjects", rows=found, part=part, wanted=wanted)
