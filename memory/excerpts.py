"""Cuts a document into excerpts that each have one trust, and keep their meaning alone.

Words are served under the leads (headings, lead-ins, table headers) that stood over them when they
were placed. So a lead of lower standing that came later doesn't count for them. One that was there
already can't stand beside them, so a stand-in does, and they are served again beneath the lead
itself, at its trust.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from memory.models import Paragraph
from memory.text import outline
from memory.text.chunking import PASSAGE_LENGTH
from memory.text.outline import Block, Leads, Shape
from memory.trust import Trust, lowest, rank

# Marked words have one standing, so they may stand under each other.
_LOWEST_STANDING = rank(Trust.UNCHECKED)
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


def of(
    rows: Sequence[Placed], *, only: Container[int] | None = None, most: int = PASSAGE_LENGTH
) -> list[Excerpt]:
    """Return the excerpts of all the paragraphs, or of `only` those with these numbers."""
    by_trust: dict[str, list[tuple[Block, Leads]]] = defaultdict(list)
    for trust, block, leads in served(rows):
        if only is None or block.paragraph in only:
            by_trust[trust].append((block, leads))
    return [
        Excerpt(text, trust)
        for trust in sorted(by_trust, key=rank)
        for text in outline.passages(by_trust[trust], most)
    ]


def leads_of_each(rows: Sequence[Placed]) -> list[list[str]]:
    """Return what each paragraph begins under, in words that may be served beside it."""
    found: dict[int, Leads] = {}
    for _, block, leads in served(rows):
        found.setdefault(block.paragraph, leads)
    return [[outline.shortened(lead) for lead in found[at]] for at in range(len(rows))]


def served(rows: Sequence[Placed]) -> Iterator[tuple[str, Block, Leads]]:
    """Give each block with its leads and their trust: twice, if a lead is of lower standing."""
    standings = _standings(rows)
    for block, leads in _with_leads(rows):
        trust, standing = rows[block.paragraph].trust, standings[block.paragraph]
        if any(standings[lead.paragraph] > standing for lead in leads):
            shown = (
                _stand_in(one) if standings[one.paragraph] > standing else one for one in leads
            )
            yield trust, block, tuple(shown)
        yield lowest(trust, *(rows[lead.paragraph].trust for lead in leads)).value, block, leads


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


def _with_leads(rows: Sequence[Placed]) -> list[tuple[Block, Leads]]:
    blocks = outline.blocks_of(row.text for row in rows)
    found, standings = outline.with_leads(blocks), _standings(rows)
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


def _standings(rows: Sequence[Placed]) -> list[int]:
    return [min(rank(row.trust), _LOWEST_STANDING) for row in rows]


def _stand_in(lead: Block, why: str = "no person has checked") -> Block:
    shown = {"hashes": "#" * min(lead.depth, 6), "indent": " " * min(lead.depth, 16), "why": why}
    return lead._replace(text=_STAND_INS[lead.shape].format(**shown))
