"""Home: everything that this person may decide, with one item open."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from governance.access import company_lookups, lookups, verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.overlaps import replacing
from governance.actions.review import decisions
from governance.admin.core import items
from governance.admin.core.fields import seen_versions
from governance.admin.core.visit import Visit, page
from governance.admin.outcomes.forms.outcomes import DecisionForm
from governance.admin.outcomes.views import actions
from governance.admin.overlaps import in_inbox, settled
from governance.admin.review import (
    approval_wording,
    bulk_decisions,
    inbox_order,
    patch_review,
    rule_list,
)
from governance.admin.review import proposal_details as reviewing
from governance.admin.review.forms import ReviewForm
from governance.errors import Invalid, NotFound
from governance.models import Proposal, Warned
from memory.models import Kind
from memory.trust import Standing, Trust


@page(methods=("GET", "HEAD"))
def home(visit: Visit) -> HttpResponse:
    if not visit.actor.can(Can.DECIDE_MANAGED_LESSONS):
        return redirect("admin:agents" if visit.actor.can(Can.READ) else "portal")
    if first := reviewing.queue(visit.actor).first():
        return _show(visit, first, ReviewForm(None, actor=visit.actor, proposal=first))
    if action := inbox_order.queue(visit.actor).first():
        return actions.show(visit, action, DecisionForm(None, action=action))
    return visit.render(
        "review/inbox_empty.html",
        nav="index",
        has_agents=lookups.agents(visit.actor).exists(),
        **inbox_order.to_apply(visit.actor),
        **rule_list.for_inbox(visit.actor),
        **in_inbox.reminders(visit.actor),
    )


@page(Can.DECIDE_MANAGED_LESSONS)
def review(visit: Visit, id: UUID) -> HttpResponse:
    try:
        proposal = lookups.one(lookups.proposals(visit.actor), "proposal", id=id)
    except NotFound:
        if not company_lookups.was_told_of(visit.actor, id):
            raise
        return _no_longer_theirs(visit)
    form = visit.form(ReviewForm, actor=visit.actor, proposal=proposal)
    if not form.is_valid():
        return _show(visit, proposal, form)
    _decide(visit, proposal, form)
    following = inbox_order.neighbour(visit.actor, proposal)
    return redirect(items.address(following) if following else "admin:index")


@page(Can.DECIDE_MANAGED_LESSONS)
def decide_several(visit: Visit) -> HttpResponse:
    """Decide the selected items, and then show what became of each."""
    if not visit.posted:
        return bulk_decisions.report(visit)
    chosen = seen_versions(visit.request.POST.getlist("item"))
    decision = visit.request.POST.get("decision")
    if stopped := _stop_for_open_item(visit, chosen, approving=decision == "approve"):
        return stopped
    if not chosen or decision not in ("approve", "decline"):
        visit.say("Select the items to decide first.", level=messages.WARNING)
        return redirect("admin:index")
    return bulk_decisions.decide(visit, chosen, approving=decision == "approve")


def _no_longer_theirs(visit: Visit) -> HttpResponse:
    """Explain a link from an old notification, with no word of the item or of its decision."""
    why = "It has been removed since you were told of it."
    if not visit.actor.can(Can.DECIDE_ANY_LESSON):
        why = "Its agent has a new manager, your role has changed, or it has been removed."
    visit.say(f"That item is no longer yours to review. {why}", level=messages.WARNING)
    return redirect("admin:index")


def _stop_for_open_item(
    visit: Visit, chosen: dict[UUID, int], *, approving: bool
) -> HttpResponse | None:
    """Show the open item again if going on would drop what was typed or ticked in it."""
    for id_ in seen_versions(visit.request.POST.getlist("open")):
        proposal = lookups.proposals(visit.actor).filter(id=id_).first()
        if not proposal or (id_ in chosen and not approving):
            continue
        form = ReviewForm(visit.request.POST, actor=visit.actor, proposal=proposal)
        if form.touched():
            form.add_error(
                None,
                "Nothing is decided yet: you have changed or ticked this item, and deciding "
                "several at once would drop that. Decide this one first.",
            )
            return _show(visit, proposal, form, selected=chosen)
    return None


def _decide(visit: Visit, proposal: Proposal, form: ReviewForm) -> None:
    data, decision = form.cleaned_data, visit.request.POST.get("decision")
    seen = {"actor": visit.actor, "proposal_id": proposal.id, "seen_version": data["version"]}
    if decision == "decline":
        decisions.decline(**seen, reason=data["reason"])
        visit.say("Declined.")
        return
    checked, promise = data["checked"], form.promise()
    if form.button_checks:
        checked, promise = True, replace(promise, standing=Standing.INSTRUCTION)
    elif decision not in ("approve", "replace"):
        raise Invalid("Choose to approve or to decline.")
    in_inbox.require_seen(proposal, visit.request.POST.getlist("saw"))
    approval: dict[str, Any] = seen | {"edit": form.edit(), "checked": checked, "promise": promise}
    if decision in ("replace", "check_and_replace"):
        ticked = seen_versions(visit.request.POST.getlist("replace"))
        settlement = replacing.approve(replacing=ticked, **approval)
        assert settlement.proposal is not None
        outcome = approval_wording.outcome(settlement.proposal, checked=checked)
        visit.say(settled.message(settlement, outcome))
        return
    approved = decisions.approve(**approval)
    made = approved.made
    assert made is not None
    link = format_html('<a href="{}">See the {}</a>', items.address(made), made.type_name)
    visit.say(format_html("{} {}", approval_wording.outcome(approved, checked=checked), link))


def _show(
    visit: Visit, proposal: Proposal, form: ReviewForm, selected: Collection[UUID] = ()
) -> HttpResponse:
    actor = visit.actor
    background = reviewing.background(actor, proposal)
    if proposal.pending:
        shown = _to_decide(actor, proposal, form, background)
    else:
        shown = {
            "shown": {"text": proposal.text, "kind": proposal.kind, "tags": proposal.tags},
            "kind": proposal.get_kind_display(),
            "settlement": settled.of_approval(actor, proposal),
            "approved_words": reviewing.approved_words(proposal),
            "warnings": [(Warned(code).label, "") for code in proposal.cautions],
        }
    return visit.render(
        "review/inbox.html",
        proposal=proposal,
        form=form,
        background=background,
        selected=selected,
        source=lookups.source(actor, proposal.source_id) if proposal.source_id else None,
        may_read_transcript=bool(
            proposal.agent and verbs.may_read_transcripts(actor, proposal.agent)
        ),
        **shown,
        **inbox_order.around(actor, proposal),
    )


def _to_decide(
    actor: Actor, proposal: Proposal, form: ReviewForm, background: reviewing.Background
) -> dict[str, Any]:
    """Return what the next press would write, and have the form carry that promise."""
    if form.is_bound:
        if form.button_checks:
            form.retype(checked=True)
        form.show_again()
    preview = approval_wording.preview(actor, proposal, form)
    fields, warnings = preview.result.fields, preview.result.warnings
    form.set_promise(preview.offer.standing, warnings)
    patch, old_task = None, proposal.handed_over
    if proposal.is_patch:
        # A tick covers the words that the next press sends, so those are the ones compared.
        patch = patch_review.of(proposal, form.edit().fields.get("text", proposal.text))
    changes_trusted = proposal.target is not None and proposal.target.trust == Trust.TRUSTED
    needs_check = patch.needs_check if patch else changes_trusted
    hopeless = patch.hopeless if patch else bool(old_task and not old_task.is_open)
    own_words = approval_wording.is_own_words(actor, warnings, background.feedback)
    projects, overlaps = lookups.projects(actor), in_inbox.beside(actor, proposal)
    overlapping = {one.item.id for one, _ in overlaps.found}
    sent: Any = form.data
    return {
        "shown": fields,
        "kind": Kind(fields["kind"]).label if fields["kind"] else "",
        "project": projects.filter(id=fields["project_id"]).first(),
        "has_projects": projects.exists(),
        "preview": preview,
        "warnings": approval_wording.explained(proposal, warnings, own_words=own_words),
        "overlaps": overlaps,
        "near": [pair for pair in background.near if pair[0].id not in overlapping],
        # A note that was shown and left unticked stays so when the page is drawn again.
        "seen_before": sent.getlist("saw") if form.is_bound else [],
        "to_replace": sent.getlist("replace") if form.is_bound else [],
        "warned": warnings
        or overlapping
        or background.outdated_base
        or (patch and patch.since is not None),
        "offers_check": own_words and not needs_check,
        "patch": patch,
        "needs_check": needs_check,
        "hopeless": hopeless,
        # The list's controls then join its form, so a bulk decision sees what was typed.
        "has_review_form": not hopeless,
    }
