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
_CROSS = re.compile(r"(?i)\b(?:times|x|xmark|cross|ban|minus|no|not|cancel|excluded)\b")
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
    """Return those that are all of a cell, are a currency's sign, or say yes and no down a list."""
    telling, lists = [], defaultdict(list)
    for icon in page.xpath(_ICONS):
        around = [*icon.iterancestors()]
        cell = next((one for one in around if one.tag in ("td", "th")), None)
        if _CURRENCY.search(_name_of(icon)) or (
            cell is not None and not cell.text_content().strip()
        ):
            telling.append(icon)
        elif not any(one.tag in ("a", "button", "summary") for one in around):
            lists[next(icon.iterancestors("ul", "ol", "table"), around[:2][-1])].append(icon)
    for icons in lists.values():
        kinds = {(_name_of(icon), *icon.xpath(".//@d | .//@href")) for icon in icons}
        names = {name for name, *_ in kinds}
        # Unlike a telephone and an envelope, a tick and a cross recur, or share a name.
        are_yes_and_no = len(kinds) == 2 and (len(icons) > 2 or len(names) == 1)
        if are_yes_and_no or (len(kinds) > 1 and any(map(_CROSS.search, names))):
            telling += icons
    return telling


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
