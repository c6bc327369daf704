"""Reflect now, the runs so far, and what one run did."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.outcomes import reflecting
from governance.actions.oversight import leftovers, putting_back
from governance.admin.core import items
from governance.admin.core.items import MOST_LISTED
from governance.admin.core.visit import Visit, button, page
from governance.admin.outcomes.forms.outcomes import ReflectForm
from governance.admin.oversight import undo_wording
from governance.errors import Conflict
from governance.models import Batch, Conclusion, Reflection, ReflectionStatus
from memory.versions import all_versions

EPISODES_LISTED = 10


@page(Can.READ, methods=("GET", "HEAD"))
def every(visit: Visit) -> HttpResponse:
    shown = visit.newest(lookups.reflections(visit.actor))
    return visit.render(
        "outcomes/reflections.html",
        form=ReflectForm(None, actor=visit.actor),
        reflections=shown,
        under_way=any(run.status == ReflectionStatus.QUEUED for run in shown),
    )


@button(Can.MANAGE_AGENTS)
def start(visit: Visit) -> HttpResponse:
    actor, asked = visit.actor, visit.request.POST.get
    agent = lookups.agent(actor, slug) if (slug := asked("agent")) else None
    project = lookups.project(actor, slug) if (slug := asked("project")) else None
    agents = [agent] if agent else lookups.agents(actor)
    begun = [
        run for one in agents if (run := reflecting.start(actor=actor, agent=one, project=project))
    ]
    if len(begun) == 1:
        return redirect("admin:reflection", begun[0].id)
    if begun:
        return visit.done(f"{len(begun)} agents are reflecting.", "admin:reflections")
    who = f"{agent} has no" if agent else "No agent has"
    where = f" in {project}" if project else ""
    visit.say(f"{who} new outcomes{where}, so there is nothing to reflect on.", level=messages.INFO)
    return redirect("admin:reflections")


@page(Can.READ, methods=("GET", "HEAD"))
def reflection(visit: Visit, id: UUID) -> HttpResponse:
    run = items.find(visit.actor, "reflection", id)
    conclusions = sorted(run.conclusions.all(), key=lambda one: one.created_at)
    batch = _batch(run)
    return visit.render(
        "outcomes/reflection.html",
        run=run,
        steps=_steps(visit, conclusions[:MOST_LISTED]),
        total=len(conclusions),
        most=MOST_LISTED,
        episode_count=run.episodes.count(),
        batch=batch,
        stayed=leftovers.of_reflection(run) if run.rolled_back else [],
        left=batch.items.exclude(left_because="")[:MOST_LISTED] if batch else (),
    )


@button(Can.MANAGE_AGENTS)
def put_back(visit: Visit, id: UUID) -> HttpResponse:
    batch = _batch(items.find(visit.actor, "reflection", id))
    with visit.saying_conflicts():
        if batch is None:
            raise Conflict("This reflection hasn't been rolled back.")
        putting_back.put_back(actor=visit.actor, batch_id=batch.id)
        said = undo_wording.put_back(batch)
        visit.say(said.message, level=said.level)
    return redirect("admin:reflection", id)


def _batch(run: Reflection) -> Batch | None:
    """The last time that it was rolled back."""
    return (
        Batch.objects.filter(company=run.company_id, root_id=run.id).order_by("created_at").last()
    )


def _steps(visit: Visit, conclusions: list[Conclusion]) -> list[dict[str, Any]]:
    if not conclusions:
        return []
    wanted = Q()
    for one in conclusions:
        wanted |= Q(id=one.note_id, version__in=(one.note_version - 1, one.note_version))
    found = all_versions().filter(wanted).values_list("id", "version", "text")
    texts = {(id_, version): text for id_, version, text in found}
    notes = lookups.notes(visit.actor).in_bulk([one.note_id for one in conclusions])
    cited = [id_ for one in conclusions for id_ in one.episode_ids[-EPISODES_LISTED:]]
    episodes = lookups.episodes(visit.actor).in_bulk(cited)
    return [
        {
            "conclusion": one,
            "note": notes[one.note_id],
            "before": texts.get((one.note_id, one.note_version - 1), ""),
            "after": texts.get((one.note_id, one.note_version), ""),
            "episodes": [episodes.get(id_) for id_ in one.episode_ids[-EPISODES_LISTED:]],
            "unlisted": len(one.episode_ids[:-EPISODES_LISTED]),
        }
        for one in conclusions
        if one.note_id in notes
    ]
