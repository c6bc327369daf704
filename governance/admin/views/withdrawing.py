from collections import defaultdict
from uuid import UUID

from django.db.models import Count, Max, Min, Q
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import withdrawing
from governance.admin import items, readers
from governance.admin.forms.oversight import WithdrawForm
from governance.admin.visit import Visit, page, refusals_on
from governance.models import Batch
from memory.models import Document, Message, Note, Paragraph, Session
from memory.versions import all_versions


@page(Can.WITHDRAW)
def withdraw_note(visit: Visit, id: UUID) -> HttpResponse:
    return _withdraw(visit, lookups.note(visit.actor, id))


@page(Can.WITHDRAW)
def withdraw_session(visit: Visit, id: UUID) -> HttpResponse:
    return _withdraw(visit, lookups.session(visit.actor, id))


@page(Can.WITHDRAW, Can.OVERSEE)
def batches(visit: Visit) -> HttpResponse:
    counts = {
        f"{name}s": Count("items", filter=Q(items__item_type=name))
        for name in ("note", "document", "task")
    }
    shown = visit.page(lookups.batches(visit.actor).annotate(**counts))
    roots = items.by_id(visit.actor, [batch.root_id for batch in shown.rows])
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
    held = list(shown.items.order_by("id"))
    found = items.by_id(visit.actor, [item.item_id for item in held])
    paragraphs: dict[UUID, list[Paragraph]] = defaultdict(list)
    for thing in found.values():
        if isinstance(thing, Paragraph):
            paragraphs[thing.document_id].append(thing)
    left = {item.item_id: item.left_because for item in held}
    return visit.render(
        "batch",
        nav="batches",
        batch=shown,
        rows=[
            (
                item,
                found.get(item.item_id),
                [(row, left[row.id]) for row in paragraphs.get(item.item_id, ())],
            )
            for item in held
            if item.item_type != "paragraph"
        ],
        readers=_readers(
            visit,
            [item.item_id for item in held if item.item_type in ("note", "task")],
            [item.item_id for item in held if item.item_type == "session"],
            paragraphs,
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
        documents=[reversal for reversal in plan.documents if reversal.changes_it],
        message_count=Message.objects.filter(session__in=plan.sessions).count(),
        readers=_readers(
            visit,
            [item.id for item in plan.in_memory if not isinstance(item, Document)],
            [session.id for session in plan.sessions],
            {reversal.document.id: reversal.withdrawn for reversal in plan.documents},
        ),
    )


def _readers(
    visit: Visit, ids: list[UUID], sessions: list[UUID], paragraphs: dict[UUID, list[Paragraph]]
) -> readers.Readers:
    """Of a document, only the versions that held the withdrawn paragraphs count."""
    withdrawn = [row.id for rows in paragraphs.values() for row in rows]
    holding = all_versions(Document).filter(id__in=paragraphs, paragraph_ids__overlap=withdrawn)
    runs = holding.order_by().values_list("id").annotate(Min("version"), Max("version"))
    only = {id_: range(first, last + 1) for id_, first, last in runs}
    said = Message.objects.filter(session__in=sessions).values_list("id", flat=True)
    return readers.of(visit.actor, [*ids, *only, *said], only=only)
