"""A document as pages show it: neighbours of one trust together, so that a list stays a list."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from memory.models import Paragraph
from memory.text.paragraphs import join
from memory.trust import Standing, is_marked, standing_of

_SERVED_AS = {
    Standing.INSTRUCTION: "Instruction",
    Standing.OWN: "Among its own notes",
    Standing.INFORMATION: "Information only",
}


@dataclass(frozen=True)
class Stretch:
    trust: str
    rows: list[Paragraph]

    @property
    def marked(self) -> bool:
        return is_marked(self.trust)

    @property
    def served_as(self) -> str:
        return _SERVED_AS[standing_of(self.trust)]

    @property
    def text(self) -> str:
        return join(row.text for row in self.rows)

    @property
    def reasons(self) -> list[str]:
        return _distinct(row.trust_reason for row in self.rows if row.marked)

    @property
    def authors(self) -> list[str]:
        return _distinct(row.author_name for row in self.rows)

    @property
    def checked(self) -> str:
        ticks = {row.checked for row in self.rows}
        return "" if True not in ticks else "Partly checked" if False in ticks else "Checked"

    @property
    def extracted(self) -> list[Paragraph]:
        return [row for row in self.rows if row.quote]


def of(rows: Iterable[Paragraph]) -> list[Stretch]:
    return [Stretch(trust, list(alike)) for trust, alike in groupby(rows, lambda row: row.trust)]


def _distinct(values: Iterable[str]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]
