"""Recommendations joined with their decisions and outcomes."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from governance.access import lookups
from governance.access.actor import Actor
from governance.lib import paging, spreadsheets
from memory.models import Action, ActionStatus, Episode
from memory.scope import Scope
from memory.versions import all_versions

_LOOKUPS = {
    "agent": "agent__slug",
    "project": "project__slug",
    "decision": "status__in",
    "priority": "priority__in",
    "since": "created_at__gte",
    "until": "created_at__lte",
}
_HEADER = (
    "recommended_at agent project title description priority trust decision decided_at decided_by "
    "reason outcome measured_at metric before after difference percent action_id "
    "approved_at approved_by"
).split()


def rows(actor: Actor, filters: Mapping[str, Any], within: Scope | None = None) -> QuerySet[Action]:
    """The decided ones, unless the `decision` filter asks for those that wait."""
    found = lookups.actions(actor, within).filter(withdrawn=False)
    found = found.filter(**{_LOOKUPS[n]: filters[n] for n in _LOOKUPS if filters.get(n)})
    if not filters.get("decision"):
        found = found.exclude(status=ActionStatus.PENDING)
    if filters.get("measured") is not None:
        measured = Q(episode__measured_at__isnull=False, episode__withdrawn=False)
        found = found.filter(measured if filters["measured"] else ~measured)
    return with_approval(found)


def with_approval(actions: QuerySet[Action]) -> QuerySet[Action]:
    """Add `approved_at` and `approved_by` from history, as a later decision replaces them."""
    approved = all_versions(Action).filter(id=OuterRef("id"), status=ActionStatus.APPROVED)
    first = approved.order_by("version")[:1]
    annotated: QuerySet[Action] = actions.annotate(
        approved_at=Subquery(first.values("decided_at")),
        approved_by=Subquery(first.values("decided_by_name")),
    )
    return annotated


def episode_of(action: Action) -> Episode | None:
    episode: Episode | None = getattr(action, "episode", None)
    if episode is None or episode.withdrawn:
        return None
    # They are the action's, which has them loaded.
    episode.agent, episode.project = action.agent, action.project
    return episode


def as_csv(actions: QuerySet[Action]) -> Iterator[str]:
    """A row for each metric, and one for an action that has none."""
    return spreadsheets.csv_lines(_HEADER, _cells(with_approval(actions)))


def _cells(actions: QuerySet[Any]) -> Iterator[list[object]]:
    cursor = None
    while True:
        page = paging.page(actions, cursor, 500)
        for action in page.rows:
            episode = episode_of(action)
            said = [
                action.created_at.isoformat(),
                action.agent.slug,
                action.project and action.project.slug,
                *(getattr(action, name) for name in ("title", "description", "priority")),
                (episode or action).trust,
                action.status,
                action.decided_at and action.decided_at.isoformat(),
                action.decided_by_name,
                action.decision_reason,
                episode and episode.outcome,
                episode and episode.measured_at and episode.measured_at.isoformat(),
            ]
            measured = [
                [one.metric, one.before, one.after, *map(_rounded, (one.difference, one.percent))]
                for one in (episode.shifts if episode else ())
            ]
            approval = [action.approved_at and action.approved_at.isoformat(), action.approved_by]
            for figures in measured or [[None] * 5]:
                yield [*said, *figures, action.id, *approval]
        if not (cursor := page.next_cursor):
            return


def _rounded(figure: float | None) -> float | None:
    """To drop the noise of binary fractions."""
    return None if figure is None else float(f"{figure:.12g}")
