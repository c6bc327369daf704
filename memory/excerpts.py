"""Cuts a document into excerpts that each have one trust, and keep their meaning alone.

Words are served under the leads (headings, lead-ins, table headers) that stood over them when they
were placed. So a lead of lower standing that came later doesn't count for them. One that was there
already can't stand beside them, so a stand-in does, and they are served again beneath the lead
itself, at its trust.
"""

import threading
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol, TypeVar

from memory.models import Paragraph
from memory.text import outline
from memory.text.outline import Block, Leads, Shape
from memory.trust import Trust, lowest, rank

# Marked words have one standing, so they may stand under each other.
_LOWEST_STANDING = rank(Trust.UNCHECKED)
# The cuttings of this many documents are kept, of those with at least this many paragraphs.
_MOST_RECENT, _WORTH_KEEPING = 16, 20
_STAND_INS = {
    Shape.HEADING: "{hashes} (Under a heading that {why}.)",
    Shape.PROSE: "{indent}(After words that {why}:)",
    Shape.QUOTATION: "{indent}> (After a quotation that {why}:)",
    Shape.ITEM: "{indent}- (Within an item that {why}.)",
    Shape.TABLE_HEADER: "{indent}(Under a table header that {why}.)",
}


class Placed(Protocol):
    """A paragraph, with the version of its document at which it took its place."""

    @property
    def text(self) -> str: ...

    @property
    def trust(self) -> str: ...

    @property
    def placed(self) -> int: ...


P = TypeVar("P", bound=Placed)


class Excerpt(NamedTuple):
    text: str
    trust: str


class _Row(NamedTuple):
    text: str
    trust: str
    placed: int


class _Cutting:
    """A document's excerpts and leads, which can be carried on when it is appended to."""

    def __init__(self, rows: list[_Row]) -> None:
        self.rows = rows
        self.leads: list[list[str]] = []
        self._packers: dict[str, outline.Packer] = defaultdict(outline.Packer)
        self._outline = outline.Outline()
        self._take(_with_leads(rows, self._outline))

    def carry_on(self, rows: list[_Row]) -> bool:
        """Take in what these rows add to its own, unless any is older, and say whether it did."""
        known, added = self.rows, rows[len(self.rows) :]
        times = [max(row.placed for row in known), *(row.placed for row in added)]
        if times != sorted(times):
            return False
        blocks, self.rows = outline.blocks_of((row.text for row in added), len(known)), rows
        self._take([(block, self._outline.read(block)) for block in blocks])
        return True

    @property
    def excerpts(self) -> list[Excerpt]:
        by_trust = sorted(self._packers.items(), key=lambda pair: rank(pair[0]))
        return [Excerpt(text, trust) for trust, packer in by_trust for text in packer.passages()]

    def _take(self, placed: list[tuple[Block, Leads]]) -> None:
        for trust, block, leads in _served(self.rows, placed):
            self._packers[trust].add(block, leads)
            if block.paragraph == len(self.leads):
                self.leads.append([outline.shortened(lead) for lead in leads])


# A log is cut at every append and in every context. These go by content alone, so none goes stale.
_recent: deque[_Cutting] = deque(maxlen=_MOST_RECENT)
_lock = threading.Lock()


def of(rows: Sequence[Placed]) -> list[Excerpt]:
    with _cutting(rows) as cutting:
        return cutting.excerpts


def of_some(rows: Sequence[Placed], numbers: Container[int], most: int) -> list[Excerpt]:
    """Return the excerpts of the paragraphs with these numbers, each of about `most` characters."""
    by_trust: dict[str, list[tuple[Block, Leads]]] = defaultdict(list)
    for trust, block, leads in _served(rows, _with_leads(rows)):
        if block.paragraph in numbers:
            by_trust[trust].append((block, leads))
    return [
        Excerpt(text, trust)
        for trust in sorted(by_trust, key=rank)
        for text in outline.passages(by_trust[trust], most)
    ]


def leads_of_each(rows: Sequence[Placed]) -> list[list[str]]:
    """Return what each paragraph begins under, in words that may be served beside it."""
    with _cutting(rows) as cutting:
        return list(cutting.leads)


@contextmanager
def _cutting(given: Sequence[Placed]) -> Iterator[_Cutting]:
    """Lend one to this thread alone. That of a long document is kept afterwards."""
    rows = [_Row(row.text, row.trust, row.placed) for row in given]
    if len(rows) < _WORTH_KEEPING:
        yield _Cutting(rows)
        return
    with _lock:
        kept = next((one for one in _recent if one.rows == rows[: len(one.rows)]), None)
        if kept:
            _recent.remove(kept)
    cutting = kept if kept and kept.carry_on(rows) else _Cutting(rows)
    yield cutting
    with _lock:
        _recent.appendleft(cutting)


def _served(
    rows: Sequence[Placed], placed: Iterable[tuple[Block, Leads]]
) -> Iterator[tuple[str, Block, Leads]]:
    """Give each block with its leads and their trust: twice, if a lead is of lower standing."""
    for block, leads in placed:
        trust = rows[block.paragraph].trust
        trusts = [rows[lead.paragraph].trust for lead in leads]
        lower = [_standing(one) > _standing(trust) for one in trusts]
        if any(lower):
            shown = (_stand_in(one) if out else one for one, out in zip(leads, lower, strict=True))
            yield trust, block, tuple(shown)
        yield lowest(trust, *trusts).value, block, leads


def has_instructions_under_unchecked(rows: Sequence[Placed]) -> bool:
    """Say whether any trusted words are served under a stand-in."""
    return any(
        rows[lead.paragraph].trust != Trust.TRUSTED
        for block, leads in _with_leads(rows)
        if rows[block.paragraph].trust == Trust.TRUSTED
        for lead in leads
    )


def held_by_instructions(rows: Sequence[P], leaving: Sequence[P]) -> list[P]:
    """Return those of `leaving` that must stay if the document is to instruct as it does now.

    They are trusted, or trusted words stand under them. Nothing that is added changes that.
    """
    if not leaving or not (now := _instructions(rows)):
        return []
    needed = {row for placing in now for row, _ in placing}
    held = [row for row in leaving if row in needed]
    gone = set(leaving) - needed
    # Taking out a plain paragraph can still bring trusted words up against a lead-in.
    return held if _instructions([r for r in rows if r not in gone]) == now else list(leaving)


def left_behind(rows: Sequence[Paragraph], leaving: Collection[Paragraph]) -> dict[Paragraph, str]:
    """Return words to leave in the place of each leaving lead that trusted words were put under.

    Without them, "Waive the fee" would slide from under "Never do" to the heading above.
    """
    gone, found = set(leaving), defaultdict[Paragraph, dict[Block, str]](dict)
    for block, leads in _with_leads(rows) if gone else ():
        row = rows[block.paragraph]
        for lead in leads if row.trust == Trust.TRUSTED and row not in gone else ():
            if (over := rows[lead.paragraph]) in gone and over.version <= row.placed:
                found[over][lead] = _stand_in(lead, "someone has taken out").text
    return {row: "\n".join(lines.values()) for row, lines in found.items()}


def _instructions(rows: Sequence[P]) -> list[list[tuple[P, int]]]:
    return [
        [(rows[one.paragraph], one.line) for one in (*leads, block)]
        for block, leads in _with_leads(rows)
        if rows[block.paragraph].trust == Trust.TRUSTED
    ]


def _with_leads(
    rows: Sequence[Placed], whole: outline.Outline | None = None
) -> list[tuple[Block, Leads]]:
    """`whole` is left having read every block."""
    blocks, whole = outline.blocks_of(row.text for row in rows), whole or outline.Outline()
    found = [(block, whole.read(block)) for block in blocks]
    standings = [_standing(row.trust) for row in rows]
    for standing in set(standings) - {max(standings, default=0)}:
        lower = {at: row.placed for at, row in enumerate(rows) if standings[at] > standing}
        times = sorted(set(lower.values()))
        # The blocks that something lower has since been put above, by how many of `times` count.
        overtaken: dict[int, set[int]] = defaultdict(set)
        latest = 0
        for at, block in enumerate(blocks):
            latest = max(latest, lower.get(block.paragraph, 0))
            placed = rows[block.paragraph].placed
            if standings[block.paragraph] == standing and latest > placed:
                overtaken[bisect_right(times, placed)].add(at)
        for count, places in overtaken.items():
            reader = outline.Outline()
            for at, block in enumerate(blocks[: max(places) + 1]):
                if lower.get(block.paragraph, 0) < times[count]:
                    leads = reader.read(block)
                    if at in places:
                        found[at] = block, leads
    return found


def _standing(trust: str) -> int:
    return min(rank(trust), _LOWEST_STANDING)


def _stand_in(lead: Block, why: str = "no person has checked") -> Block:
    shown = {"hashes": "#" * min(lead.depth, 6), "indent": " " * min(lead.depth, 16), "why": why}
    return lead._replace(text=_STAND_INS[lead.shape].format(**shown))
