"""Text that a page's styles add with ::before and ::after, such as a currency's sign."""

import re

import regex
from lxml import html  # type: ignore[import-untyped]
from tinycss2 import parse_component_value_list, serialize

from ingestion.readers.sources import markdown, notation
from ingestion.readers.sources.web_styles import Style, Styles

_UNKNOWN = "some of what styles add"
_SETS_APART = re.compile(
    r"(?:margin|padding)[\w-]*:.*[1-9]|position:absolute|float:(?!none)|display:.*block"
)
_IS_MOVED = re.compile("position:absolute|float:right")
_BULLET = re.compile(r"\s*(?:[•◦▪‣●■·]\s*|[-–—*]\s+)")
# Such as an accordion's "+", which would turn "$500" into "$500 +".
_ORNAMENT = re.compile(r"\s*[-+−–—<>‹›«»^⌄▲-◄←-↓\"“”]\s*")
_PRIVATE = regex.compile(r"[\p{Co}\p{Cs}\u200b]")


def write(page: html.HtmlElement, styles: Styles) -> set[str]:
    """Fill in each pseudo-element that is still in the page, and return what can't be told."""
    left_out: set[str] = set()
    for span in [one for one in page.iter("span") if "content" in styles.get(one, {})]:
        style, parent = styles[span], span.getparent()
        declared = [f"{key}:{value}" for key, value in style.items()]
        is_in_a_row = re.search("flex|grid", styles.get(parent, {}).get("display", ""))
        gap = " " if is_in_a_row or any(map(_SETS_APART.match, declared)) else ""
        is_aside = parent.tag in ("summary", "button") or any(map(_IS_MOVED.match, declared))
        is_a_tooltip = "opacity:0" in declared or "scale(0)" in style.get("transform", "")
        text = "" if is_a_tooltip else _text(style, parent, left_out)
        if style["content"] == '""' or _PRIVATE.fullmatch(text.strip()):
            # It is an icon, and `web_objects` tells whether that means anything.
            span.tag, span.attrib["class"] = "i", markdown.printable(parent.get("class", ""))
        elif (
            not text
            or (is_aside and _ORNAMENT.fullmatch(text))
            or (parent.tag == "li" and _BULLET.fullmatch(text + gap))
        ):
            span.drop_tree()
        else:
            # A comma parts items, which mustn't become one figure.
            text = ", " if text == "," else gap + _PRIVATE.sub("", text) + gap
            span.text = markdown.printable(text)
    return left_out


def _text(style: Style, parent: html.HtmlElement, left_out: set[str]) -> str:
    text = ""
    for part in parse_component_value_list(style["content"]):
        function = part.lower_name if part.type == "function" else ""
        if part == "/":  # What follows is for screen readers.
            break
        if part.type == "string":
            text += part.value
        elif function == "attr":
            text += dict(parent.attrib).get(serialize(part.arguments).strip().lower(), "")
        elif function.startswith("counter"):
            left_out.add("numbers that a style counts")
            # A list's item has a number already.
            is_numbered = parent.xpath("self::li/parent::ol")
            return "" if is_numbered else f"{notation.unread('number')} "
        elif function or part.type == "url":
            left_out.add(_UNKNOWN)
    # An icon font may draw a picture for "3" or for "close".
    if re.fullmatch(r"\w+", text) and ("font-family" in style or parent.tag == "i"):
        left_out.add(_UNKNOWN)
        return ""
    return text
