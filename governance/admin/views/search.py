"""One search across every type, which says why each hit ranked where it did."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import searching
from governance.admin.forms.search import SearchForm
from governance.admin.visit import Visit, page, refusals_on
from memory.search import rerankers
from memory.search.filters import Filters
from memory.search.query import Hit

SHOWN = 30
_SIGNALS = {
    "keyword": "It has the words",
    "meaning": "It is close in meaning",
    "neighbours": "Messages next to it match",
    "coverage": "It and the messages next to it cover the question",
    "named": "You named its speaker or its file",
    "time": "It is from about the time that you named",
    "rerank": "The closer reading favoured it",
}


@dataclass(frozen=True)
class Reason:
    words: str
    points: int


@page(Can.READ)
def search(visit: Visit) -> HttpResponse:
    form = SearchForm(visit.request.GET, actor=visit.actor, can_rerank=bool(rerankers.name()))
    found = None
    if form.is_valid() and form.cleaned_data["q"]:
        with refusals_on(form):
            found = _search(visit, form.cleaned_data)
    return visit.render(
        "search",
        nav="search",
        form=form,
        found=found,
        rows=[(result, _reasons(result.hit)) for result in found.results] if found else [],
    )


def _search(visit: Visit, wanted: dict[str, Any]) -> searching.Found:
    def listed(name: str) -> list[str]:
        return [wanted[name]] if wanted.get(name) else []

    scope = lookups.scope(
        visit.actor,
        agent_slug=wanted["agent"],
        project_slug=wanted.get("project"),
        subject=wanted["subject"],
    )
    filters = Filters(
        types=listed("type") or [name for name, _ in SearchForm.TYPES],
        kinds=listed("kind"),
        trusts=listed("trust"),
        origins=listed("origin"),
        tags=listed("tag"),
        entities=listed("entity"),
        since=wanted["since"],
        until=wanted["until"],
        agent_id=scope.agent_id,
        project_id=scope.project_id,
        subject=scope.subject,
    )
    return searching.search(
        actor=visit.actor,
        scope=scope,
        query=wanted["q"],
        filters=filters,
        limit=SHOWN,
        related_only=True,
        rerank=bool(wanted.get("rerank")),
    )


def _reasons(hit: Hit) -> list[Reason]:
    reasons = [Reason(_SIGNALS[name], round(100 * part)) for name, part in hit.parts.items()]
    return sorted((reason for reason in reasons if reason.points), key=lambda r: -r.points)
