"""Finds what each part of a Markdown text stands under, and cuts it into passages that say so.

"Waive the fee" means the opposite under "Things you must never do". A part's *leads* are its
headings, the lead-in of its list, the items that it is nested in, and its table's header.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from memory.text import paragraphs
from memory.text.chunking import PASSAGE_LENGTH, chunks
from memory.text.sentences import sentences

# Every passage repeats its leads, so these bound how much larger than its text an index gets.
LEAD_LENGTH = 400
MOST_LEADS = 12

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_HTML_HEADING = re.compile(r" {0,3}<h([1-6])\b.*</h\1>\s*$", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,}|~{3,}|\^{3,})\s*$")
# People use a line in bold, or one in capitals, as a heading. They rank below Markdown's own.
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{0,100}[^*_.!]\1:?\s*$")
_TITLE = re.compile(r"\w.{0,100}[^\s.!?;,]\s*$")
_BOLD_DEPTH, _CAPITALS_DEPTH = 7, 8
_ITEM = re.compile(
    r"[\s>]*(?:[-*+•◦▪‣–—]|\d{1,9}[.)]|\d{1,3}(?:\.\d{1,3})+\.|\(?(?:\w|[ivx]{2,4})\))[ \t]"
)
_IMAGE = re.compile(r"\s*!\[[^]]*\]\([^)]*\)\s*$")
_TABLE_RULE = re.compile(r"(?=[^|]*\|)(?=[^-]*-)[-|: \t]+$")
_REST_OF_LINE = re.compile(r"\s*.+")
_BARE_END = re.compile(r"[\w)%€$£]$")
_BARE_ITEM_LENGTH = 120
_COLONS = (":", "：", ":**", ":*")


class Shape(Enum):
    HEADING = auto()
    PROSE = auto()
    ITEM = auto()
    TABLE_HEADER = auto()
    TABLE_ROW = auto()
    QUOTATION = auto()
    # A code fence or an image.
    FIGURE = auto()


class Block(NamedTuple):
    """The smallest part that has leads of its own: a heading, a list item, a table's row."""

    shape: Shape
    # A heading's level, or else by how many spaces it is indented.
    depth: int
    text: str
    # The number of its paragraph, and of its first line there.
    paragraph: int
    line: int


Leads = tuple[Block, ...]


@dataclass
class _Open:
    """A block that later ones may stand under."""

    block: Block
    # A heading closes it unless that is of a greater depth than this.
    rank: float
    within_item: bool
    # A numbered line with no number just before it, as a section's title is.
    titles_section: bool
    has_nested: bool = False


class Outline:
    """Reads blocks in order, and remembers those that later ones may stand under."""

    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._last: Block | None = None

    def read(self, block: Block) -> Leads:
        """Return the block's leads, outermost first."""
        last = self._last
        if last and self._open and self._open[-1].block is last and _introduces(last, block):
            self._raise_last(over=block)
        while self._open and last and not _leads(self._open[-1], block, last):
            self._open.pop()
        if self._open and block.depth > self._open[-1].block.depth:
            self._open[-1].has_nested = True
        if len(self._open) > MOST_LEADS:
            del self._open[-3]
        leads, self._last = tuple(one.block for one in self._open), block
        if block.shape not in (Shape.TABLE_ROW, Shape.FIGURE):
            rank = block.depth if block.shape is Shape.HEADING else math.inf
            within_item = any(lead.shape is Shape.ITEM for lead in leads)
            is_title = _is_numbered(block) and _TITLE.match(block.text) is not None
            alone = not (last and _is_numbered(last))
            self._open.append(_Open(block, rank, within_item, is_title and alone))
        return leads

    def _raise_last(self, over: Block) -> None:
        """Make the last block a heading over this heading and those like it."""
        raised = self._open.pop()
        raised.rank = over.depth - 0.5
        self._open = [*(one for one in self._open if one.rank < raised.rank), raised]


def blocks_of(texts: Iterable[str], first: int = 0) -> list[Block]:
    """Return the blocks of a text that `paragraphs.split` has cut up, numbered from `first`."""
    return [block for number, text in enumerate(texts, first) for block in _blocks(text, number)]


def with_leads(blocks: Iterable[Block]) -> list[tuple[Block, Leads]]:
    outline = Outline()
    return [(block, outline.read(block)) for block in blocks]


def cut(text: str) -> list[str]:
    """Return the passages of a whole text, each of which begins with its leads."""
    return passages(with_leads(blocks_of(paragraphs.split(text))))


def passages(placed: Iterable[tuple[Block, Leads]], most: int = PASSAGE_LENGTH) -> list[str]:
    packer = Packer(most)
    for block, leads in placed:
        packer.add(block, leads)
    return packer.passages()


class Packer:
    """Packs blocks into passages of about `most` characters, besides their leads.

    The blocks needn't be neighbours. One joins a passage only if it reads there as standing under
    exactly its own leads.
    """

    def __init__(self, most: int = PASSAGE_LENGTH) -> None:
        self._most = most
        self._finished: list[str] = []
        self._open = _Passage(())

    def add(self, block: Block, leads: Leads) -> None:
        for text in chunks(block.text, self._most):
            if not self._open.add(block, text, leads, self._most):
                self._finished += self._open.finished(before=leads)
                self._open = _Passage(leads)
                self._open.write(block, text)

    def passages(self) -> list[str]:
        """Return those so far. More blocks may follow."""
        return [*self._finished, *self._open.finished(before=())]


def leads_at(text: str, offset: int) -> str:
    """Return the leads of whatever stands at this place, for a cut that begins there."""
    line = _REST_OF_LINE.match(text, offset)
    placed = with_leads(blocks_of(paragraphs.split(text[: line.end() if line else offset])))
    return "\n".join(map(shortened, placed[-1][1])) if placed else ""


def as_label(leads: Leads, most: int) -> str:
    """Return the leads as one plain line. If that is too long, the outermost give way."""
    # A heading's underline and a table's rule are on the last line.
    plain = (" ".join(shortened(lead).split()).strip("#*_-=|: ").rstrip(".") for lead in leads)
    return " › ".join(filter(None, plain))[-most:]


def shortened(lead: Block) -> str:
    """Return a lead as passages repeat it. A long one keeps how it begins and how it ends."""
    is_header = lead.shape is Shape.TABLE_HEADER
    if len(lead.text) <= (PASSAGE_LENGTH if is_header else LEAD_LENGTH):
        return lead.text
    # Only its ends are read, as it is shortened again for each thing that stands under it.
    if is_header:
        return chunks(lead.text[: 2 * PASSAGE_LENGTH])[0] + "…"
    half = LEAD_LENGTH // 2
    start, end = chunks(lead.text[:LEAD_LENGTH], half), sentences(lead.text[-LEAD_LENGTH:])
    return f"{''.join(start[:1]).rstrip()} … {''.join(end[-1:])[-half:]}"


class _Passage:
    def __init__(self, leads: Leads) -> None:
        self._outline = Outline()
        self._parts: list[tuple[Block, str]] = []
        self._shown: set[Block] = set()
        self._length = 0
        for lead in leads:
            self.write(lead, shortened(lead))
        self._length = 0

    def write(self, block: Block, text: str) -> Leads:
        self._parts.append((block, text))
        self._shown.add(block)
        self._length += len(text) + 2
        return self._outline.read(block)

    def add(self, block: Block, text: str, leads: Leads, most: int) -> bool:
        """Say whether it was added. If it wasn't, the passage takes no more."""
        missing = [(lead, shortened(lead)) for lead in leads if lead not in self._shown]
        length = self._length + len(text) + sum(len(words) for _, words in missing)
        if not self._parts or length > most:
            return False
        count = len(self._parts)
        for part in missing:
            self.write(*part)
        if self.write(block, text) == leads:
            return True
        del self._parts[count:]
        return False

    def finished(self, before: Leads) -> Iterator[str]:
        """Give its text, less any heading at its end that the next passage begins with."""
        parts = self._parts
        while parts and parts[-1][0] in before and parts[-1][1] == shortened(parts[-1][0]):
            parts.pop()
        if parts:
            yield _joined(parts)


def _joined(parts: Sequence[tuple[Block, str]]) -> str:
    texts = [parts[0][1]]
    for (before, _), (block, text) in pairwise(parts):
        listed = before.shape is block.shape is Shape.ITEM or block.shape is Shape.TABLE_ROW
        close = listed or before.paragraph == block.paragraph
        texts += ["" if before is block else "\n" if close else "\n\n", text]
    return "".join(texts)


def _introduces(before: Block, block: Block) -> bool:
    """Say whether a line with nothing of its own under it is there to introduce this heading."""
    if block.shape is not Shape.HEADING:
        return False
    if before.shape is Shape.HEADING:
        return before.depth >= block.depth >= _BOLD_DEPTH
    return before.shape is Shape.PROSE and _ends_in_colon(before) and block.depth >= _BOLD_DEPTH


def _leads(over: _Open, block: Block, last: Block) -> bool:
    """Say whether a block stands under an open one. `last` is the block just before it."""
    lead = over.block
    if block.shape is Shape.HEADING or over.rank < math.inf:
        return block.shape is not Shape.HEADING or block.depth > over.rank
    if lead.shape is Shape.TABLE_HEADER:
        return block.shape is Shape.TABLE_ROW
    if lead.shape is Shape.QUOTATION:
        return block.shape is Shape.ITEM and block.text.lstrip().startswith(">")
    if block.depth > lead.depth:
        return True
    if lead.shape is Shape.ITEM:
        return block.depth == lead.depth and _leads_unindented(over, block)
    if block.depth < lead.depth and over.within_item:
        return False
    if block.shape is Shape.TABLE_HEADER:
        return last.shape is not Shape.ITEM
    if block.shape is not Shape.PROSE:
        return True
    return _ends_in_colon(lead) and (last is lead or _lists_on(last, block))


def _lists_on(last: Block, block: Block) -> bool:
    """Say whether two paragraphs are items of a list with no markers, as they are no sentences."""
    if last.shape is not Shape.PROSE or max(len(last.text), len(block.text)) > _BARE_ITEM_LENGTH:
        return False
    return last.text.endswith((",", ";")) or all(
        _BARE_END.search(one.text) for one in (last, block)
    )


def _leads_unindented(item: _Open, block: Block) -> bool:
    """Say whether an item leads a block that is indented no further than it is."""
    if block.shape is not Shape.ITEM:
        return item.titles_section
    if _is_numbered(item.block):
        return not _is_numbered(block)
    return _ends_in_colon(item.block) and not _ends_in_colon(block) and not item.has_nested


def _is_numbered(block: Block) -> bool:
    return block.shape is Shape.ITEM and block.text.lstrip(" \t>")[0].isdigit()


def _ends_in_colon(block: Block) -> bool:
    return block.text[-20:].rstrip().endswith(_COLONS)


def _blocks(paragraph: str, number: int) -> Iterator[Block]:
    lines = paragraph.split("\n")
    fenced = paragraphs.inside_fences(lines) if len(lines) > 1 else set()
    starts: list[tuple[int, Shape, int]] = []
    # The shape of the block above, if it can take another line, and a line that it has claimed.
    running, claimed = None, -1
    for at, line in enumerate(lines):
        if at in fenced or at == claimed:
            continue
        below = lines[at + 1] if at + 1 < len(lines) else ""
        depth = len(line) - len(line.lstrip()) + line.startswith("\t")
        if at + 1 in fenced or (running is None and _IMAGE.match(line)):
            shape, running = Shape.FIGURE, None
        elif heading := _HTML_HEADING.match(line):
            shape, depth, running = Shape.HEADING, int(heading[1]), None
        elif heading := _HEADING.match(line):
            shape, depth, running = Shape.HEADING, len(heading[1]), None
        elif "|" in line and _TABLE_RULE.match(below):
            shape, running, claimed = Shape.TABLE_HEADER, Shape.TABLE_ROW, at + 1
        elif _ITEM.match(line):
            shape = running = Shape.ITEM
        elif line.lstrip().startswith("|") or (running is Shape.TABLE_ROW and "|" in line):
            shape = running = Shape.TABLE_ROW
        elif running is None and _UNDERLINE.match(below):
            shape, depth, claimed = Shape.HEADING, 1 if "=" in below else 2, at + 1
        elif _BOLD_LINE.match(line):
            shape, depth, running = Shape.HEADING, _BOLD_DEPTH, None
        elif at == 0 and line.isupper() and " " in line.strip() and _TITLE.match(line):
            shape, depth = Shape.HEADING, _CAPITALS_DEPTH
        else:
            shape = Shape.QUOTATION if line.lstrip().startswith(">") else Shape.PROSE
            goes_on = running is shape or (running is Shape.ITEM and shape is Shape.PROSE)
            running = running if goes_on else shape
            if running is Shape.PROSE and line.rstrip().endswith(_COLONS):
                running = None
            if goes_on:
                continue
        starts.append((at, shape, depth))
    ends = [at for at, _, _ in starts[1:]] + [len(lines)]
    for (at, shape, depth), end in zip(starts, ends, strict=True):
        yield Block(shape, depth, "\n".join(lines[at:end]), number, at)
