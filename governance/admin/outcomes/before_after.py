"""Metrics before and after, shaped as pairs of bars. Each metric has a scale of its own."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory import figures
from memory.figures import Shift
from memory.models import Episode


@dataclass(frozen=True)
class Bar:
    when: str
    figure: str
    # As percentages of the scale. A figure below zero runs to the left of it.
    start: float
    length: float


@dataclass(frozen=True)
class Pair:
    episode: Episode
    shift: Shift
    bars: list[Bar]

    @property
    def change(self) -> str:
        """A percentage only where one is honest."""
        difference, percent = self.shift.difference, self.shift.percent
        if difference is None:
            return "No figure"
        if not difference:
            return "No change"
        if percent is None:
            return f"{'Up' if difference > 0 else 'Down'} by {figures.number(abs(difference))}"
        return figures.percentage(percent)


@dataclass(frozen=True)
class Metric:
    name: str
    zero: float
    pairs: list[Pair]


def chart(episodes: Iterable[Episode], *, whole_only: bool = False) -> list[Metric]:
    """The most often measured first. `whole_only` leaves out what lacks a figure."""
    by_name: dict[str, list[tuple[Episode, Shift]]] = {}
    for episode in episodes:
        for shift in episode.shifts:
            if shift.direction or not whole_only:
                by_name.setdefault(figures.plain_name(shift.metric), []).append((episode, shift))
    return [_metric(same) for same in sorted(by_name.values(), key=len, reverse=True)]


def _metric(same: list[tuple[Episode, Shift]]) -> Metric:
    values = [0, *(value or 0 for _, shift in same for value in (shift.before, shift.after))]
    low, span = min(values), max(values) - min(values) or 1

    def bar(when: str, value: float | None) -> Bar:
        if value is None:
            return Bar(when, "No figure", 0, 0)
        start, length = (min(value, 0) - low) / span, abs(value) / span
        return Bar(when, figures.number(value), 100 * start, 100 * length)

    pairs = [
        Pair(episode, shift, [bar("before", shift.before), bar("after", shift.after)])
        for episode, shift in same
    ]
    return Metric(same[0][1].metric, 100 * (abs(low) / span), pairs)
