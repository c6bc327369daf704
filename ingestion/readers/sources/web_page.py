"""HTML: a page's main content as Markdown, without menus, scripts or styles."""

import re

import trafilatura
from lxml import etree, html  # type: ignore[import-untyped]

from governance.errors import Invalid
from ingestion.readers.sources.parsed import Parsed, one_line

# With fewer characters, telling content from its surroundings goes wrong more often than right.
SMALL_PAGE = 500

_UNSEEN = "//script | //style | //template | //noscript | //svg | //iframe | //title"
_EMPHASIS = ("b", "strong", "i", "em", "u")
_PARAGRAPHS = (
    "address article aside blockquote body details div dl figure footer form h1 h2 h3 h4 h5 h6 "
    "header hr main nav ol p pre section table ul"
).split()
_LINES = "br caption dd dt figcaption li option summary tr".split()
_CODE_OR_ESCAPE = re.compile(r"(`+).+?\1|(?<!\\)(\\+)([*_`~\[\]<])|(?<=\d)\\([.)] )", re.S)


def parse(content: bytes, limit: int) -> Parsed:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        page = html.document_fromstring(content, parser=parser)
    except etree.ParserError:  # It holds no element and no text.
        return Parsed("")
    # lxml stops there and keeps what it has, so the rest would be lost without a word.
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise Invalid("This page is nested too deeply to read.", code="broken_file")
    title = page.xpath("string(//title[not(ancestor::svg)])") or page.xpath("string(//h1)")
    for element in page.xpath(_UNSEEN):
        element.drop_tree()
    # Or Markdown's asterisks would land in the middle of quotes.
    etree.strip_tags(page, *_EMPHASIS)
    text = _all_text(page)
    if len(text) >= SMALL_PAGE:
        main = trafilatura.extract(
            page, output_format="markdown", include_comments=False, favor_recall=True
        )
        text = _CODE_OR_ESCAPE.sub(_unescaped, main) if main else text
    return Parsed(text, title=one_line(title))


def _unescaped(found: re.Match[str]) -> str:
    """A quote should read as the page does. trafilatura escapes Markdown's marks outside code."""
    if found[3]:
        return "\\" * (len(found[2]) // 2) + found[3]
    return found[4] or found[0]


def _all_text(page: html.HtmlElement) -> str:
    pieces = []
    for event, element in etree.iterwalk(page, events=("start", "end")):
        starts = event == "start"
        if element.tag in _PARAGRAPHS:
            pieces.append("\n\n")
        elif starts and element.tag in _LINES:
            pieces.append("\n- " if element.tag == "li" else "\n")
        elif starts and element.tag in ("td", "th") and element.getprevious() is not None:
            pieces.append(" | ")
        pieces.append(re.sub(r"\s+", " ", (element.text if starts else element.tail) or ""))
    text = re.sub(r"\n-\s*\n", "\n- ", "".join(pieces))  # An item that holds a paragraph.
    paragraphs = (
        "\n".join(filter(None, map(one_line, paragraph.split("\n"))))
        for paragraph in text.split("\n\n")
    )
    return "\n\n".join(filter(None, paragraphs))
