"""What a page's linked style sheets are likely to hide or strike out. They are never fetched."""

import regex
from lxml import html  # type: ignore[import-untyped]

from ingestion.readers.sources.parsed import listed, one_line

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
_QUOTED_LENGTH = 40


def exist(page: html.HtmlElement) -> bool:
    return bool(page.xpath(_LINKS))


def remark(page: html.HtmlElement) -> str:
    """Quote the text in doubt, so that a reviewer can check it against the page."""
    doubted = (one for one in page.xpath("//body//*[@class]") if _is_in_doubt(one))
    quotes = [
        f"“{text[:_QUOTED_LENGTH]}{'…' * (len(text) > _QUOTED_LENGTH)}”"
        for text in dict.fromkeys(one_line(one.text_content()) for one in doubted)
        if text
    ]
    if not quotes:
        return ""
    return f"Linked style sheets aren't read, and may hide or strike out {listed(quotes)}."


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
