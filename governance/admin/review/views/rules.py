"""An agent's Rules to check tab, those dismissed from it, and the check on a note's page."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from governance.access import lookups, review_lookups, verbs
from governance.access.roles import Can
from governance.actions.review import rule_checks
from governance.admin.core.fields import Form, seen_versions
from governance.admin.core.visit import Visit, button, page
from governance.admin.review import rule_list
from governance.errors import Forbidden, Invalid
from memory.models import Agent, Note

LISTED = 25


@page(Can.READ)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    actor, agent = visit.actor, lookups.agent(visit.actor, slug)
    form, ticked = visit.form(Form), visit.request.POST.getlist("item")
    if form.is_valid():
        rule_checks.require_right(actor, agent)
        _decide(visit, agent, ticked)
        place = {"page": visit.number("page") or 1, "next": visit.number("next") or 1}
        return redirect(reverse("admin:agent_rules", args=[slug], query=place))
    part = visit.numbered(rule_list.ranked(actor, agent), LISTED)
    rules = rule_list.described(actor, list(part))
    may_check = verbs.may_check_rules(actor, agent)
    # The first with no warning is open, as a planted order may be served more than any other.
    # After a decision no rule is open, so that a key pressed twice can't decide the next one.
    starts_open = may_check and not visit.posted and not visit.number("next")
    return visit.render(
        "review/agent_rules.html",
        agent=agent,
        tab="rules",
        form=form,
        rules=rules,
        ticked=ticked,
        may_check=may_check,
        open_rule=min(rules, key=lambda rule: rule.warned, default=None) if starts_open else None,
        next_place=min(visit.number("next") or 1, len(rules)),
        dismissed=review_lookups.dismissed_rules(actor).filter(note__agent=agent).count(),
        **({} if rules else rule_list.for_inbox(actor)),
    )


@page(Can.READ, methods=("GET", "HEAD"))
def dismissed(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    shown = visit.newest(review_lookups.dismissed_rules(visit.actor).filter(note__agent=agent))
    return visit.render(
        "review/agent_rules_dismissed.html",
        agent=agent,
        tab="rules",
        dismissals=shown,
        may_check=verbs.may_check_rules(visit.actor, agent),
    )


@button(Can.DECIDE_MANAGED_LESSONS)
def undo_dismissal(visit: Visit, id: UUID) -> HttpResponse:
    agent = _owner(lookups.note(visit.actor, id))
    rule_checks.undo_dismissal(actor=visit.actor, agent=agent, note_id=id)
    return visit.done("The dismissal is undone.", "admin:dismissed_rules", agent.slug)


@button(Can.DECIDE_MANAGED_LESSONS)
def check_note(visit: Visit, id: UUID) -> HttpResponse:
    agent = _owner(lookups.note(visit.actor, id))
    seen = seen_versions(visit.request.POST.getlist("item"))
    if seen.keys() != {id}:
        raise Invalid("The form didn't say which version you read. Reload the page.")
    with visit.saying_conflicts():
        visit.say(_checked(agent, rule_checks.check(actor=visit.actor, agent=agent, seen=seen)))
    return redirect("admin:note", id)


def _decide(visit: Visit, agent: Agent, ticked: list[str]) -> None:
    decision, seen = visit.request.POST.get("decision"), seen_versions(ticked)
    if not seen:
        raise Invalid("Nothing was ticked. Tick the rules that you have read.")
    if decision == "check":
        visit.say(_checked(agent, rule_checks.check(actor=visit.actor, agent=agent, seen=seen)))
    elif decision == "dismiss":
        rule_checks.dismiss(actor=visit.actor, agent=agent, seen=seen)
        address = reverse("admin:dismissed_rules", args=[agent.slug])
        said = 'Dismissed. {} still gets it as before. <a href="{}">See the dismissed, or undo</a>'
        visit.say(format_html(said, agent, address))
    else:
        raise Invalid("Choose to check or to dismiss.")


def _checked(agent: Agent, rules: list[Note]) -> str:
    if len(rules) > 1:
        return f"Checked. {agent} now gets these {len(rules)} rules as instructions."
    said = 'Checked. {} now gets it as an instruction. <a href="{}">See the note</a>'
    return format_html(said, agent, reverse("admin:note", args=[rules[0].id]))


def _owner(note: Note) -> Agent:
    if note.agent is None:
        raise Forbidden("A company note is checked on its edit form.")
    return note.agent
