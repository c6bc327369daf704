"""Figures shaped for the bar charts, which are plain HTML so that they read without sight too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Case, Count, Q, QuerySet, Value, When
from django.utils import timezone

from governance.llm import budget
from governance.models import Proposal
from memory.models import Action, Agent, Company, Kind
from memory.trust import MARKED, Trust

_AGES = {
    "Under an hour": timedelta(hours=1),
    "Under a day": timedelta(days=1),
    "1 to 3 days": timedelta(days=3),
    "3 to 7 days": timedelta(days=7),
}
_OLDEST = "Over a week"


@dataclass(frozen=True)
class Segment:
    style: str
    label: str
    count: int
    percent: float


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    segments: list[Segment]


@dataclass(frozen=True)
class Chart:
    total: int
    bars: list[Bar]
    legend: list[tuple[str, str, int]]


def notes_by_kind_and_trust(notes: Any) -> Chart:
    counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for kind, trust, count in notes.served().values_list("kind", "trust").annotate(Count("kind")):
        counts[Kind(kind).label][trust] = count
    largest_first = sorted(counts.items(), key=lambda row: (-sum(row[1].values()), row[0]))
    return _stacked(dict(largest_first), dict(Trust.choices))


def waiting_by_age(proposals: QuerySet[Proposal], actions: QuerySet[Action]) -> Chart:
    now = timezone.now()
    ages = [When(created_at__gt=now - limit, then=Value(label)) for label, limit in _AGES.items()]
    counts: dict[str, dict[str, int]] = {label: {} for label in (*_AGES, _OLDEST)}
    for rows, clean in ((proposals, Q(warnings=[])), (actions, ~Q(trust__in=MARKED))):
        grouped = rows.order_by().annotate(
            age=Case(*ages, default=Value(_OLDEST)),
            style=Case(When(clean, then=Value("own")), default=Value("unchecked")),
        )
        for age, style, count in grouped.values_list("age", "style").annotate(Count("id")):
            counts[age][style] = counts[age].get(style, 0) + count
    return _stacked(counts, {"own": "No warning", "unchecked": "Check before trusting"})


def model_use(company: Company, agents: Iterable[Agent]) -> Chart:
    """A bar's whole length is the agent's budget. One with no budget shows only its figure."""
    spent_by = budget.spent_by_agent(company)
    bars = []
    spenders: list[tuple[str, Agent | None]] = [(agent.name, agent) for agent in agents]
    if None in spent_by:
        spenders.append(("Ask and company sources", None))
    for name, agent in spenders:
        spent = spent_by.get(agent.id if agent else None, 0)
        allowed = budget.monthly_budget(company, agent)
        if allowed is None:
            bars.append(Bar(name, f"{spent:,}, no budget", []))
            continue
        is_spent = spent >= allowed
        share = 100 if is_spent else 100 * spent / allowed
        segments = [
            Segment("outside" if is_spent else "own", "Used", spent, share),
            Segment("rest", "Left", max(0, allowed - spent), 100 - share),
        ]
        figure = f"{spent:,} of {allowed:,}{': spent' if is_spent else ''}"
        bars.append(Bar(name, figure, [part for part in segments if part.percent]))
    return Chart(sum(spent_by.values()), bars, [])


def _stacked(counts: Mapping[str, Mapping[str, int]], labels: Mapping[str, str]) -> Chart:
    longest = max((sum(parts.values()) for parts in counts.values()), default=0)
    bars = [
        Bar(
            name,
            f"{sum(parts.values()):,}",
            [
                Segment(style, label, parts[style], 100 * parts[style] / longest)
                for style, label in labels.items()
                if style in parts
            ],
        )
        for name, parts in counts.items()
    ]
    legend = [
        (style, label, sum(parts.get(style, 0) for parts in counts.values()))
        for style, label in labels.items()
    ]
    return Chart(sum(count for *_, count in legend), bars, legend)
