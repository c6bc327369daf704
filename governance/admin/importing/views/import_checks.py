"""Reading what an import brought in, and checking it a page at a time."""

from collections import defaultdict
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from governance.access.roles import Can
from governance.actions.importing import checking
from governance.admin.core import items
from governance.admin.core.fields import Form, seen_versions
from governance.admin.core.visit import Visit, page
from governance.admin.items.views import profiles
from governance.errors import Invalid
from memory import item_types
from memory.models import Action, Document, Paragraph, Profile
from memory.text.screening import suspicion
from memory.text.wording import strings_in
from memory.trust import MARKED, Trust
from memory.versions import Kept

LISTED = 25


@page(Can.IMPORT)
def check(visit: Visit, id: UUID) -> HttpResponse:
    actor, run, after = visit.actor, items.find(visit.actor, "import", id), visit.number("after")
    waiting = checking.waiting(actor, run)
    lines = list(waiting.filter(number__gt=after)[: LISTED + 1])
    onward = lines[LISTED - 1].number if len(lines) > LISTED else None
    form, ticked = visit.form(Form), visit.request.POST.getlist("item")
    if form.is_valid():
        if not ticked:
            raise Invalid("Nothing was ticked. Tick the items that you have read.")
        count = checking.check(actor=actor, import_id=id, seen=seen_versions(ticked))
        visit.say(f"{count} item{pluralize(count, ' is,s are')} now trusted.")
        if onward:
            return redirect(reverse("admin:check_import", args=[id], query={"after": onward}))
        return redirect("admin:import", id)
    shown = checking.items_of(lines[:LISTED])
    reasons = _reasons(shown)
    return visit.render(
        "importing/import_check.html",
        run=run,
        form=form,
        rows=[
            {
                "item": item,
                "reasons": reasons[item.id],
                "warned": _is_warned(item),
                "ticked": f"{item.id}:{item.version}" in ticked,
                "facts": profiles.facts(item) if isinstance(item, Profile) else [],
                "figures": item.metrics_before.items() if isinstance(item, Action) else [],
            }
            for item in shown
        ],
        count=waiting.count(),
        after=after,
        onward=onward,
    )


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
