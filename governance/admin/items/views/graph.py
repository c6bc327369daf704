"""The graph. Its script fetches this same page for each item, so all of it works without one."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse

from governance.access import lookups, verbs
from governance.access.roles import Can
from governance.admin.core.visit import Visit, page, refusals_on
from governance.admin.items import graph_drawing
from governance.admin.outcomes.forms.outcomes import GraphFilters
from governance.errors import NotFound
from governance.reports import graph as graphs
from governance.reports.graph import Graph

REFLECTIONS = 6
MOST_SKIPPED = 2000


@page(Can.READ, methods=("GET", "HEAD"))
def graph(visit: Visit) -> HttpResponse:
    form = GraphFilters(visit.request.GET, actor=visit.actor)
    focus = visit.request.GET.get("focus")
    shown, panel = _focused(visit, focus) if focus else (_first_view(visit, form), {})
    latest = lookups.reflections(visit.actor).order_by("-created_at", "-id")[:REFLECTIONS]
    return visit.render(
        "items/graph.html",
        form=form,
        filtered=bool(focus) or form.has_changed(),
        nodes=shown.nodes,
        drawn=graph_drawing.for_script(shown) | panel.pop("drawn", {}),
        icons=graph_drawing.ICONS,
        kinds=graph_drawing.WORDS,
        reflections=latest,
        **panel,
    )


def _first_view(visit: Visit, form: GraphFilters) -> Graph:
    if form.is_valid():
        with refusals_on(form):
            wanted, scope = form.cleaned_data, lookups.scope(visit.actor, **form.slugs)
            only = graphs.Narrowing(
                types=[wanted["type"]] if wanted["type"] else tuple(graphs.FIRST),
                trusts=[wanted["trust"]] if wanted["trust"] else (),
                agent_id=scope.agent_id,
                project_id=scope.project_id,
            )
            return graphs.first_view(visit.actor, only, wanted["q"])
    return Graph([], [])


def _focused(visit: Visit, focus: str) -> tuple[Graph, dict[str, Any]]:
    try:
        item_id = UUID(focus)
    except ValueError as error:
        raise NotFound("item") from error
    lineage = graphs.lineage(visit.actor, item_id)
    near = graphs.around(visit.actor, item_id, min(visit.number("skip"), MOST_SKIPPED))
    shown, centre = graph_drawing.merged(lineage, near), lineage.nodes[0]
    return shown, {
        "centre": centre,
        "ancestry": graph_drawing.ancestry(shown, item_id),
        "other_links": graph_drawing.other_links(shown, item_id),
        "cut_short": lineage.more,
        "more": near.more if near.more <= MOST_SKIPPED else 0,
        "may_edit": centre.type == "note" and verbs.may_edit(visit.actor, centre.item),
        "may_decide": centre.type == "proposal" and verbs.may_decide(visit.actor, centre.item),
        "drawn": {"focus": item_id, "lineage": [node.id for node in lineage.nodes]},
    }
