"""HTML: what a page shows as Markdown, without its menus and other surroundings."""

import re

from lxml import etree, html  # type: ignore[import-untyped]

from ingestion.readers.sources import (
    markdown,
    notation,
    web_additions,
    web_doubts,
    web_objects,
    web_styles,
)
from ingestion.readers.sources.parsed import Parsed, one_line
from ingestion.readers.sources.web_styles import Style, Styles

_UNSEEN = (
    "//script | //style | //template | //noscript | //title[not(ancestor::svg)] | //datalist"
    " | //nav[not(.//main)] | //*[@role='navigation' or @role='search' or @role='menu']"
)
_OUTSIDE_CONTENT = "//body//*[not(ancestor-or-self::main | ancestor-or-self::article)]"
_SURROUNDING = re.compile(
    r"\b(?:header|footer|aside|banner|contentinfo|complementary|sidebar|comments|nav|navbar|menu"
    r"|breadcrumbs?|cookies?|consent)\b"
)
_AWAITING_A_SCRIPT = (
    "/* | //body | /*[count(//main) = 1]//main/ancestor-or-self::*"
    " | //*[@x-cloak or @v-cloak or @ng-cloak]"
)
# Animation libraries keep these invisible until they are scrolled to.
_ANIMATED = {"wow", "elementor-invisible"}
_CONTENT = ".//text()[normalize-space()] | descendant-or-self::input[not(@type='hidden')]/@value"
_MARKED = ("sup", "sub", "del", "s", "strike")
_EMPHASIS = ("b", "strong", "i", "em", "u", "mark", "wbr")
_INLINE = (*_EMPHASIS, "span", "a", "small", "font", "abbr")
_BLOCKS = "p div li dt dd td th caption h1 h2 h3 h4 h5 h6".split()
_NEAR_A_SHIFT = "ancestor::sup | ancestor::sub | .//sup | .//sub"
_NUMERALS = {
    "decimal": "1",
    **dict.fromkeys(("lower-alpha", "lower-latin"), "a"),
    **dict.fromkeys(("upper-alpha", "upper-latin"), "A"),
    "lower-roman": "i",
    "upper-roman": "I",
}
_PLACE_NOTHING = ("text-decoration", "opacity", "content", "font-family")
_NEUTRAL = re.compile(r"(?:0[a-z]*\s*)+|100%|1em|inherit|initial|unset|none|inline|baseline|static")


def parse(content: bytes, limit: int) -> Parsed:
    page = markdown.tree(content)
    title = page.xpath("string(//title[not(ancestor::svg)])") or page.xpath("string(//h1)")
    web_objects.close_embeds(page)
    left_out: set[str] = set()
    styles, links_styles = web_styles.of(page, left_out), web_doubts.has_linked_styles(page)
    for element in page.xpath(_UNSEEN):
        element.drop_tree()
    left_out |= _drop_surroundings(page) | _drop_hidden(page, styles)
    left_out |= web_additions.write(page, styles) | web_objects.write(page)
    _tag_looks(styles)
    _part_figures(page, styles)
    remarks = [notation.remark(left_out), web_doubts.on_unseen_text(page, styles)]
    remarks += [web_doubts.on_linked_styles(page)] if links_styles else []
    text, on_tables = markdown.written(page)
    return Parsed(text, one_line(title), " ".join(filter(None, [*remarks, on_tables])))


def _drop_surroundings(page: html.HtmlElement) -> set[str]:
    """Drop what is named as a menu, footer or the like, if it is links or the content is marked."""
    left_out = set()
    marks_content = page.xpath("boolean(//main[normalize-space()] | //article[normalize-space()])")
    length = len("".join(page.text_content().split()))
    for element in page.xpath(_OUTSIDE_CONTENT):
        names = " ".join([element.tag, *(element.get(key, "") for key in ("role", "id", "class"))])
        if not _SURROUNDING.search(names.lower()) or element.xpath(
            ".//main | .//article | .//h1 | ancestor-or-self::table | .//table"
        ):
            continue
        words, linked = (
            len("".join("".join(element.xpath(path)).split()))
            for path in (".//text()", ".//a//text()")
        )
        if (marks_content and 2 * words < length) or linked > 0.7 * words:
            element.drop_tree()
            left_out |= {"the text around the page's main content"} if words > linked else set()
    return left_out


def _drop_hidden(page: html.HtmlElement, styles: Styles) -> set[str]:
    """Drop hidden text. A panel that a button opens stays, as does a page that awaits a script."""
    left_out = set()
    panels = set(" ".join(page.xpath("//@aria-controls")).split())
    awaited = set(page.xpath(_AWAITING_A_SCRIPT))
    for element, style in styles.items():
        is_a_tab = element.get("role") == "tabpanel" or "tab-pane" in element.classes
        opens = is_a_tab or element.get("id") in panels
        if not web_styles.hides(style) or opens or element in awaited:
            continue
        # It may have gone with the page's surroundings.
        if page not in element.iterancestors():
            continue
        shown = element.xpath(_CONTENT)
        if style.get("display") == "none":
            element.drop_tree()
        elif _ANIMATED.isdisjoint(element.classes):
            _blank(element, styles)
        else:
            continue
        if shown != (element.xpath(_CONTENT) if element.getparent() is not None else []):
            left_out.add("hidden text")
    return left_out


def _blank(element: html.HtmlElement, styles: Styles) -> None:
    """Drop what is invisible, but for a table's cells and what is made visible again inside it."""
    invisible = [element]
    for one in invisible:
        one.text = None
        for child in one:
            child.tail = None
        invisible += [
            child for child in one if styles.get(child, {}).get("visibility") != "visible"
        ]
    for one in reversed(invisible):
        is_empty = not one.xpath("*[not(self::td or self::th)] | */node()")
        if is_empty and one.tag not in ("td", "th"):
            one.drop_tree()


def _tag_looks(styles: Styles) -> None:
    """Give what a style numbers, strikes out, raises or lowers the tag that says so."""
    for element, style in styles.items():
        for word in style.get("list-style", "").split():
            if word in _NUMERALS and element.tag in ("ol", "ul"):
                element.tag, element.attrib["type"] = "ol", _NUMERALS[word]
        if web_styles.strikes(style):
            _enclose(element, "del")
        offset = style.get("top", "") if style.get("position") == "relative" else ""
        is_raised = style.get("vertical-align") == "super" or re.match(r"-0?\.[3-9]\d*em", offset)
        is_shifted = is_raised or style.get("vertical-align") == "sub"
        if is_shifted and element.tag in _INLINE and not element.xpath(_NEAR_A_SHIFT):
            _enclose(element, "sup" if is_raised else "sub")


def _enclose(element: html.HtmlElement, tag: str) -> None:
    """Put an element's text inside a tag, one block at a time so that its layout is kept."""
    inner = html.Element(tag)
    inner.text, element.text = element.text, None
    element.insert(0, inner)
    for child in element[1:]:
        if next(child.iter(*_BLOCKS), None) is None:
            inner.append(child)
        else:
            _enclose(child, tag)
            inner = html.Element(tag)
            inner.text, child.tail = child.tail, None
            child.addnext(inner)
    for empty in element.xpath("*[name() = $tag][not(* or normalize-space())]", tag=tag):
        empty.drop_tag()


def _part_figures(page: html.HtmlElement, styles: Styles) -> None:
    """Put a space where digits meet at an element's edge, as a style may well set them apart."""
    last, is_at_edge = "", False
    for event, element in etree.iterwalk(page, events=("start", "end")):
        last = "" if element.tag in _MARKED else last
        is_at_edge |= not _is_plain(element, styles.get(element, {}))
        side = "text" if event == "start" else "tail"
        if text := getattr(element, side):
            if is_at_edge and last.isdecimal() and text[0].isdecimal():
                setattr(element, side, f" {text}")
            last, is_at_edge = text[-1], False


def _is_plain(element: html.HtmlElement, style: Style) -> bool:
    """Say whether it only gives emphasis, a colour or a language, as editors do in mid-figure."""
    is_a_run = element.tag == "span" and ("style" in element.attrib or "lang" in element.attrib)
    is_placed = any(
        key not in _PLACE_NOTHING and not _NEUTRAL.fullmatch(style[key]) for key in style
    )
    return (is_a_run or element.tag in _EMPHASIS) and not (is_placed or "class" in element.attrib)
