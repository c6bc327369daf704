import re
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import kept_answers
from governance.actions.items.kept_answers import Reopened
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes.forms.outcomes import AskForm
from memory.search.results import Result


@page(Can.READ)
def ask(visit: Visit) -> HttpResponse:
    """A question is posted, as a link that asked one would spend the model's budget."""
    answer = _named_answer(visit)
    initial = {name: visit.request.GET.get(name) for name in ("agent", "project")}
    initial["question"] = answer.kept.question if answer else ""
    form = visit.form(AskForm, actor=visit.actor, initial=initial)
    if form.is_valid():
        kept = kept_answers.ask(
            actor=visit.actor,
            scope=lookups.scope(visit.actor, **form.slugs),
            question=form.cleaned_data["question"],
        )
        chosen = {name: slug for name, slug in form.pick("agent", "project").items() if slug}
        query = {"answer": kept.id, "company": visit.actor.company.slug, **chosen}
        return redirect(reverse("admin:ask", query=query))
    return visit.render(
        "items/ask.html",
        form=form,
        answer=answer,
        pieces=_pieces(answer) if answer else [],
        lapsed=not (answer or visit.posted) and "answer" in visit.request.GET,
    )


def _named_answer(visit: Visit) -> Reopened | None:
    try:
        answer_id = UUID(visit.request.GET.get("answer", ""))
    except ValueError:
        return None
    return None if visit.posted else kept_answers.reopen(actor=visit.actor, id=answer_id)


def _pieces(answer: Reopened) -> list[tuple[str, Result | None]]:
    """Return the answer's text, cut at each citation."""
    cited = {f"[{number}]": result for number, result in enumerate(answer.citations, 1)}
    return [(piece, cited.get(piece)) for piece in re.split(r"(\[\d+\])", answer.kept.text)]
