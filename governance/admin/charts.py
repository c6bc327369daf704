"""Figures shaped for the bar charts, which are plain HTML so that they read without sight too."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from memory.models import Kind
from memory.trust import Trust, rank


@dataclass(frozen=True)
class Segment:
    style: str
    label: str
    count: int
    percent: float


@dataclass(frozen=True)
class Bar:
    label: str
    total: int
    segments: list[Segment]


@dataclass(frozen=True)
class Census:
    total: int
    bars: list[Bar]
    legend: list[tuple[str, str, int]]


def notes_by_kind_and_trust(notes: Any) -> Census:
    counts: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for kind, trust, count in notes.served().values_list("kind", "trust").annotate(Count("kind")):
        counts[kind][trust] = count
    totals = {kind: sum(by_trust.values()) for kind, by_trust in counts.items()}
    longest = max(totals.values(), default=1)
    bars = [
        Bar(
            Kind(kind).label,
            totals[kind],
            [
                Segment(trust, Trust(trust).label, count, 100 * count / longest)
                for trust, count in sorted(counts[kind].items(), key=lambda pair: rank(pair[0]))
            ],
        )
        for kind in sorted(counts, key=lambda kind: (-totals[kind], kind))
    ]
    legend = [
        (trust, label, sum(by_trust.get(trust, 0) for by_trust in counts.values()))
        for trust, label in Trust.choices
    ]
    return Census(sum(totals.values()), bars, legend)
