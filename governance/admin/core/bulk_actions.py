"""Changes several rows of a list: a page shows them, then one press changes all or none."""

from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize, truncatechars

from governance.access.roles import Can
from governance.admin.core import fields
from governance.admin.core.changelists import WITH_ACTIONS
from governance.admin.core.fields import Form
from governance.admin.core.visit import PAGE_SIZE, Visit, page
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Stale

# Takes the list, a row as it was shown, and the form. False says that nothing changed.
Change = Callable[[Any, Any, Any], bool | None]


class Step(NamedTuple):
    intro: str
    # Follows "3 notes were", once it is done. It may name the `{form}`.
    done: str
    form: type[Form]
    danger: bool


def bulk(
    label: str, *, needs: str, intro: str, done: str, form: type[Form] = Form, danger: bool = False
) -> Callable[[Change], Any]:
    """Declare a bulk action. `needs` names one of the list's `has_…_permission` methods."""

    def declare(change: Change) -> Any:
        action: Any = admin.action(change, description=label, permissions=[needs])
        action.step = Step(intro, done, form, danger)
        return action

    return declare


class CheckForm(Form):
    checked = fields.the_check(required=True)


class WhyForm(Form):
    reason = fields.optional("Why?", "Optional. It is shown in the history.")


@page(Can.READ)
def change_several(visit: Visit, name: str, action: str) -> HttpResponse:
    if name not in WITH_ACTIONS or action not in (WITH_ACTIONS[name].actions or ()):
        raise NotFound("action")
    of = WITH_ACTIONS[name](visit)
    if action not in of.get_actions(visit.request):
        raise Forbidden("Your role may not do this.")
    change = getattr(type(of), action)
    label, step = change.short_description, change.step
    seen = fields.seen_versions((visit.request.POST or visit.request.GET).getlist("item"))
    if not seen:
        visit.say("Select some rows first.", level=messages.WARNING)
        return redirect(visit.came_from())
    if len(seen) > PAGE_SIZE:
        raise Invalid(f"Select up to {PAGE_SIZE} at a time.")
    rows = list(of.get_queryset(visit.request).filter(id__in=seen))
    if len(rows) < len(seen):
        raise NotFound(pluralize(1, of.noun))
    options = {"actor": visit.actor} if issubclass(step.form, fields.InProject) else {}
    form = visit.form(step.form, **options)
    left_out = of.left_out(action, rows)
    taken = [row for row in rows if row.id not in left_out]
    if form.is_valid():
        changed = _change_all(lambda row: change(of, row, form), taken, seen)
        visit.say(_said(of.noun, step.done.format(form=form), changed, len(taken)))
        if left_out:
            stayed = f"{len(left_out)} with a warning {pluralize(left_out, 'was,were')} left out."
            visit.say(stayed, level=messages.WARNING)
        return redirect(visit.came_from())
    if form.is_bound:
        form.retype(checked=False)
    of.describe(rows)
    return visit.render(
        "core/change_several.html",
        title=f"{label}: {len(taken)} {pluralize(len(taken), of.noun)}",
        label=label,
        step=step,
        rows=[(row, left_out.get(row.id)) for row in rows],
        taken=taken,
        of=of,
        form=form,
        back=visit.came_from(),
    )


@transaction.atomic
def _change_all(change: Callable[[Any], Any], rows: list[Any], seen: dict[UUID, int]) -> int:
    """Return how many changed. One refusal undoes them all, and says which row it was."""
    changed = 0
    for row in rows:
        try:
            if getattr(row, "version", 0) != seen[row.id]:
                raise Stale("It has changed since you saw it. Read it again below.")
            changed += change(row) is not False
        except Conflict as conflict:
            words = truncatechars(getattr(row, "text", "") or "one of them", 60)
            raise Conflict(
                f"Nothing was changed, because of “{words.rstrip('.')}”. {conflict.message}"
            ) from conflict
    return changed


def _said(noun: str, done: str, changed: int, total: int) -> str:
    said = f"{changed} {pluralize(changed, noun)} {pluralize(changed, 'was,were')} {done}."
    return f"{said} {total - changed} needed no change." if changed < total else said
