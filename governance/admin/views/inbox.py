"""Home: everything that this person may decide, with one item open."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from governance.access import lookups
from governance.access.roles import Can
from governance.actions import decisions
from governance.admin import review as reviewing
from governance.admin.forms.review import ReviewForm
from governance.admin.visit import Visit, button, page, refusals_on
from governance.errors import Invalid, Refusal
from governance.models import Proposal, Warned
from memory.text.cleaning import fingerprint
from memory.trust import Trust

LISTED = 30


@page(methods=("GET", "HEAD"))
def home(visit: Visit) -> HttpResponse:
    if not visit.actor.can(Can.DECIDE_MANAGED_LESSONS):
        return redirect("admin:agents" if visit.actor.can(Can.READ) else "portal")
    if first := reviewing.queue(visit.actor).first():
        return _show(visit, first, ReviewForm(None, actor=visit.actor, proposal=first))
    return visit.render("inbox_empty", nav="index", has_agents=lookups.agents(visit.actor).exists())


@page(Can.DECIDE_MANAGED_LESSONS)
def review(visit: Visit, id: UUID) -> HttpResponse:
    proposal = lookups.one(lookups.proposals(visit.actor), "proposal", id=id)
    form = visit.form(ReviewForm, actor=visit.actor, proposal=proposal)
    if form.is_valid():
        with refusals_on(form):
            if _decide(visit, proposal, form):
                following = reviewing.neighbour(visit.actor, proposal)
                return (
                    redirect("admin:review", following.id) if following else redirect("admin:index")
                )
    if visit.posted:
        # The page now shows the present version, so the next press decides that one.
        proposal = lookups.one(lookups.proposals(visit.actor), "proposal", id=id)
        form.show_again(proposal)
    return _show(visit, proposal, form)


@button(Can.DECIDE_MANAGED_LESSONS)
def decide_several(visit: Visit) -> HttpResponse:
    """Each item is decided alone, so one refusal doesn't undo the rest."""
    chosen = dict(_parse(item) for item in visit.request.POST.getlist("item"))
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
        "inbox_report", nav="index", results=results, gone=len(chosen) - len(results)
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
        Warned(found).label for found in result.warnings if found not in proposal.warnings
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
    link = reverse("admin:note", args=[approved.note_id])
    visit.say(format_html('{} <a href="{}">See the note</a>', _outcome(approved), link))
    return True


def _decide_in_bulk(
    visit: Visit, proposal: Proposal, version: int, decision: str
) -> tuple[bool, str]:
    if decision == "decline":
        decisions.decline(actor=visit.actor, proposal_id=proposal.id, seen_version=version)
        return True, "Declined."
    if proposal.pending and proposal.warnings:
        return False, "Skipped. It has a warning, so open it and decide it by itself."
    if proposal.pending and (proposal.target or proposal.is_patch):
        return False, "Skipped. It is a change, so open it to see what would be replaced."
    approved = decisions.approve(
        actor=visit.actor, proposal_id=proposal.id, seen_version=version, edit=decisions.Edit()
    )
    return True, _outcome(approved)


def _outcome(approved: Proposal) -> str:
    note = approved.note
    assert note is not None
    readers = note.agent.name if note.agent else "Every agent"
    gets = f"{readers} gets it as {'information to check' if note.marked else 'an instruction'}."
    if approved.note_version is None:
        return f"Approved. Memory already had these words, so no second note was made. {gets}"
    return f"Approved. {gets}"


def _parse(item: str) -> tuple[UUID, int]:
    try:
        proposal_id, version = item.split(":")
        return UUID(proposal_id), int(version)
    except ValueError as error:
        raise Invalid("The selection couldn't be read. Reload the inbox.") from error


def _show(visit: Visit, proposal: Proposal, form: ReviewForm) -> HttpResponse:
    waiting = list(reviewing.queue(visit.actor)[: LISTED + 1])
    return visit.render(
        "inbox",
        nav="index",
        proposal=proposal,
        form=form,
        wording=form.cleaned_data["text"] if form.new_warnings else proposal.text,
        background=reviewing.background(visit.actor, proposal),
        warnings=[Warned(found).label for found in proposal.warnings] + form.new_warnings,
        clean_lesson=proposal.trust == Trust.TRUSTED and not form.new_warnings,
        needs_check=proposal.target is not None and proposal.target.trust == Trust.TRUSTED,
        following=reviewing.neighbour(visit.actor, proposal),
        previous=reviewing.neighbour(visit.actor, proposal, backwards=True),
        waiting=waiting[:LISTED],
        more_waiting=len(waiting) > LISTED,
    )
