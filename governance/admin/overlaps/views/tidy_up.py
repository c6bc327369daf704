"""Tidy up, for an agent or the whole company, with one group of overlapping notes open."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access import lookups, overlap_lookups, review_lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.overlaps import settling
from governance.admin.core.visit import Visit, page
from governance.admin.overlaps import (
    group_details,
    grouping,
    lesson_fit,
    scan_state,
    settled,
    stale_notes,
)
from governance.admin.overlaps.forms import ChoiceForm
from governance.admin.overlaps.grouping import Group
from governance.admin.review import times_served
from governance.errors import Invalid
from governance.models import Settlement
from memory.models import Agent

LISTED = 20
STALE_LISTED = 10


@page(Can.READ)
def overlaps(visit: Visit, slug: str | None = None) -> HttpResponse:
    actor, agent = visit.actor, lookups.agent(visit.actor, slug) if slug else None
    if visit.posted:
        actor.require(Can.PROPOSE)
    form = visit.form(ChoiceForm)
    if form.is_valid():
        visit.say(settled.message(_choose(visit, form)))
        return redirect(f"{visit.request.path}?at={visit.number('at')}")
    served = _times_served(actor, agent)
    agents = (
        lookups.agents(actor).filter(id=agent.id)
        if agent
        else review_lookups.agents_to_review(actor)
    )
    return visit.render(
        "overlaps/tidy_up.html",
        form=form,
        scan=scan_state.of(actor, agent),
        may_scan=verbs.may_decide_lessons(actor, agent),
        unserved=stale_notes.unserved(actor, agent, served),
        complaints=stale_notes.complaints(actor, agent, STALE_LISTED),
        lessons_left_out=lesson_fit.usually_left_out(agents),
        settled=settled.lately(actor, agent),
        stale_listed=STALE_LISTED,
        **_groups(visit, agent, form, served),
        **_frame(agent),
    )


@page(Can.READ, methods=("GET", "HEAD"))
def unserved(visit: Visit, slug: str | None = None) -> HttpResponse:
    actor, agent = visit.actor, lookups.agent(visit.actor, slug) if slug else None
    found = stale_notes.unserved(actor, agent, _times_served(actor, agent), visit.number("skip"))
    return visit.render("overlaps/unserved.html", **found._asdict(), **_frame(agent))


def _times_served(actor: Actor, agent: Agent | None) -> dict[str, int]:
    return times_served.by_item(agent) if agent else times_served.in_company(actor.company)


def _frame(agent: Agent | None) -> dict[str, Any]:
    """Return what puts a page among an agent's tabs, or else by itself."""
    prefix, args = ("agent_", [agent.slug]) if agent else ("", [])
    return {
        "agent": agent,
        "tab": "tidy up",
        "frame": "core/agent.html" if agent else "overlaps/company.html",
        "tidy_address": reverse(f"admin:{prefix}tidy_up", args=args),
        "unserved_address": reverse(f"admin:{prefix}unserved", args=args),
    }


def _choose(visit: Visit, form: ChoiceForm) -> Settlement:
    """Settle the group, or propose the choice if that is what its button said."""
    actor, choice = visit.actor, form.choice()
    if form.merges:
        return settling.settle(actor=actor, choice=choice, **form.pick("text", "checked"))
    if form.was_reworded:
        raise Invalid("Nothing is settled yet: you began a merged wording. Save that, or clear it.")
    if form.cleaned_data["keep"] in visit.request.POST.getlist("proposing"):
        return settling.propose(actor=actor, choice=choice)
    return settling.settle(actor=actor, choice=choice)


def _groups(
    visit: Visit, agent: Agent | None, form: ChoiceForm, served: Mapping[str, int]
) -> dict[str, Any]:
    actor, theirs = visit.actor, Q(agent=agent) | Q(agent=None) if agent else Q()
    every = grouping.of(overlap_lookups.open_overlaps(actor).filter(theirs), served)
    proposed = group_details.proposed_choices(actor, every)
    groups = _in_turn(actor, every, proposed)
    at, is_named = _place(visit, groups)
    shown = group_details.described(actor, [*groups[at:], *groups[:at]][:LISTED], served, proposed)
    return {
        "opened": shown[0] if shown else None,
        "may_merge": bool(shown) and _may_merge(actor, shown[0]),
        # What was typed in a refused form goes on with its own group, and with no other.
        "typed": form if is_named and form.is_bound else ChoiceForm(),
        "following": [((at + step) % len(groups), one) for step, one in enumerate(shown)][1:],
        "at": at,
        "previous": (at - 1) % max(1, len(groups)),
        "left": len(groups),
        "has_more": len({id_ for one in every for id_ in one.overlap_ids}) >= grouping.MOST_LOADED,
        "handed_on": len(every) - len(groups),
    }


def _in_turn(
    actor: Actor, groups: Sequence[Group], proposed: Mapping[UUID, list[Settlement]]
) -> list[Group]:
    """Return the groups for which the actor has proposed nothing. Any that wait for them lead."""

    def waits_for_actor(group: Group) -> bool:
        return bool(proposed[group.id]) and actor.can(verbs.right_to_edit(group.edges[0].agent_id))

    left = [one for one in groups if all(p.author_id != actor.id for p in proposed[one.id])]
    return sorted(left, key=waits_for_actor, reverse=True)


def _place(visit: Visit, groups: Sequence[Group]) -> tuple[int, bool]:
    """Return which group is open, and whether it is one that the form or the address named."""
    named = {*visit.request.POST.getlist("overlap")} or {visit.request.GET.get("open", "")}
    shared = [len(named.intersection(map(str, group.overlap_ids))) for group in groups]
    if any(shared):
        return shared.index(max(shared)), True
    return visit.number("at") % max(1, len(groups)), False


def _may_merge(actor: Actor, shown: group_details.Shown) -> bool:
    note, option = shown.members[0].note, shown.members[0].option
    return bool(note and option and option.allowed and verbs.may_edit(actor, note))
