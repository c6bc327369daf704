"""Tells which later writes hold withdrawn words, word for word."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from governance.actions.oversight.withdrawal_plan import Plan
from memory import item_types
from memory.text.repeats import read
from memory.text.wording import strings_in


class Originals:
    """The withdrawn texts that sessions were given, each with the time that it was written."""

    def __init__(self, plan: Plan, versions_read: Iterable[Any]) -> None:
        reverts = (*plan.going_back, *plan.profiles)
        staying = {item.id: set(_texts(earlier)) for item, earlier in reverts}
        dated = [
            (text, version.updated_at)
            for version in versions_read
            for text in _texts(version)
            if text not in staying.get(version.id, ())
        ]
        leaving = [row for reversal in plan.documents for row in reversal.leaving]
        dated += [(row.text, row.created_at) for row in leaving]
        self._readings = [(read(text), at) for text, at in dated]

    def copied_in(self, words: str, at: datetime, *, before: str = "") -> bool:
        """Say whether these words, written at that time over `before`, took in one of the texts.

        A text of under six words must be a line by itself, or chance would make copies of it.
        """
        whole, had = read(words).phrase, read(before).phrase
        each_line = {read(line).phrase for line in words.split("\n")}
        return any(
            original.phrase in (whole if original.runs else each_line)
            for original, written_at in self._readings
            if original.can_stand_whole and written_at < at and original.phrase not in had
        )


def _texts(item: Any) -> Iterator[str]:
    of = item_types.of(item)
    # An episode's summary is its action's words, and the action may be staying.
    spared = ("summary",) if of is item_types.EPISODE else of.not_compared
    return filter(None, strings_in([getattr(item, name) for name in of.said if name not in spared]))
