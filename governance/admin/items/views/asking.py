import re

from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items import asking
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes.forms.outcomes import AskForm
from memory.search.results import Result


@page(Can.READ)
def ask(visit: Visit) -> HttpResponse:
    """A question is posted, as a link that asked one would spend the model's budget."""
    form = visit.form(AskForm, actor=visit.actor)
    if form.is_valid():
        answer = asking.ask(
            actor=visit.actor,
            scope=lookups.scope(visit.actor, **form.slugs),
            question=form.cleaned_data["question"],
        )
        others = [hit for hit in answer.hits if hit not in answer.citations]
        return visit.render(
            "items/ask.html", form=form, answer=answer, pieces=_pieces(answer), others=others
        )
    return visit.render("items/ask.html", form=form)


def _pieces(answer: asking.Answer) -> list[tuple[str, Result | None]]:
    """The answer's text, cut at each citation."""
    cited = {f"[{number}]": result for number, result in enumerate(answer.citations, 1)}
    return [(piece, cited.get(piece)) for piece in re.split(r"(\[\d+\])", answer.text or "")]
