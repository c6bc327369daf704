"""Privacy requests: erasing an item, and exporting or erasing a subject."""

from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from governance.access.roles import Can
from governance.actions.oversight import erasing, erasing_intake, exporting, retellings
from governance.admin.core import items
from governance.admin.core.visit import Visit, button, page
from governance.admin.oversight.forms import EraseForm
from governance.errors import Invalid
from governance.rules.erasure.plans import Erasure


@page(Can.ERASE)
def erase(visit: Visit, type_name: str, id: UUID) -> HttpResponse:
    root, form = items.find(visit.actor, type_name, id), visit.form(EraseForm)
    if form.is_valid():
        result = erasing.erase(actor=visit.actor, root=root, also=partial(_chosen, form))
        return _done(visit, type_name, result, items.listed_on(root))
    plan = erasing.preview(actor=visit.actor, root=root)
    return _preview(visit, form, plan, root=root, back=items.address(root))


@page(Can.ERASE)
def erase_subject(visit: Visit) -> HttpResponse:
    """Terms are posted, so that names and addresses stay out of addresses and logs."""
    subject, form = visit.request.GET.get("subject", ""), visit.form(EraseForm)
    terms = _terms(visit)
    # What was ticked stands only for the list that was shown.
    looks_again = "look" in visit.request.POST or terms != _terms(visit, "looked_for")
    asked: dict[str, Any] = {"actor": visit.actor, "subject": subject}
    try:
        if not looks_again and form.is_valid():
            result = erasing.erase_subject(**asked, terms=terms, also=partial(_chosen, form))
            return _done(visit, "customer", result, "admin:subjects")
        plan, refused = erasing.preview_subject(**asked, terms=terms), ""
    except Invalid as refusal:
        if refusal.field != "term":
            raise
        plan, refused = erasing.preview_subject(**asked), refusal.message
    if looks_again or refused:
        form = EraseForm()
    return _preview(
        visit,
        form,
        plan,
        subject=subject,
        terms="\n".join(terms),
        refused=refused,
        back=visit.came_from(reverse("admin:subjects")),
    )


@button(Can.ERASE)
def export_subject(visit: Visit) -> HttpResponse:
    subject = visit.request.POST.get("subject", "")
    held = exporting.subject(actor=visit.actor, subject=subject, terms=_terms(visit))
    # The id is the caller's own text, so it stays out of the header.
    name = f"subject-{timezone.localtime():%Y-%m-%d-%H%M%S}.json"
    return JsonResponse(
        held,
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _terms(visit: Visit, field: str = "terms") -> list[str]:
    return [line.strip() for line in visit.request.POST.get(field, "").splitlines() if line.strip()]


def _done(visit: Visit, what: str, result: erasing.Result, home: str) -> HttpResponse:
    following = result.takedown and reverse("admin:takedown", args=[result.takedown.id])
    return visit.done(_said(what, result), following or home)


def _said(what: str, result: erasing.Result) -> str:
    if not result.erased + result.edited:
        return "Nothing was erased." if result.left else "Nothing was held under that id."
    said = f"The {what} {'is being' if result.takedown else 'was'} erased."
    if result.edited:
        said += (
            f" Words were taken out of {result.edited:,} other record{pluralize(result.edited)}."
        )
    if result.left:
        said += f" {result.left:,} that {pluralize(result.left, 'was,were')} not ticked stayed."
    return said


def _unlisted(plan: Erasure) -> list[UUID]:
    return [other.item.id for other in plan.related[items.MOST_LISTED :] if other.suggested]


def _chosen(form: EraseForm, plan: Erasure) -> set[UUID]:
    return {*form.cleaned_data["also"], *(_unlisted(plan) if form.cleaned_data["the_rest"] else ())}


def _preview(visit: Visit, form: EraseForm, plan: Erasure, **context: Any) -> HttpResponse:
    ticked = visit.request.POST.getlist("also")
    related = [
        (other, str(other.item.id) in ticked if form.is_bound else other.suggested)
        for other in plan.related[: items.MOST_LISTED]
    ]
    stopped = erasing_intake.unread_uploads(visit.actor.company).count()
    context |= {"total": len(plan.related), "unlisted": len(_unlisted(plan)), "stopped": stopped}
    if context.get("root"):
        context["retellings"] = retellings.count(
            visit.actor, set().union(*plan.certain.values()), {}
        )
    held = items.counted({name: len(ids) for name, ids in plan.certain.items()})
    return visit.render(
        "oversight/erase.html", form=form, plan=plan, held=held, related=related, **context
    )
