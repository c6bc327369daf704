"""One search across every type, which says why each hit ranked where it did."""

from dataclasses import dataclass

from django.http import HttpResponse

from governance.access.roles import Can
from governance.admin.core.visit import Visit, page, refusals_on
from governance.admin.items import run_search
from governance.admin.items.forms.search import SearchForm
from memory.search import rerankers
from memory.search.query import Hit

SHOWN = 30
_SIGNALS = {
    "keyword": "It has the words",
    "meaning": "It is close in meaning",
    "neighbours": "Messages next to it match",
    "coverage": "It and the messages next to it cover the question",
    "named": "You named its speaker or its file",
    "time": "It is from about the time that you named",
    "tokens": "Its words are near yours, one by one",
    "nearby_tokens": "The messages around it have words near yours",
    "phrasing": "It reads like an answer",
    "newer": "It is newer than a note that matches as well",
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
            types = [name for name, _ in SearchForm.TYPES]
            found = run_search.search(visit.actor, form.cleaned_data, types=types, limit=SHOWN)
    return visit.render(
        "items/search.html",
        form=form,
        found=found,
        rows=[(result, _reasons(result.hit)) for result in found.results] if found else [],
    )


def _reasons(hit: Hit) -> list[Reason]:
    reasons = [Reason(_SIGNALS[name], round(100 * part)) for name, part in hit.parts.items()]
    return sorted((reason for reason in reasons if reason.points), key=lambda r: -r.points)
