"""Needs attention. Each list is a part, with a function here and a template of its own."""

from collections import defaultdict
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Count, Window
from django.db.models.functions import RowNumber
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access import company_lookups, lookups, overlap_lookups, review_lookups
from governance.access.roles import Can
from governance.actions.review import attention
from governance.actions.sources import signals
from governance.admin.core import items
from governance.admin.core.visit import PAGE_SIZE, Visit, button, page
from governance.admin.review import inbox_order
from governance.lib import paging
from governance.models import PassKind
from governance.models.job import LIVE
from governance.rules import draft_quota
from memory.models import Status

DUE_LISTED = 5
CONFLICTS_LISTED = 20


@page(Can.DECIDE_MANAGED_LESSONS)
def everything(visit: Visit) -> HttpResponse:
    lists = inbox_order.stale(visit.actor) | _signals(visit) | _stuck_jobs(visit)
    lists |= _conflicts(visit)
    return visit.render("review/attention.html", **lists, **_out_of_drafts(visit), **_rerun(visit))


@button(Can.DECIDE_MANAGED_LESSONS)
def run_again(visit: Visit, id: UUID) -> HttpResponse:
    with visit.saying_conflicts():
        if job := attention.run_again(actor=visit.actor, job_id=id):
            return redirect(f"{reverse('admin:attention')}?running={job.id}")
        visit.say("Today's drafts are used. It will be drafted when there is room.")
    return redirect("admin:attention")


@button(Can.EDIT_COMPANY_MEMORY)
def dismiss(visit: Visit, id: UUID) -> HttpResponse:
    signals.dismiss(actor=visit.actor, signal_id=id)
    return visit.done("The signal was dismissed.", "admin:attention")


def _conflicts(visit: Visit) -> dict[str, Any]:
    rows = overlap_lookups.in_full(overlap_lookups.conflicting_instructions(visit.actor))
    found = list(rows.order_by("-created_at")[: CONFLICTS_LISTED + 1])
    return {"conflicts": found[:CONFLICTS_LISTED], "more_conflicts": found[CONFLICTS_LISTED:]}


def _signals(visit: Visit) -> dict[str, Any]:
    rows = lookups.open_signals(visit.actor).select_related("source").defer("source__text")
    shown = paging.page(rows, visit.request.GET.get("signals"), PAGE_SIZE)
    flagged = lookups.sources(visit.actor).filter(
        project__in={signal.project_id for signal in shown.rows},
        status=Status.ACTIVE,
        review_due_at__isnull=False,
    )
    placed = flagged.annotate(place=Window(RowNumber(), "project", "-created_at"))
    due = defaultdict(list)
    for source in placed.filter(place__lte=DUE_LISTED + 1).order_by("-created_at"):
        due[source.project_id].append(source)
    return {
        "signals": [
            (signal, due[signal.project_id][:DUE_LISTED], len(due[signal.project_id]) > DUE_LISTED)
            for signal in shown.rows
        ],
        "older_signals": shown.next_cursor,
    }


def _stuck_jobs(visit: Visit) -> dict[str, Any]:
    shown = visit.newest(company_lookups.stuck_jobs(visit.actor))
    ids = [job.target_id for job in shown if job.target_id]
    targets = items.by_id(visit.actor, ids) | lookups.projects(visit.actor).in_bulk(ids)
    return {"jobs": [(job, targets.get(job.target_id)) for job in shown], "passes": PassKind.values}


def _rerun(visit: Visit) -> dict[str, Any]:
    """Follow the job that was just run again. One with no target is deleted when it is done."""
    with suppress(ValueError):
        job = (
            company_lookups.jobs(visit.actor)
            .filter(id=UUID(visit.request.GET.get("running", "")))
            .first()
        )
        state = job.state if job else "done"
        return {"rerun": "running" if state in LIVE else state}
    return {}


def _out_of_drafts(visit: Visit) -> dict[str, Any]:
    feedback = (
        review_lookups.waiting_feedback(visit.actor).values_list("agent").annotate(Count("id"))
    )
    passes = (
        review_lookups.waiting_passes(visit.actor)
        .values_list("session__agent")
        .annotate(Count("id"))
    )
    pieces, transcripts = dict(feedback), dict(passes)
    return {
        "out_of_drafts": [
            (agent, pieces.get(agent.id), transcripts.get(agent.id))
            for agent in review_lookups.agents_out_of_drafts(visit.actor).order_by("name")
        ],
        "daily_drafts": draft_quota.DAILY_DRAFTS,
        "drafts_from_others": draft_quota.DAILY_DRAFTS_FROM_OTHERS,
    }
