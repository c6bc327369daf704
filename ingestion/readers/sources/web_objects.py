"""What a page shows that isn't text: form controls as their values, pictures as placeholders."""

import re
from collections import defaultdict

from lxml import html  # type: ignore[import-untyped]

from ingestion.readers.sources import markdown, notation
from ingestion.readers.sources.parsed import one_line

_EMBEDDED = {
    **dict.fromkeys(("img", "svg", "canvas"), "picture"),
    **dict.fromkeys(("iframe", "frame", "object", "embed", "video", "audio"), "embedded item"),
    "math": "equation",
}
_ICONS = (
    "//*[self::svg or self::i[@class] or @role='img' or contains(@class, 'icon')"
    " or contains(@class, 'fa-')][self::svg or not(normalize-space())]"
    "[not(.//svg | .//i | .//img | .//input | self::img | self::input | ancestor::svg)]"
    "[not(self::td or self::th or self::li)]"
)
_CURRENCY = re.compile(r"\b(?:euro?|usd|dollar|gbp|pound|sterling|yen|inr|rupee)\b")
_CONTROLS = (
    "//input | //select | //progress | //meter | //*[@aria-valuenow][not(normalize-space())]"
)


def close_embeds(page: html.HtmlElement) -> None:
    """Empty each <embed>. It has no end tag, but lxml puts the text that follows inside it."""
    for embed in list(page.iter("embed")):
        embed.addprevious(
            page.makeelement("embed", {"title": markdown.printable(embed.get("title", ""))})
        )
        embed.drop_tag()


def write(page: html.HtmlElement) -> set[str]:
    """Replace each with text, and return the kinds that left a placeholder."""
    left_out: set[str] = set()
    for control in page.xpath(_CONTROLS):
        if control.tag == "input":
            control.set("type", kind := markdown.printable(control.type))
            if kind in ("checkbox", "radio"):
                continue
            if kind == "image":
                control.tag = "img"
                continue
        if (text := _value(control)) is None:
            text = notation.unread("form control")
            left_out.add("form controls")
        _replace(control, text and f" {text} ")
    for icon in _telling_icons(page):
        name = _name_of(icon)
        icon.tag = "img"
        icon.attrib.update({"alt": markdown.printable(name)} if name else {})
    for element in list(page.iter(*_EMBEDDED)):
        kind, words = _EMBEDDED[element.tag], element.text_content().strip()
        described = element.xpath("string(@alt | @alttext | @aria-label | @title | title)")
        is_flat = all(part.tag in ("math", "mrow", "mi", "mn", "mo") for part in element.iter())
        if kind == "equation" and is_flat:
            text = words
        elif element.get("alt") == "" or (element.tag == "svg" and not (words or described)):
            text = ""  # It is decoration.
        else:
            text = notation.unread(kind, described)
            left_out.add(f"{kind}s")
        _replace(element, text)
    return left_out


def _telling_icons(page: html.HtmlElement) -> list[html.HtmlElement]:
    """Return those that are all of a cell, are a currency's sign, or differ down a list."""
    telling, lists = [], defaultdict(list)
    for icon in page.xpath(_ICONS):
        is_a_cell = icon.xpath("(ancestor::td | ancestor::th)[last()][not(normalize-space())]")
        if is_a_cell or _CURRENCY.search(_name_of(icon)):
            telling.append(icon)
        elif not icon.xpath("ancestor::a | preceding-sibling::node()[normalize-space()]"):
            for items in icon.xpath("ancestor::li[1]/.."):
                lists[items].append(icon)
    # A tick beside one item and a cross beside the next say which of them is included.
    return telling + [
        icon for icons in lists.values() if len({*map(_name_of, icons)}) > 1 for icon in icons
    ]


def _name_of(icon: html.HtmlElement) -> str:
    return str(icon.get("aria-label") or icon.get("title") or icon.get("class", ""))


def _value(control: html.HtmlElement) -> str | None:
    """Return what a control shows, or None if it shows something that can't be told."""
    if control.tag == "select":
        options = control.xpath(".//option[@selected]") or control.iter("option")
        return ", ".join(one.get("label") or one_line(one.text_content()) for one in options)
    kind = control.get("type") if control.tag == "input" else control.tag
    value = control.get("value") or control.get("aria-valuenow", "")
    if kind in ("hidden", "file"):
        return ""
    if kind == "password":
        return None if value else ""
    if control.tag == "input" and kind != "range":
        return value
    low, high = (
        control.get(end) or control.get(f"aria-value{end}", usual)
        for end, usual in (("min", "0"), ("max", "1" if kind in ("progress", "meter") else "100"))
    )
    return control.get("aria-valuetext") or (
        f"{value} (on a scale of {low} to {high})" if value else None
    )


def _replace(element: html.HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "output", markdown.printable(text)
