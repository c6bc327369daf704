"""A Notion page's blocks as Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator
from textwrap import indent
from typing import Any

from ingestion.readers.sources import grids, notation
from ingestion.readers.sources.parsed import joined, listed, one_line

DEPTH = 12

Block = dict[str, Any]

_ITEMS = ("bulleted_list_item", "numbered_list_item", "to_do", "toggle")
_LINKS = ("bookmark", "embed", "link_preview")
_FILES = ("audio", "file", "image", "pdf", "video")


class Unshared(Exception):
    """The integration may not read a block's children."""


def words(rich_text: Iterable[Block]) -> str:
    return "".join(
        notation.struck(piece["plain_text"])
        if piece.get("annotations", {}).get("strikethrough")
        else piece["plain_text"]
        for piece in rich_text
    ).strip()


class Writer:
    """Walks a page through `children(block_id)`, and notes what it leaves out."""

    def __init__(self, children: Callable[[str], Iterable[Block]], limit: int) -> None:
        self._children = children
        self._limit = limit
        self._subpages: list[str] = []
        self._left_out: set[str] = set()
        self._tables = grids.Writer()

    def markdown(self, block_id: str, depth: int = 0) -> str:
        return joined(self._blocks(block_id, depth), "", self._limit).strip("\n")

    @property
    def remark(self) -> str:
        remarks = []
        if self._subpages:
            remarks.append(f"Pages and databases inside it weren't read: {listed(self._subpages)}.")
        if self._left_out:
            remarks.append(f"Left out: {listed(sorted(self._left_out))}.")
        return " ".join([*remarks, self._tables.remark]).strip()

    def _blocks(self, parent_id: str, depth: int) -> Iterator[str]:
        number = 0
        previous = ""
        for block in self._children(parent_id):
            kind = block["type"]
            number = number + 1 if kind == previous else 1
            gap = "\n" if kind in _ITEMS and previous in _ITEMS else "\n\n"
            yield gap + self._block(block, number, depth)
            previous = kind

    def _block(self, block: Block, number: int, depth: int) -> str:
        kind = block["type"]
        body = block.get(kind) or {}
        if kind in ("child_page", "child_database"):
            self._subpages.append(f"“{one_line(body.get('title') or 'Untitled')[:80]}”")
            return ""
        if kind == "unsupported":
            self._left_out.add("blocks that Notion's API doesn't give")
            return ""
        if kind == "table":
            rows = (row["table_row"]["cells"] for row in self._children(block["id"]))
            texts = [[*map(words, cells)] for cells in rows]
            return self._tables.markdown(texts, has_header=body.get("has_column_header") or None)
        text = _own_text(kind, body)
        if kind in _FILES:
            self._left_out.add("pictures and attached files")
        inside = self._inside(block, body, depth)
        if kind in _ITEMS:
            marker = f"{number}. " if kind == "numbered_list_item" else "- "
            box = ("[x] " if body.get("checked") else "[ ] ") if kind == "to_do" else ""
            item = indent(f"{box}{text}\n{inside}", " " * len(marker)).strip()
            return marker + item if text or inside else ""
        whole = "\n\n".join(filter(None, [text, inside]))
        return indent(whole, "> ", lambda line: True) if kind in ("quote", "callout") else whole

    def _inside(self, block: Block, body: Block, depth: int) -> str:
        original = (body.get("synced_from") or {}).get("block_id")
        if not (original or block.get("has_children")):
            return ""
        if depth >= DEPTH:
            self._left_out.add(f"blocks nested over {DEPTH} deep")
            return ""
        try:
            return self.markdown(original or block["id"], depth + 1)
        except Unshared:
            self._left_out.add("blocks that aren't shared with the integration")
            return ""


def _own_text(kind: str, body: Block) -> str:
    """A kind that Notion adds later still gives its text and children."""
    text = words(body.get("rich_text", []))
    caption = words(body.get("caption", []))
    if text and (heading := re.fullmatch(r"heading_([1-6])", kind)):
        return f"{'#' * int(heading[1])} {one_line(text)}"
    if text and kind == "code":
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        language = body.get("language", "").replace("plain text", "")
        return f"{fence}{language}\n{text}\n{fence}\n\n{caption}".strip()
    if kind == "equation":
        return body["expression"]
    if kind in _LINKS:
        return f"{caption} {body.get('url', '')}".strip()
    return text or caption
