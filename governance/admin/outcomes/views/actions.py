"""An agent's Actions tab, and one action: reading it, deciding it and its history."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.outcomes import recommending
from governance.admin.core import histories, items
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes.forms.outcomes import DecisionForm
from governance.admin.outcomes.lists import Actions
from governance.admin.review import inbox_order
from governance.rules import guardrails
from memory import figures
from memory.models import Action, ActionStatus


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    return Actions(visit, lookups.agent(visit.actor, slug)).show(
        "outcomes/agent_actions.html", tab="actions"
    )


@page(Can.READ)
def action(visit: Visit, id: UUID) -> HttpResponse:
    shown = items.find(visit.actor, "action", id)
    if visit.posted:
        visit.actor.require(Can.DECIDE_MANAGED_LESSONS)
    form = visit.form(DecisionForm, action=shown)
    if form.is_valid():
        return _decide(visit, shown, form)
    return show(visit, shown, form)


@page(Can.READ)
def history(visit: Visit, id: UUID) -> HttpResponse:
    shown = items.find(visit.actor, "action", id)
    listed = histories.page(visit, shown, shown.history.all(), _wording)
    return visit.render(
        "outcomes/action_history.html",
        nav="decision_log",
        tab="history",
        action=shown,
        item=shown,
        **listed,
    )


def show(visit: Visit, shown: Action, form: DecisionForm) -> HttpResponse:
    """Draw an action. One that waits for this person is drawn as an item of their inbox."""
    actor = visit.actor
    is_open = shown.status in recommending.NEXT and not shown.withdrawn
    may_decide = verbs.may_decide_action(actor, shown)
    rules = guardrails.nearest(shown.scope, shown.text) if is_open else []
    held_in = items.by_id(actor, [rule.id for rule in rules]) if rules else {}
    opened_in = shown.history.filter(version=1).values("session_id")
    context: dict[str, Any] = {
        "action": shown,
        "form": form,
        "is_open": is_open,
        "may_decide": may_decide and is_open,
        "rules": [(rule, held_in[rule.id]) for rule in rules if rule.id in held_in],
        "session": lookups.sessions(actor).filter(id__in=opened_in).first(),
        "figures": listed_figures(shown.metrics_before),
    }
    if not (shown.waiting and may_decide):
        return visit.render(
            "outcomes/action.html", nav="decision_log", tab="action", item=shown, **context
        )
    return visit.render("review/inbox.html", **inbox_order.around(actor, shown), **context)


def listed_figures(metrics: figures.Metrics) -> str:
    return "\n".join(f"{name}: {figures.number(metrics[name])}" for name in sorted(metrics))


def _decide(visit: Visit, shown: Action, form: DecisionForm) -> HttpResponse:
    decided = recommending.decide(
        actor=visit.actor,
        action_id=shown.id,
        seen_version=form.cleaned_data["version"],
        **form.pick("decision", "reason", "metrics_before", "checked"),
    )
    said = {
        ActionStatus.APPROVED.value: "Approved. The inbox lists it until you mark it applied.",
        ActionStatus.REJECTED.value: f"Rejected. {decided.agent} will read that next time.",
        ActionStatus.APPLIED.value: "Marked applied. Its outcome is due in 14 days.",
    }[decided.status]
    if form.cleaned_data["checked"]:
        said += f" You checked it, so {decided.agent} gets it as {decided.standing.label}."
    applied = decided.status == ActionStatus.APPLIED
    made, name = (decided.episode, "outcome") if applied else (decided, "action")
    if not shown.waiting:
        return visit.done(said, items.address(made))
    link = format_html('<a href="{}">See the {}</a>', items.address(made), name)
    visit.say(format_html("{} {}", said, link))
    following = inbox_order.neighbour(visit.actor, decided)
    return redirect(items.address(following) if following else "admin:index")


def _wording(version: Any) -> dict[str, str]:
    return {
        "Title": version.title,
        "Description": version.description,
        "Priority": version.get_priority_display(),
        "Figures before": listed_figures(version.metrics_before),
        "Decision": version.get_status_display(),
    }
