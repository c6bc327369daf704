"""Every figure about an outcome. Where the numbers don't give one, none is made up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median

Metrics = Mapping[str, float]

# Past this, it started from as good as nothing.
_LARGEST_PERCENT = 1e12


@dataclass(frozen=True)
class Shift:
    """One metric, before and after an action."""

    metric: str
    before: float | None
    after: float | None

    @property
    def difference(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def percent(self) -> float | None:
        """From nothing, or with a value below zero, a percentage would mislead."""
        if self.before is None or self.after is None or self.before <= 0 or self.after < 0:
            return None
        percent = (self.after - self.before) / self.before * 100
        return percent if percent < _LARGEST_PERCENT else None

    @property
    def direction(self) -> str | None:
        if (difference := self.difference) is None:
            return None
        return "rose" if difference > 0 else "fell" if difference < 0 else "didn't move"

    def __str__(self) -> str:
        if self.after is None:
            return f"{self.metric} was {number(self.before or 0)} before, with no figure after"
        if self.before is None:
            return f"{self.metric} was {number(self.after)} after, with no figure before"
        if not self.difference:
            return f"{self.metric} stayed at {number(self.before)}"
        moved = f"{self.metric} {self.direction} from {number(self.before)} to {number(self.after)}"
        return moved if self.percent is None else f"{moved} ({percentage(self.percent)})"


def plain_name(metric: str) -> str:
    """Equal for "Late parcels" and "late_parcels"."""
    return metric.casefold().replace("_", " ")


def shifts(before: Metrics, after: Metrics) -> list[Shift]:
    return [Shift(name, before.get(name), after.get(name)) for name in sorted({*before, *after})]


def across(episodes: Iterable[list[Shift]]) -> list[str]:
    """What each metric did over some episodes, the most often measured first."""
    by_metric: dict[str, list[Shift]] = {}
    for shift in (one for episode in episodes for one in episode if one.direction):
        by_metric.setdefault(plain_name(shift.metric), []).append(shift)
    return [_summed_up(same) for same in sorted(by_metric.values(), key=len, reverse=True)]


def number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else f"{value:,.15g}"


def percentage(percent: float) -> str:
    """Rounding never turns a change into none, nor a part into the whole."""
    for places in range(0 if abs(percent) >= 10 else 1, 18):
        if round(percent, places) not in (0, -100) or percent in (0, -100):
            break
    return f"{round(percent, places):+,.{places}f}".removesuffix(".0") + "%" if percent else "0%"


def _summed_up(same: list[Shift]) -> str:
    if len(same) == 1:
        return str(same[0])
    directions = [shift.direction for shift in same]
    counted = [
        f"{direction} in {directions.count(direction)}"
        for direction in ("rose", "fell", "didn't move")
        if direction in directions
    ]
    said = f"{same[0].metric} {' and '.join(counted)} of {len(same)}"
    percents = [shift.percent for shift in same if shift.percent is not None]
    return f"{said} (median {percentage(median(percents))})" if len(percents) == len(same) else said
