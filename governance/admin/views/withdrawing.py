from typing import Any
from uuid import UUID

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import withdrawing
from governance.admin import readers
from governance.admin.forms.oversight import WithdrawForm
from governance.admin.visit import Visit, page, refusals_on
from governance.models import Batch
from memory.models import Note, Session


@page(Can.WITHDRAW)
def withdraw_note(visit: Visit, id: UUID) -> HttpResponse:
    return _withdraw(visit, lookups.note(visit.actor, id))


@page(Can.WITHDRAW)
def withdraw_session(visit: Visit, id: UUID) -> HttpResponse:
    return _withdraw(visit, lookups.session(visit.actor, id))


@page(Can.WITHDRAW, Can.OVERSEE)
def batches(visit: Visit) -> HttpResponse:
    notes = Count("items", filter=Q(items__item_type="note"))
    shown = visit.page(lookups.batches(visit.actor).annotate(notes=notes))
    roots = _described(visit, [batch.root_id for batch in shown.rows])
    rows = [(batch, roots.get(batch.root_id)) for batch in shown.rows]
    return visit.render("batches", nav="batches", rows=rows, next_cursor=shown.next_cursor)


@page(Can.WITHDRAW, Can.OVERSEE)
def batch(visit: Visit, id: UUID) -> HttpResponse:
    shown: Batch = lookups.one(lookups.batches(visit.actor), "batch", id=id)
    if visit.posted:
        with visit.saying_conflicts():
            withdrawing.put_back(actor=visit.actor, batch_id=id)
            visit.say("The batch was put back.")
        return redirect("admin:batch", id)
    items = list(shown.items.order_by("id"))
    found = _described(visit, [item.item_id for item in items])
    return visit.render(
        "batch",
        nav="batches",
        batch=shown,
        rows=[(item, found.get(item.item_id)) for item in items],
        readers=readers.of(
            visit.actor, [item.item_id for item in items if item.item_type == "note"]
        ),
    )


def _withdraw(visit: Visit, root: Note | Session) -> HttpResponse:
    form = visit.form(WithdrawForm)
    if form.is_valid():
        with refusals_on(form):
            made = withdrawing.withdraw(
                actor=visit.actor, root=root, seen_digest=form.cleaned_data["digest"]
            )
            return visit.done("Withdrawn. No agent gets any of this now.", "admin:batch", made.id)
    plan = withdrawing.preview(actor=visit.actor, root=root)
    return visit.render(
        "withdraw",
        nav="batches",
        root=root,
        plan=plan,
        derived=[note for note in plan.notes if note != root],
        form=form,
        readers=readers.of(visit.actor, [item.id for item in plan.in_memory]),
    )


def _described(visit: Visit, ids: list[UUID]) -> dict[UUID, Any]:
    kinds: list[Any] = [lookups.notes, lookups.sessions, lookups.proposals]
    return {row.id: row for rows in kinds for row in rows(visit.actor).filter(id__in=ids)}
