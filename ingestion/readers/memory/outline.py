"""A Markdown text as its bullets, paragraphs, fences and table rows, each with what leads to it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_NESTING = 60
_PARSER = MarkdownIt("commonmark", {"maxNesting": _NESTING}).enable("table")
# Inline markup stays as it was written, and a link's definition stays a line of text.
_PARSER.disable(["reference", "inline"])
LEAD_LENGTH = 300
_LISTS = ("bullet_list", "ordered_list")
_PROSE = ("paragraph", "heading", "html_block")
_CODE = ("fence", "code_block")
_LED = (*_LISTS, *_CODE, "table")
POINTER = re.compile(r"@\S*[./]\S+|[\w./-]+\.md")
_BOLD_ONLY = re.compile(r"\*\*[^.!*]{1,100}\*\*")
_MARKUP_ONLY = re.compile(r"(?:\s*</?\w[^<>]*>)+\s*")
_MARKER = re.compile(r"^[ \xa0]*(?:#{1,6}|[-*+]|\d+[.)])[ \xa0]", re.MULTILINE)
COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.DOTALL)


class Block(NamedTuple):
    line: int
    headings: tuple[str, ...]
    leads: tuple[str, ...]
    text: str
    is_code: bool = False


def blocks(text: str) -> list[Block] | None:
    """None if it is nested so deeply that the parser would drop some of it."""
    # Text copied from a web page has no-break spaces, which would hide a heading or a bullet.
    text = _MARKER.sub(lambda marker: marker[0].replace("\xa0", " "), text)
    tokens = _PARSER.parse(text)
    if any(token.level >= _NESTING - 1 for token in tokens):
        return None
    return list(_sections(SyntaxTreeNode(tokens).children, text.split("\n")))


def _sections(nodes: Sequence[SyntaxTreeNode], lines: list[str]) -> Iterator[Block]:
    starts = [at for at, node in enumerate(nodes) if _level(node)]
    yield from _blocks(nodes[: starts[0]] if starts else nodes, (), (), lines)
    above: dict[int, str] = {}
    for start, end in zip(starts, [*starts[1:], len(nodes)], strict=False):
        level, title = _level(nodes[start]), _words(nodes[start])
        above = {higher: words for higher, words in above.items() if higher < level}
        outer = tuple(above.values())
        if title and not (level == 1 and POINTER.fullmatch(title)):
            above[level] = title
        found = list(_blocks(nodes[start + 1 : end], tuple(above.values()), (), lines))
        leads_on = found or (end < len(nodes) and _level(nodes[end]) > level)
        # A heading with nothing under it may be the rule itself.
        if level in above and (not leads_on or len(title) > LEAD_LENGTH):
            yield Block(_line(nodes[start]), outer, (), title)
        yield from found


def _level(node: SyntaxTreeNode) -> int:
    if node.type != "heading":
        return 0
    # `---` straight after prose was meant as a rule, though Markdown makes a heading of it.
    text = node.children[0].content
    return 0 if node.markup == "-" and ("\n" in text or text.endswith(".")) else int(node.tag[1])


def _blocks(
    nodes: Sequence[SyntaxTreeNode],
    headings: tuple[str, ...],
    outer: tuple[str, ...],
    lines: list[str],
    number: str | None = None,
) -> Iterator[Block]:
    """`number` is set inside a list item, whose first paragraph leads to all the rest of it."""
    yield from (Block(_line(node), (), (), _words(node)) for node in nodes if _is_comment(node))
    nodes = [node for node in nodes if not _is_comment(node) and not _is_blank(node)]
    leads = outer
    for at, node in enumerate(nodes):
        if node.type in _PROSE:
            opens_item = at == 0 and number is not None
            words = f"{number}{_words(node)}" if opens_item else _words(node)
            before = leads if at and nodes[at - 1].type in _PROSE else outer
            following = nodes[at + 1].type if at + 1 < len(nodes) else "hr"
            announces = introduces(words) and (following in _LED or ":" in words[-3:])
            leads_on = following != "hr" and (following in _LED or announces or opens_item)
            only_leads = leads_on and (announces or following in _CODE)
            if not only_leads or len(words) > LEAD_LENGTH or len("".join(before)) > LEAD_LENGTH:
                yield Block(_line(node), headings, before, words)
            leads = (*before, words) if leads_on else outer
            outer = leads if opens_item else outer
        elif node.type in _LISTS:
            for step, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                label = f"{step}. " if node.type == "ordered_list" else ""
                yield from _blocks(item.children, headings, leads, lines, label)
        elif node.type == "blockquote":
            yield from _blocks(node.children, headings, leads, lines)
        elif node.type == "table":
            yield from (Block(line, headings, leads, row) for line, row in _rows(node, lines))
        elif node.type in _CODE:
            mark = node.markup or "```"
            code = f"{mark}{node.info.strip()}\n{node.content.rstrip()}\n{mark}"
            yield Block(_line(node), headings, leads, code, is_code=True)
        else:
            leads = outer


def _rows(table: SyntaxTreeNode, lines: list[str]) -> Iterator[tuple[int, str]]:
    """From the source, because the parser drops the cells that a header has no column for."""
    start, end = table.map or (0, 0)
    names = _cells(lines[start])
    if end <= start + 2:
        yield start + 1, " | ".join(names)
    for at in range(start + 2, end):
        cells = _cells(lines[at])
        named = zip([*names, *[""] * len(cells)], cells, strict=False)
        said = (f"{name}: {cell}" if name else cell for name, cell in named if cell)
        yield at + 1, "; ".join(said)


def _cells(row: str) -> list[str]:
    inner = row.lstrip("> \t").rstrip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def _words(node: SyntaxTreeNode) -> str:
    if node.type == "html_block":
        return node.content.strip()
    return " ".join(line.strip() for line in node.children[0].content.split("\n")).strip()


def _is_comment(node: SyntaxTreeNode) -> bool:
    return node.type == "html_block" and bool(COMMENT.fullmatch(_words(node)))


def _is_blank(node: SyntaxTreeNode) -> bool:
    if node.type in _PROSE:
        return not _words(node) or bool(_MARKUP_ONLY.fullmatch(_words(node)))
    return node.type in (*_LISTS, "list_item", "blockquote") and all(map(_is_blank, node.children))


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def introduces(words: str) -> bool:
    return words.rstrip("*_ ").endswith((":", "：")) or bool(_BOLD_ONLY.fullmatch(words))
