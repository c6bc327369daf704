"""What an erasure does, as ids and positions alone. So it can be kept, and done again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple
from uuid import UUID

from governance.rules.lineage import Family

ERASED = "[erased]"


class Cut(NamedTuple):
    """Stretches to take out of the `nth` string in a column, which was `length` long."""

    place: str
    row: str
    version: int
    column: str
    nth: int
    length: int
    spans: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Changes:
    doomed: Family
    cuts: list[Cut]
    # Whether to withhold the replies of whoever was given the items. Not for a subject: their own
    # conversations go whole, and other replies are searched for their id and their names.
    withholds_replies: bool = False

    @property
    def counts(self) -> dict[str, int]:
        return {f"{name}_count": len(ids) for name, ids in self.doomed.items() if ids}

    def as_json(self) -> dict[str, Any]:
        rows = {name: sorted(map(str, ids)) for name, ids in self.doomed.items() if ids}
        return {
            "rows": rows,
            "cuts": [list(cut) for cut in self.cuts],
            "withholds_replies": self.withholds_replies,
        }

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> "Changes":
        doomed = {name: set(map(UUID, ids)) for name, ids in kept["rows"].items()}
        return cls(
            defaultdict(set, doomed),
            [Cut(*cut) for cut in kept["cuts"]],
            kept.get("withholds_replies", False),
        )


def of_import_line(line_id: int) -> Cut:
    """Return the cut that empties a line, whatever it holds."""
    return Cut("importline", str(line_id), 0, "entry", 0, 0, [])


def texts_in(value: Any) -> Iterator[str]:
    """Give the strings in a column's value, and its whole numbers, as an id may be one."""
    if isinstance(value, str | int):
        yield str(value)
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from texts_in(part)


def after(cuts: Sequence[Cut], value: Any) -> Any:
    """Return a column's value, which is text or any JSON, with a mark in place of each stretch."""
    numbers = count()

    def cut_from(part: Any) -> Any:
        if isinstance(part, dict):
            return dict(cut_from(list(part.items())))
        if isinstance(part, list | tuple):
            return [cut_from(item) for item in part]
        if not isinstance(part, str | int):
            return part
        nth = next(numbers)
        if not (ours := [cut for cut in cuts if cut.nth == nth]):
            return part
        part = str(part)
        # A backup may hold other words here than were erased, and then none can be told apart.
        if any(cut.length != len(part) for cut in ours):
            return ERASED
        for start, end in reversed(merged(span for cut in ours for span in cut.spans)):
            part = part[:start] + ERASED + part[end:]
        return part

    return cut_from(value)


def merged(spans: Iterable[Sequence[int]]) -> list[tuple[int, int]]:
    result: list[tuple[int, int]] = []
    for start, end in sorted(map(tuple, spans)):
        if result and start <= result[-1][1]:
            start, before = result.pop()
            end = max(end, before)
        result.append((start, end))
    return result
