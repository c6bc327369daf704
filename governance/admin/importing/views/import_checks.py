"""Reading what an import brought in, and checking it a page at a time."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.importing import checking, held
from governance.actions.importing.held import Held
from governance.admin.core import items
from governance.admin.core.fields import Form, seen_versions
from governance.admin.core.visit import Visit, button, page
from governance.admin.importing import changes
from governance.admin.items.views import profiles
from governance.errors import Invalid
from governance.models import Import, LineOutcome
from memory import item_types
from memory.models import Action, Document, Paragraph, Profile
from memory.text.screening import suspicion
from memory.text.wording import strings_in
from memory.trust import MARKED, Trust
from memory.versions import Kept

LISTED = 25
_OUTSIDE = "The file says that the new words are from outside."


@page(Can.IMPORT)
def check(visit: Visit, id: UUID) -> HttpResponse:
    actor, run, after = visit.actor, items.find(visit.actor, "import", id), visit.number("after")
    waiting = checking.waiting(actor, run)
    lines = list(waiting.filter(number__gt=after)[: LISTED + 1])
    onward = lines[LISTED - 1].number if len(lines) > LISTED else None
    form, ticked = visit.form(Form), visit.request.POST.getlist("item")
    kept = visit.request.POST.getlist("kept")
    if form.is_valid():
        if not (ticked or kept):
            raise Invalid("Nothing was ticked. Tick the items that you have read.")
        visit.say(_settle(actor, run, ticked, kept))
        if onward:
            return redirect(reverse("admin:check_import", args=[id], query={"after": onward}))
        return redirect("admin:import", id)
    shown = checking.items_of(lines[:LISTED])
    reasons, holding = _reasons(shown), held.foresee(actor, run, [item.id for item in shown])
    return visit.render(
        "importing/import_check.html",
        run=run,
        form=form,
        rows=[_row(item, holding.get(item.id), reasons[item.id], ticked, kept) for item in shown],
        any_held=bool(holding),
        any_doubtful=any(one.doubtful for one in holding.values()),
        count=waiting.count(),
        after=after,
        onward=onward,
    )


@button(Can.IMPORT)
def keep(visit: Visit, id: UUID) -> HttpResponse:
    if checking.keep(actor=visit.actor, import_id=id, item_ids=None):
        visit.say("Kept. What has left the file stays in memory.")
    return redirect("admin:check_import", id)


def _settle(actor: Actor, run: Import, ticked: list[str], kept: list[str]) -> str:
    """Carry out a page's ticks, and say what they did. Keeping wins, so all can be ticked first."""
    keeping = seen_versions(kept)
    seen = {id_: version for id_, version in seen_versions(ticked).items() if id_ not in keeping}
    removed = held.lines(run=run, item_id__in=seen, outcome=LineOutcome.LEFT).count()
    trusted = checking.check(actor=actor, import_id=run.id, seen=seen) - removed if seen else 0
    stayed = checking.keep(actor=actor, import_id=run.id, item_ids=keeping) if keeping else 0
    said = (
        (trusted, f"{trusted} item{pluralize(trusted, ' is,s are')} now trusted."),
        (removed, f"{removed} that had left the file {pluralize(removed, 'was,were')} deleted."),
        (stayed, f"{len(keeping)} {pluralize(len(keeping), 'stays as it is,stay as they are')}."),
    )
    return " ".join(sentence for count, sentence in said if count) or "Nothing was left to do."


def _row(
    stored: Kept, change: Held | None, reasons: list[str], ticked: list[str], kept: list[str]
) -> dict[str, Any]:
    item = change.after if change and change.after else stored
    if change and change.leaves:
        warned, reasons = change.doubtful, []
    elif change:
        suspect = suspicion("\n".join(one.text for one in (item, *change.earlier)))
        reasons = [*reasons, *filter(None, [_OUTSIDE if change.outside else "", suspect])]
        warned = change.outside or bool(suspect) or _is_warned(item)
    else:
        warned = _is_warned(item)
    return {
        "item": item,
        "held": change,
        "changes": changes.between(stored, item) if item is not stored else [],
        "reasons": reasons,
        "warned": warned,
        "ticked": f"{item.id}:{item.version}" in ticked,
        "kept": f"{item.id}:{item.version}" in kept,
        "facts": profiles.facts(item) if isinstance(item, Profile) else [],
        "figures": item.metrics_before.items() if isinstance(item, Action) else [],
    }


def _is_warned(item: Kept) -> bool:
    """As in the inbox, such an item is left out of what is ticked all at once."""
    worded = item_types.of(item).worded
    words = "\n".join(strings_in([getattr(item, name) for name in worded]))
    return item.trust == Trust.OUTSIDE or bool(suspicion(words))


def _reasons(shown: list[Kept]) -> dict[UUID, list[str]]:
    """Why each is marked. A document's reasons are its paragraphs'."""
    reasons: dict[UUID, list[str]] = defaultdict(list)
    held = [id_ for item in shown if isinstance(item, Document) for id_ in item.paragraph_ids]
    marked = Paragraph.objects.filter(id__in=held, trust__in=MARKED).order_by("trust_reason")
    said = [(item.id, item.trust_reason) for item in shown]
    for id_, reason in (*said, *marked.values_list("document", "trust_reason").distinct()):
        if reason and reason not in reasons[id_]:
            reasons[id_].append(reason)
    return reasons
