from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase

from governance.access.roles import Can
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes import before_after
from governance.admin.outcomes.forms.outcomes import LogFilters
from governance.errors import Invalid
from governance.reports import decision_log, downloads
from memory.models import Action

# Few enough for their chart to be read at a glance.
PAGE_SIZE = 20


@page(Can.READ, methods=("GET", "HEAD"))
def log(visit: Visit) -> HttpResponse:
    form = LogFilters(visit.request.GET, actor=visit.actor)
    shown = visit.newest(_rows(visit, form), PAGE_SIZE)
    episodes = filter(None, map(decision_log.episode_of, shown))
    return visit.render(
        "outcomes/decision_log.html",
        form=form,
        filtered=bool(form.wanted or form.errors),
        actions=shown,
        chart=before_after.chart(episodes, whole_only=True),
    )


@page(Can.READ)
def export(visit: Visit) -> HttpResponseBase:
    """A link leads here, and “Confirm it's you” posts back."""
    form = LogFilters(visit.request.GET, actor=visit.actor)
    for name, errors in form.errors.items():
        raise Invalid(f"The filter “{form[name].label}” can't be used. {errors[0]}")
    return downloads.decisions(visit.actor, _rows(visit, form))


def _rows(visit: Visit, form: LogFilters) -> QuerySet[Action]:
    return decision_log.rows(visit.actor, form.wanted) if form.is_valid() else Action.objects.none()
