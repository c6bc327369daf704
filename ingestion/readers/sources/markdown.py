"""HTML as Markdown, for web pages and for Word documents."""

import re
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from bs4 import Tag
from lxml import etree, html  # type: ignore[import-untyped]
from markdownify import MarkdownConverter

from governance.errors import Invalid
from ingestion.readers.sources import grids, notation

# Markdown's marks for these would land in the middle of quotes.
_UNMARKED = "a b em font i output span strong u".split()
_BLOCKS = "address aside center details fieldset figure footer form header legend main summary"
_TABLE_PARTS = ("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th")
_CELLS = {"td", "th"}
_FOR_LAYOUT = (
    "//table[@role='presentation' or not(.//tr/*[2]) or (.//table and not(tr/th|*/tr/th)"
    " and (count((tr|*/tr)[*[2]]) < 2 or .//h1 or .//h2))]"
)
_SET_AS_HEADS = (
    "//thead/tr/td | //td[not(.//text()[normalize-space()][not(ancestor::b or ancestor::strong)])]"
)
_NUMBERED = re.compile(r"\d{1,9}[.)] ")
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.I)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TOO_DEEP = "This page is nested too deeply to read."


def tree(content: bytes) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # A browser reads on past these end tags, and lxml doesn't. It also refuses an empty page.
    page = html.document_fromstring(_PAGE_END.sub(b"", content) + b"<body>", parser=parser)
    # lxml stops there and keeps what it has, so the rest would be lost without a word.
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise Invalid(_TOO_DEEP, code="broken_file")
    for element in page.iter():
        for side in ("text", "tail"):
            if _CONTROLS.search(text := getattr(element, side) or ""):
                setattr(element, side, printable(text))
    return page


def printable(text: str) -> str:
    """Replace control characters, which lxml reads but refuses to be given."""
    return _CONTROLS.sub(" ", text)


def written(page: html.HtmlElement) -> tuple[str, str]:
    """Return the Markdown, and any remark on its tables."""
    for box in page.xpath("//input[@type='checkbox' or @type='radio']"):
        box.tag, box.text = "span", "[x] " if "checked" in box.attrib else "[ ] "
    for ordered in page.iter("ol"):
        _number(ordered)
    # A list that begins below its first level, as a contract's clauses do under a heading.
    for inner in page.xpath("//li[count(*) = 1][not(text()[normalize-space()])]/ul"):
        inner.tag = inner.getparent().tag = "span"
    for table in page.xpath(_FOR_LAYOUT):
        for part in [table, *_own_parts(table)]:
            part.tag = "div"
    for foot in page.xpath("//table/tfoot"):
        foot.getparent().append(foot)
    for cell in page.xpath(_SET_AS_HEADS):
        cell.set("data-head", "")
    for block in page.iter(*_BLOCKS.split()):
        block.tag = "div"
    etree.strip_tags(page, *_UNMARKED)
    converter = _Converter(
        bs4_options="lxml",
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        wrap=True,
        wrap_width=None,
    )
    try:
        text = converter.convert(html.tostring(page, encoding="unicode"))
    except RecursionError:
        raise Invalid(_TOO_DEEP, code="broken_file") from None
    lines = text.translate({0xA0: " ", 0xAD: None, 0x2011: "-"}).split("\n")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines))
    return text.strip(), converter.tables.remark


def _own_parts(parent: html.HtmlElement) -> Iterator[html.HtmlElement]:
    for part in parent.iterchildren(*_TABLE_PARTS[1:]):
        yield part
        yield from _own_parts(part)


def _number(ordered: html.HtmlElement) -> None:
    items = ordered.findall("li")
    step = -1 if "reversed" in ordered.attrib else 1
    number = _whole(ordered.get("start"), 1 if step > 0 else len(items))
    for item in items:
        number = _whole(item.get("value"), number)
        item.set("data-label", f"{notation.numeral(number, ordered.get('type', ''))}. ")
        number += step


def _whole(written: Any, otherwise: int) -> int:
    return int(written) if re.fullmatch(r"\s*-?\d{1,9}\s*", written or "") else otherwise


class _Converter(MarkdownConverter):
    """Keeps what markdownify would lose: raised digits, numbering, and cells that span rows."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.tables = grids.Writer()

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return notation.raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return notation.lowered(text)

    def convert_del(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if parent_tags & {"del", "s", "strike"} else notation.struck(text)

    convert_s = convert_strike = convert_del

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags and not parent_tags & _CELLS else "\n"

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        is_in_heading = "_inline" in parent_tags and not parent_tags & _CELLS
        return f" {text.strip()} " if is_in_heading else f"\n\n{text.strip()}\n\n"

    convert_div = convert_p

    def convert_button(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text} "

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if not text.strip():
            return ""
        text = f"{el.get('data-label', '')}{text.strip()}"
        marker = numbered[0] if (numbered := _NUMBERED.match(text)) else "- "
        if parent_tags & _CELLS and not numbered:
            return f"• {text}\n"  # On a table's one line, a dash would be taken for a minus.
        return f"{marker}{indent(text.removeprefix(marker), ' ' * len(marker)).lstrip()}\n"

    convert_dd = convert_li

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # Figures on two lines mustn't become one, such as "1 250".
        el["data-text"] = re.sub(r"(?<=\d)[^\S\n]*\n\s*(?=\d)", "; ", text)
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        rows = [
            [cell for cell in row.find_all(("td", "th")) if cell.find_parent("tr") is row]
            for row in el.find_all("tr")
            if row.find_parent("table") is el
        ]
        cells: dict[tuple[int, int], str] = {}
        for at, row in enumerate(rows):
            column = 0
            for cell in row:
                while (at, column) in cells:
                    column += 1
                down = range(at, min(at + (_whole(cell.get("rowspan"), 1) or len(rows)), len(rows)))
                across = range(column, column + min(max(_whole(cell.get("colspan"), 1), 1), 1000))
                cells.update(grids.spread(str(cell["data-text"]), down, across))
        table = self.tables.markdown(grids.as_rows(cells), has_header=_has_header(rows))
        return f"\n\n{text.strip()}\n\n{table}\n\n"


def _has_header(rows: list[list[Tag]]) -> bool | None:
    """Say whether the first row is marked or set in bold as a header, or None if nothing tells."""
    filled = [[cell for cell in row if str(cell["data-text"]).strip()] for row in rows]
    if filled and "th" in (kinds := {cell.name for cell in filled[0]}):
        return kinds == {"th"}
    heads = [[cell.has_attr("data-head") for cell in row] for row in filled if row]
    if len(heads) > 1 and all(heads[0]) and not all(heads[1]):
        return True
    return False if all(row == [True, False] for row in heads) else None
