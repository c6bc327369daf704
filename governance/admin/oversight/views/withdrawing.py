from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups, oversight_lookups
from governance.access.roles import Can
from governance.actions.oversight import (
    copies,
    leftovers,
    putting_back,
    retellings,
    withdrawing,
    withdrawn_versions,
)
from governance.admin.core import items, readers
from governance.admin.core.items import MOST_LISTED
from governance.admin.core.visit import Visit, page
from governance.admin.oversight import later_write_offers, tick_effects, undo_wording
from governance.admin.oversight.forms import WithdrawForm
from governance.models import Batch, Proposal, Reflection
from memory import item_types
from memory.models import Message, Paragraph, Profile
from memory.models.profile import PROJECT_FIELDS
from memory.trust import is_marked
from memory.versions import Version

# The preview has a section of its own for each of these.
_SHOWN_APART = ("note", "document", "profile", "action", "episode")


@page(Can.WITHDRAW)
def withdraw(visit: Visit, type_name: str, id: UUID) -> HttpResponse:
    return _withdraw(visit, items.find(visit.actor, type_name, id))


@page(Can.MANAGE_AGENTS)
def roll_back(visit: Visit, id: UUID) -> HttpResponse:
    return _withdraw(visit, items.find(visit.actor, "reflection", id))


@page(Can.WITHDRAW, Can.OVERSEE)
def batches(visit: Visit) -> HttpResponse:
    counts = {
        f"{name}s": Count("items", filter=Q(items__item_type=name))
        for name in ("document", *withdrawn_versions.READ_WHOLE)
    }
    shown = visit.newest(
        oversight_lookups.batches(visit.actor).annotate(**counts, **undo_wording.RETURNS)
    )
    roots = items.by_id(visit.actor, [batch.root_id for batch in shown])
    rows = [
        (batch, roots.get(batch.root_id), undo_wording.badge(batch), undo_wording.contents(batch))
        for batch in shown
    ]
    return visit.render(
        "oversight/batches.html",
        rows=rows,
        takedowns=oversight_lookups.unfinished_takedowns(visit.actor),
    )


@page(Can.WITHDRAW, Can.OVERSEE)
def batch(visit: Visit, id: UUID) -> HttpResponse:
    counted = oversight_lookups.batches(visit.actor).annotate(**undo_wording.RETURNS)
    shown: Batch = lookups.one(counted, "batch", id=id)
    if visit.posted:
        with visit.saying_conflicts():
            putting_back.put_back(actor=visit.actor, batch_id=id)
            said = undo_wording.put_back(shown)
            visit.say(said.message, level=said.level)
        return redirect("admin:batch", id)
    whole = shown.items.exclude(item_type="paragraph")
    # What wasn't put back comes first, as that is what someone must look at.
    sortable = whole.alias(fine=Q(left_because=""), is_root=Q(item_id=shown.root_id))
    held = list(sortable.order_by("fine", "-is_root", "id")[:MOST_LISTED])
    found = items.by_id(visit.actor, [item.item_id for item in held])
    of_paragraphs = shown.items.filter(item_type="paragraph")
    withdrawn = Paragraph.objects.filter(id__in=of_paragraphs.values("item_id"))
    listed = withdrawn.filter(document__in=list(found)).in_bulk()
    paragraphs: dict[UUID, list[tuple[Paragraph, str]]] = defaultdict(list)
    for item in of_paragraphs.filter(item_id__in=listed).order_by("id"):
        row = listed[item.item_id]
        paragraphs[row.document_id].append((row, item.left_because))
    rows = []
    for item in held:
        thing, its_own = found.get(item.item_id), paragraphs[item.item_id]
        rows.append((item, thing, its_own, undo_wording.fate(shown, item, thing, len(its_own))))
    ids, only = withdrawn_versions.in_batch(shown)
    stayed_out = [item.item_id for item in held if item.left_because]
    staying, copy_count = _copies_left(shown)
    return visit.render(
        "oversight/batch.html",
        batch=shown,
        takedowns=oversight_lookups.unfinished_takedowns(visit.actor, about_id=shown.id),
        badge=undo_wording.badge(shown),
        holders=oversight_lookups.batches(visit.actor)
        .filter(put_back_at=None, items__item_id__in=stayed_out)
        .distinct(),
        rows=rows,
        copies=list(items.by_id(visit.actor, staying).values()),
        copy_count=copy_count,
        total=whole.count(),
        most=MOST_LISTED,
        readers=readers.of(visit.actor, ids, only=only),
    )


def _withdraw(visit: Visit, root: withdrawing.Root) -> HttpResponse:
    form, rolling_back = visit.form(WithdrawForm), isinstance(root, Reflection)
    if not visit.posted and (held := withdrawing.holding(root)):
        # As after the Back button, when a preview would say that nothing has changed yet.
        if rolling_back:
            return redirect("admin:reflection", root.id)
        visit.say(
            f"This {items.noun(root.type_name)} has already been withdrawn.", level=messages.INFO
        )
        return redirect("admin:batch", held.id)
    also = form.cleaned_data.get("also", []) if form.is_valid() or visit.refusal else []
    if form.is_valid() and form.confirms:
        made = withdrawing.withdraw(
            actor=visit.actor, root=root, seen_digest=form.cleaned_data["digest"], also=also
        )
        return _say_result(visit, root, made, set(form.cleaned_data["copies"]) - set(also))
    plan = withdrawing.preview(actor=visit.actor, root=root)
    if visit.posted:
        whole = withdrawing.with_ticks(visit.actor, root, plan, also)
        offers = later_write_offers.of(visit.actor, whole)
        if len(whole.ticked) != len(set(also)) and not form.errors:
            form.add_error(None, withdrawing.NOT_ON_OFFER)
    else:
        whole, offers = later_write_offers.with_copies(visit.actor, root, plan)
    ids, only = withdrawn_versions.in_plan(whole)
    leaving = [note.id for note in whole.leaving("note")]
    return visit.render(
        "oversight/withdraw.html",
        nav="reflections" if rolling_back else "batches",
        rolling_back=rolling_back,
        retellings=retellings.count(visit.actor, ids, only),
        outcomes=[item for item in plan.leaving("action", "episode") if item != root],
        root=root,
        plan=plan,
        derived=[note for note in plan.leaving("note") if note != root],
        sessions=[session for session in plan.leaving("session") if session != root],
        others=[
            (name, [item for item in part.leaving if item != root], part.reverts)
            for name, part in plan.parts.items()
            if name in item_types.ALL and name not in _SHOWN_APART
        ],
        only_notes=not (whole.ticked or plan.going_back)
        and all(one.type_name == "note" or one == root for one in plan.in_memory),
        profiles=[
            (profile, _changes(profile, left), is_marked(left.trust))
            for profile, left in plan.profiles
        ],
        most=MOST_LISTED,
        form=form,
        documents=[reversal for reversal in plan.documents if reversal.changes_it],
        message_count=Message.objects.filter(session__in=plan.leaving("session")).count(),
        readers=readers.of(visit.actor, ids, only=only),
        digest=whole.digest,
        ticked=whole.ticked,
        ticks_changed=form.is_valid(),
        effects=tick_effects.of(plan, whole),
        ticks_add=undo_wording.ticks_add([offer.write for offer in offers.rows if offer.ticked]),
        offers=offers,
        stayed=leftovers.of_reflection(root, leaving=leaving)
        if isinstance(root, Reflection)
        else [],
    )


def _say_result(
    visit: Visit, root: withdrawing.Root, made: Batch, unticked: set[UUID]
) -> HttpResponse:
    """Say what stayed: the copies that the person unticked, and any that the page didn't list."""
    approved = Proposal.objects.filter(company=made.company_id, id__in=unticked, note__isnull=False)
    _, unlisted = _copies_left(made, spared=[*unticked, *approved.values_list("note", flat=True)])
    count = len(unticked) + unlisted
    if isinstance(root, Reflection):
        said = undo_wording.rolled_back(leftovers.of_reflection(root), count)
        visit.say(said.message, level=said.level)
        return redirect("admin:reflection", root.id)
    said = undo_wording.withdrawn(count)
    visit.say(said.message, level=said.level)
    if takedown := oversight_lookups.takedowns(visit.actor).filter(about_id=made.id).first():
        return redirect("admin:takedown", takedown.id)
    return redirect("admin:batch", made.id)


def _copies_left(batch: Batch, spared: Collection[UUID] = ()) -> tuple[list[UUID], int]:
    """Return the first notes and proposals with the text of a note that is out, and their count."""
    if batch.put_back_at:
        return [], 0
    withdrawn = withdrawn_versions.in_batch(batch)
    found, total = copies.of(batch.company_id, withdrawn, spared=spared, most=MOST_LISTED)
    return [write.id for write in found], total


def _changes(profile: Profile, left: Version) -> list[tuple[str, str, str]]:
    def worded(value: Any) -> str:
        return "\n".join(value) if isinstance(value, list) else str(value)

    return [
        (label, worded(getattr(profile, name)), worded(getattr(left, name)))
        for name, label in PROJECT_FIELDS.items()
        if getattr(profile, name) != getattr(left, name)
    ]
