"""The README and the manual's pages, as a reader follows them."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.running import ROOT

PAGES = [ROOT / "README.md", ROOT / "client/README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """Those that stay within the repository, each with its file and its anchor."""
    for child in (child for token in tokens(page) for child in token.children or ()):
        address = child.attrGet("href") or child.attrGet("src")
        if address and not (parts := urlsplit(address)).scheme:
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            yield address, target, parts.fragment


def anchors(page):
    """As GitHub makes them from headings."""
    return {
        re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-")
        for opening, text in zip(tokens(page), tokens(page)[1:], strict=False)
        if opening.type == "heading_open"
    }


def test_every_link_and_anchor_leads_somewhere():
    broken = [
        f"{page.name}: {address}"
        for page in PAGES
        for address, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    listed = {target for _, target, _ in links(ROOT / "README.md")}
    assert set((ROOT / "docs").glob("*.md")) - listed == set()
