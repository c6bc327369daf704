"""Home: everything that this person may decide, with one item open."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.actions.review import decisions
from governance.admin.core import items
from governance.admin.core.fields import seen_versions
from governance.admin.core.visit import Visit, button, page
from governance.admin.outcomes.forms.outcomes import DecisionForm
from governance.admin.outcomes.views import actions
from governance.admin.review import approval_wording, inbox_order, patch_review, rule_list
from governance.admin.review import proposal_details as reviewing
from governance.admin.review.forms import ReviewForm
from governance.errors import Invalid, Refusal
from governance.models import Proposal, Warned
from memory.text.cleaning import fingerprint
from memory.trust import Standing, Trust, standing_of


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
        **rule_list.for_inbox(visit.actor),
    )


@page(Can.DECIDE_MANAGED_LESSONS)
def review(visit: Visit, id: UUID) -> HttpResponse:
    proposal = lookups.one(lookups.proposals(visit.actor), "proposal", id=id)
    form = visit.form(ReviewForm, actor=visit.actor, proposal=proposal)
    if form.is_valid() and _decide(visit, proposal, form):
        following = inbox_order.neighbour(visit.actor, proposal)
        return redirect(items.address(following) if following else "admin:index")
    if visit.posted:
        # The page now shows the present version, so the next press decides that one.
        form.show_again(proposal)
    return _show(visit, proposal, form)


@button(Can.DECIDE_MANAGED_LESSONS)
def decide_several(visit: Visit) -> HttpResponse:
    """Decide the ticked items one at a time, so that one refusal doesn't undo the rest."""
    chosen = seen_versions(visit.request.POST.getlist("item"))
    decision = visit.request.POST.get("decision")
    if not chosen or decision not in ("approve", "decline"):
        visit.say("Select the items to decide first.", level=messages.WARNING)
        return redirect("admin:index")
    results = []
    for proposal in lookups.proposals(visit.actor).filter(id__in=chosen).order_by("created_at"):
        try:
            results.append(
                (proposal, *_decide_in_bulk(visit, proposal, chosen[proposal.id], decision))
            )
        except Refusal as refusal:
            results.append((proposal, False, f"Skipped. {refusal.message}"))
    return visit.render(
        "review/inbox_report.html", nav="index", results=results, gone=len(chosen) - len(results)
    )


def _decide(visit: Visit, proposal: Proposal, form: ReviewForm) -> bool:
    actor, data = visit.actor, form.cleaned_data
    decision = visit.request.POST.get("decision")
    if decision == "decline":
        decisions.decline(
            actor=actor,
            proposal_id=proposal.id,
            seen_version=data["version"],
            reason=data["reason"],
        )
        visit.say("Declined.")
        return True
    if decision != "approve":
        raise Invalid("Choose to approve or to decline.")
    result = decisions.foresee(actor, proposal, form.edit())
    new_warnings = [
        Warned(found).label for found in result.warnings if found not in proposal.cautions
    ]
    words = fingerprint(result.fields["text"])
    if proposal.pending and new_warnings and not data["checked"] and data["warned_of"] != words:
        form.warn(words, new_warnings)
        return False
    approved = decisions.approve(
        actor=actor,
        proposal_id=proposal.id,
        seen_version=data["version"],
        edit=form.edit(),
        checked=data["checked"],
    )
    made = reviewing.made(approved)
    assert made is not None
    link = format_html('<a href="{}">See the {}</a>', items.address(made), made.type_name)
    visit.say(format_html("{} {}", _outcome(approved, checked=data["checked"]), link))
    return True


def _decide_in_bulk(
    visit: Visit, proposal: Proposal, version: int, decision: str
) -> tuple[bool, str]:
    if decision == "decline":
        decisions.decline(actor=visit.actor, proposal_id=proposal.id, seen_version=version)
        return True, "Declined."
    if proposal.pending and proposal.cautions:
        return False, "Skipped. It has a warning, so open it and decide it by itself."
    if proposal.pending and (proposal.target or proposal.is_patch):
        return False, "Skipped. It is a change, so open it to see what would be replaced."
    approved = decisions.approve(
        actor=visit.actor, proposal_id=proposal.id, seen_version=version, edit=decisions.Edit()
    )
    return True, _outcome(approved)


def _outcome(approved: Proposal, *, checked: bool = False) -> str:
    made = reviewing.made(approved)
    assert made is not None
    readers = made.agent.name if made.agent else "Every agent"
    # A document goes by its least trusted paragraph, which may not be one of the new ones.
    new_words = Standing.INSTRUCTION if checked else standing_of(approved.trust)
    standing = new_words if approved.is_patch else made.standing
    what = "the new words" if approved.is_patch else "the task" if approved.is_task else "it"
    gets = f"{readers} gets {what} as {standing.label}."
    if approved.note_id and approved.note_version is None:
        return f"Approved. Memory already had these words, so no second note was made. {gets}"
    return f"Approved. {gets}"


def _show(visit: Visit, proposal: Proposal, form: ReviewForm) -> HttpResponse:
    patch = None
    if proposal.is_patch and proposal.pending:
        # A tick covers the words that the next press sends, so those are the ones compared.
        typed = form.edit().fields if form.is_bound else {}
        patch = patch_review.of(proposal, typed.get("text", proposal.text))
    changes_trusted = proposal.target is not None and proposal.target.trust == Trust.TRUSTED
    old_task = proposal.handed_over
    background = reviewing.background(visit.actor, proposal)
    warnings = [Warned(found).label for found in proposal.cautions] + form.new_warnings
    return visit.render(
        "review/inbox.html",
        proposal=proposal,
        form=form,
        wording=form.cleaned_data["text"] if form.new_warnings else proposal.text,
        background=background,
        warnings=warnings,
        warned=warnings or background.outdated_base or (patch and patch.since is not None),
        readers=approval_wording.readers(proposal),
        patch=patch,
        source=lookups.source(visit.actor, proposal.source_id) if proposal.source_id else None,
        made=reviewing.made(proposal),
        unticked=approval_wording.unticked(
            visit.actor, proposal, newly_warned=bool(form.new_warnings)
        ),
        needs_check=patch.needs_check if patch else changes_trusted,
        hopeless=patch.hopeless if patch else bool(old_task and not old_task.is_open),
        may_read_transcript=bool(
            proposal.agent and verbs.may_read_transcripts(visit.actor, proposal.agent)
        ),
        **inbox_order.around(visit.actor, proposal),
    )
