"""One episode: what came of an action, recording that, and its history."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.outcomes import outcomes
from governance.admin.core import histories, items, readers, standings
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes import before_after
from governance.admin.outcomes.forms.outcomes import OutcomeForm
from governance.admin.outcomes.views.actions import listed_figures
from governance.errors import Forbidden
from governance.rules import evidence
from memory.models import Episode, Link, LinkKind


@page(Can.READ)
def episode(visit: Visit, id: UUID) -> HttpResponse:
    shown = items.find(visit.actor, "episode", id)
    children = Link.objects.filter(to_id=id, kind=LinkKind.DERIVED_FROM).values("from_id")
    notes = visit.newest(lookups.notes(visit.actor).filter(id__in=children))
    return visit.render(
        "outcomes/episode.html",
        tab="episode",
        chart=before_after.chart([shown]),
        notes=notes,
        readers=readers.of(visit.actor, [id], listed=False),
        **_about(visit, shown),
    )


@page(Can.DECIDE_MANAGED_LESSONS)
def record(visit: Visit, id: UUID) -> HttpResponse:
    shown = items.find(visit.actor, "episode", id)
    if not verbs.may_decide_action(visit.actor, shown):
        raise Forbidden("An outcome is recorded by those who decide this agent's actions.")
    form = visit.form(OutcomeForm, episode=shown)
    if form.is_valid():
        saved = outcomes.record(
            actor=visit.actor,
            episode_id=id,
            fields=form.pick("outcome", "metrics_before", "metrics_after"),
            **form.seen(),
        )
        said = "Saved." if saved.version != shown.version else "Nothing was changed."
        standings.say_saved(visit, saved, said)
        if shown.measured_at and saved.measured_at != shown.measured_at:
            _say_what_stayed(visit, saved)
        return redirect("admin:episode", id)
    since = form.catch_up(shown, _wording)
    return visit.render(
        "outcomes/episode_form.html", form=form, since=since, **_about(visit, shown)
    )


@page(Can.READ)
def history(visit: Visit, id: UUID) -> HttpResponse:
    shown = items.find(visit.actor, "episode", id)
    listed = histories.page(visit, shown, shown.history.all(), _wording)
    return visit.render(
        "outcomes/episode_history.html", tab="history", **listed, **_about(visit, shown)
    )


def _say_what_stayed(visit: Visit, corrected: Episode) -> None:
    if count := len(evidence.out_of_reach(corrected)):
        visit.say(
            f"{count:,} note{pluralize(count)} drawn from it didn't follow, because someone has "
            f"reworded or checked {pluralize(count, 'it,them')}. Look there for the old outcome.",
            level=messages.WARNING,
        )


def _about(visit: Visit, shown: Episode) -> dict[str, Any]:
    may_record = verbs.may_decide_action(visit.actor, shown) and not shown.withdrawn
    return {"nav": "decision_log", "episode": shown, "item": shown, "may_record": may_record}


def _wording(version: Any) -> dict[str, str]:
    return {
        "What was done": version.summary,
        "What came of it": version.outcome,
        "Figures before": listed_figures(version.metrics_before),
        "Figures after": listed_figures(version.metrics_after),
    }
