"""Text that is read, though a page may not show it so. Linked style sheets are never fetched."""

from collections.abc import Iterable

import regex
from lxml import html  # type: ignore[import-untyped]

from ingestion.readers.sources.parsed import one_line, quoted
from ingestion.readers.sources.web_styles import Styles

_LINKS = (
    "//link[contains(translate(@rel, 'STYLEH', 'styleh'), 'stylesheet') or @as='style']"
    " | //style[contains(., '@import')] | //script[contains(@src, 'tailwind')]"
)
_HIDING = regex.compile(r"(?:is-?|[ud]-|js-|.+--)?(?:hidden|hide|invisible)|d(?:isplay)?-?none")
# Such as "md:block" or "d-lg-flex", which show hidden text on a wider screen.
_SHOWING = regex.compile(r".+:(?:block|flex|grid|table.*|inline.*|visible)|d-\w\w+-(?!none).+")
_FORMER = "(?:(?<![bgs])old|was|original|previous|former|before|compare(?:.?at)?)"
_STRIKING = regex.compile(
    rf"line.?through|strike|struck|crossed|(?:{_FORMER}|list)[-_]*price|price.*{_FORMER}$"
    r"|^(?:old|was|rrp|msrp)$"
)
_PRICE = regex.compile(r"\p{Sc}\s*\d[\d.,]*+|\d[\d.,]*+\s*\p{Sc}")
_OWN_TEXT = "text()[normalize-space()]"
_ZERO = regex.compile(r"0(?:\.0+)?[a-z%]*")


def has_linked_styles(page: html.HtmlElement) -> bool:
    return bool(page.xpath(_LINKS))


def on_linked_styles(page: html.HtmlElement) -> str:
    """Return the remark, which quotes the likeliest text for a reviewer to check on the page."""
    quotes = _quotes(one for one in page.xpath("//body//*[@class]") if _is_in_doubt(one))
    examples = f", such as {quotes}" if quotes else ""
    return f"The page's style files aren't read. They may hide, add or strike out text{examples}."


def on_unseen_text(page: html.HtmlElement, styles: Styles) -> str:
    """Return a remark on text that is clear or has no size. It is read, as much of it fades in."""
    quotes = _quotes(
        one
        for one in page.iter()
        if (style := styles.get(one))
        and (
            _ZERO.fullmatch(style.get("opacity", ""))
            # A box is often given no size only to close the gaps between those inside it.
            or (_ZERO.fullmatch(style.get("font-size", "")) and one.xpath(_OWN_TEXT))
        )
    )
    return f"The page may not show {quotes}." if quotes else ""


def _quotes(elements: Iterable[html.HtmlElement]) -> str:
    return quoted([text for one in elements if (text := one_line(one.text_content()))])


def _is_in_doubt(element: html.HtmlElement) -> bool:
    classes = element.get("class").lower().split()
    if any(map(_HIDING.fullmatch, classes)) and not any(map(_SHOWING.fullmatch, classes)):
        return True
    if any(map(_STRIKING.search, classes)):
        return not element.xpath("ancestor-or-self::del | ancestor-or-self::s | .//del | .//s")
    # Shops call a price regular whether or not it is reduced.
    is_regular = any("regular" in one and "price" in one for one in classes)
    is_reduced = is_regular and len(set(_PRICE.findall(element.xpath("string(..)")))) > 1
    return (is_reduced or _is_one_of_two_prices(element)) and not element.xpath("..//del | ..//s")


def _is_one_of_two_prices(element: html.HtmlElement) -> bool:
    """Say whether it is a price with another right beside it, as an old and a new one stand."""
    price = element.text_content().strip()
    if element.tag in ("td", "th", "li") or not _PRICE.fullmatch(price):
        return False
    beside = (
        element.xpath(f"string({side}-sibling::node()[normalize-space()][1])").strip()
        for side in ("preceding", "following")
    )
    return any(_PRICE.fullmatch(one) and one != price for one in beside)
