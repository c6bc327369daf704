"""What a page's own CSS says of each element. tinycss2 parses it, and cssselect matches it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from cssselect import HTMLTranslator, SelectorError, parse
from lxml import etree, html  # type: ignore[import-untyped]
from tinycss2 import parse_blocks_contents, parse_stylesheet, serialize
from tinycss2.ast import Node

Style = dict[str, str]
Styles = dict[html.HtmlElement, Style]
# An element, or with a name such as "before" its pseudo-element.
_Target = tuple[html.HtmlElement, str | None]

# The properties that can hide text, strike it out, number it, or set it apart from other text.
_PROPERTIES = re.compile(
    r"display|visibility|text-decoration|vertical-align|position|top|float|font|font-size|transform"
    r"|(?:margin|padding)(?:-left|-right|-inline.*)?|list-style|opacity"
)
# These say what a pseudo-element such as ::before adds.
_OF_ADDED_TEXT = ("content", "font-family")
_ADDS_TEXT = re.compile(r"(?i)::?(?:before|after)\b|::marker")
_NO_CONTENT = ('""', "none", "normal")
_EMPTY_CELL = "ancestor-or-self::td[1][not(normalize-space())]"
_OFF = ("none", "hidden", "collapse")
_SHEETS = "//style[not(ancestor::template or ancestor::noscript)]"
_PLAIN_CLASS = re.compile(r"(?<!\\)\.([\w-]++)(?!\\)")
# Such a rule is for no text, or for text that its `hidden` attribute hides anyway.
_CHANGES_NOTHING = re.compile(r"::(?!before|after)|:-|:focus|^\[hidden\]:\S+$")
_WHILE_CLOSED = re.compile(r":not\((?:[.\[](?:is-)?(?:show|open|active|expanded)\]?|:hover)\)")
_NAME = re.compile(r"[.#:\[]?(?:[\w-]|\\.)+")


@dataclass
class _Rule:
    selector: str
    style: Style
    is_important: bool
    is_layered: bool


def of(page: html.HtmlElement, left_out: set[str]) -> Styles:
    """Return each element's winning declarations, and note a rule that matters and is skipped.

    A pseudo-element that has content is put in the page as an empty <span>.
    """
    rules: list[_Rule] = []
    for sheet in page.xpath(_SHEETS):
        if not _is_for_print(media := sheet.get("media", "")):
            rules += _rules(parse_stylesheet(sheet.text or ""), "", _condition(media))
    _keep_panels_open(rules)
    classes = set(" ".join(page.xpath("//@class")).split())
    hidden = page.xpath("//*[@hidden and @hidden != 'until-found']")
    # Each entry is a rank in the cascade, what it applies to, and a style.
    ranked: list[tuple[tuple[object, ...], list[_Target], Style]] = [
        ((False, -1), [(one, None) for one in hidden], {"display": "none"})
    ]
    for rule in rules:
        for specificity, targets in _matches(page, rule, classes, left_out):
            is_stronger = rule.is_layered == rule.is_important
            ranked.append(((rule.is_important, is_stronger, specificity), targets, rule.style))
    for element in page.xpath("//*[@style]"):
        for rule in _rules(parse_blocks_contents(element.get("style")), "*"):
            if rule.selector == "*":
                ranked.append(((rule.is_important, 2), [(element, None)], rule.style))
    styles: dict[_Target, Style] = defaultdict(dict)
    for _, targets, style in sorted(ranked, key=lambda entry: entry[0]):
        for target in targets:
            styles[target].update(style)
    return {
        _span_in(element, side) if side else element: style
        for (element, side), style in styles.items()
        if not side or _shows(element, style)
    }


def _span_in(element: html.HtmlElement, side: str) -> html.HtmlElement:
    span = html.Element("span", style="")
    if side == "after":
        element.append(span)
    else:
        span.tail, element.text = element.text, None
        element.insert(0, span)
    return span


def _shows(element: html.HtmlElement, added: Style) -> bool:
    """Say whether a pseudo-element matters. With no text, one may still draw a tick in a cell."""
    is_drawn = added.get("content") == '""' and element.xpath(_EMPTY_CELL)
    return bool(_has_content(added) or is_drawn) and element.tag not in html.defs.empty_tags


def _has_content(style: Style) -> bool:
    return style.get("content", "none") not in _NO_CONTENT


def hides(style: Style) -> bool:
    return style.get("display") in _OFF or style.get("visibility") in _OFF


def strikes(style: Style) -> bool:
    return "line-through" in style.get("text-decoration", "")


def _rules(
    block: list[Node], selector: str, condition: str = "", is_layered: bool = False
) -> Iterator[_Rule]:
    """Give a block's rules in order. `condition` says which screens it is for, if not for all."""
    styles: dict[bool, Style] = defaultdict(dict)
    for node in block:
        if node.type == "declaration":
            name = node.lower_name.removesuffix("-line").removesuffix("-type")
            value = _text(node.value)
            if _counts(name, value.lower(), selector, condition):
                styles[node.important][name] = value if name == "content" else value.lower()
    if selector:
        yield from (_Rule(selector, style, rank, is_layered) for rank, style in styles.items())
    for node in block:
        if node.type == "qualified-rule":
            inner = parse_blocks_contents(node.content)
            for one in _selectors(node.prelude, selector):
                yield from _rules(inner, one, condition, is_layered)
        elif node.type == "at-rule" and node.content:
            kind, query = node.lower_at_keyword, _text(node.prelude)
            inner = parse_blocks_contents(node.content)
            if kind == "layer":
                yield from _rules(inner, selector, condition, True)
            elif kind in ("media", "supports", "container") and not _is_for_print(query):
                yield from _rules(inner, selector, condition + _condition(query), is_layered)


def _counts(name: str, value: str, selector: str, condition: str) -> bool:
    """Say whether a declaration is heeded. Text that shows on any screen is to be read."""
    if _ADDS_TEXT.search(selector):
        # What only a narrow screen adds, such as a table's header in each cell, is a repeat.
        is_known = name in _OF_ADDED_TEXT or _PROPERTIES.fullmatch(name)
        return bool(is_known) and not re.search(r"max-(?:device-)?width|width\s*<", condition)
    return bool(_PROPERTIES.fullmatch(name)) and not (condition and value in _OFF)


def _selectors(prelude: list[Node], parent: str) -> Iterator[str]:
    """Part a list of selectors at its commas, and put those of a nested rule under its parent."""
    for is_comma, tokens in groupby(prelude, lambda token: token == ","):
        if not is_comma:
            one = _text(tokens)
            yield (one if "&" in one else f"& {one}").replace("&", parent) if parent else one


def _text(tokens: Iterable[Node]) -> str:
    return serialize(one for one in tokens if one.type != "comment").strip()


def _is_for_print(query: str) -> bool:
    return bool(re.fullmatch(r"(?i)\s*(?:only )?print\b[^,]*", query))


def _condition(query: str) -> str:
    media = {one.strip().removeprefix("only ") for one in query.lower().split(",")}
    return query.lower() if media.isdisjoint(("", "all", "screen")) else ""


def _keep_panels_open(rules: list[_Rule]) -> None:
    """Cancel a hiding rule such as `.answer:not(.open)`, or `.answer` beside `.open .answer`."""
    for key in ("display", "visibility"):
        showing = [_names(one.selector) for one in rules if one.style.get(key, "none") not in _OFF]
        for rule in rules:
            is_a_panel = not (rule.is_important or _ADDS_TEXT.search(rule.selector))
            if rule.style.get(key) in _OFF and is_a_panel:
                names, subject = _names(rule.selector)
                if _WHILE_CLOSED.search(rule.selector) or any(
                    names < more
                    and subject <= same
                    and any(one[0] in ".:[" for one in more - names)
                    for more, same in showing
                ):
                    del rule.style[key]


def _names(selector: str) -> tuple[set[str], set[str]]:
    """Return the tags, classes and states in a selector, and those in its last step."""
    return set(_NAME.findall(selector)), set(_NAME.findall(re.split(r"[\s>+~]", selector)[-1]))


def _matches(
    page: html.HtmlElement, rule: _Rule, classes: set[str], left_out: set[str]
) -> Iterator[tuple[tuple[int, int, int], list[_Target]]]:
    """Give the specificity of a rule's selector, and what it matches."""
    # A framework has thousands of rules for classes that a page doesn't use.
    if not classes.issuperset(_PLAIN_CLASS.findall(re.split(r"[(\[]", rule.selector)[0])):
        return
    try:
        for one in parse(rule.selector):
            if (side := one.pseudo_element) in (None, "before", "after", "marker"):
                elements = page.xpath(HTMLTranslator().selector_to_xpath(one))
                yield one.specificity(), [(element, side) for element in elements]
    except (SelectorError, etree.XPathError, ValueError):
        matters = hides(rule.style) or strikes(rule.style) or _has_content(rule.style)
        if matters and not _CHANGES_NOTHING.search(rule.selector):
            left_out.add("style rules that may hide, add or strike out text")
