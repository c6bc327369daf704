"""Adds one text's paragraphs to another's, so that each stays under its own headings."""

from collections.abc import Sequence
from typing import NamedTuple

from memory.text import outline
from memory.text.outline import Shape

# A paragraph's words, after those of its leads. Two paragraphs with one place say the same.
Place = tuple[str, ...]


class Additions(NamedTuple):
    """The numbers of the paragraphs to put before those that stay, and after them."""

    before: list[int]
    after: list[int]


class _Position(NamedTuple):
    place: Place
    # The numbers of the paragraphs that hold its leads.
    leads: set[int]
    headed: bool


def _places(texts: Sequence[str]) -> list[Place]:
    return [one.place for one in _positions(texts)]


def additions(staying: Sequence[str], wanted: Sequence[str]) -> Additions:
    """Return those of `wanted` that `staying` lacks, with any heading that they need again."""
    positions, present = _positions(wanted), set(_places(staying))
    missing = [at for at, one in enumerate(positions) if one.place not in present]
    appended = _places([*staying, *(wanted[at] for at in missing)])[len(staying) :]
    if appended == [positions[at].place for at in missing]:
        return Additions([], missing)
    needed = sorted(set(missing).union(*(positions[at].leads for at in missing)))
    return Additions(
        before=[at for at in needed if not positions[at].headed],
        after=[at for at in needed if positions[at].headed],
    )


def _positions(texts: Sequence[str]) -> list[_Position]:
    found: dict[int, _Position] = {}
    for block, leads in outline.with_leads(outline.blocks_of(texts)):
        if block.paragraph not in found:
            found[block.paragraph] = _Position(
                (*(lead.text for lead in leads), texts[block.paragraph]),
                {lead.paragraph for lead in leads},
                any(one.shape is Shape.HEADING for one in (*leads, block)),
            )
    return list(found.values())
