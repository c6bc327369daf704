"""Markdown as HTML that runs nothing, loads nothing, and hides nothing that an agent would read."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from governance.templatetags.minutebook import words
from memory.text.hidden import hidden_positions

_FOLLOWED = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)
_NUMBERING = re.compile(r"^[ \t>]*\d{1,9}[.)](?=\s|$)", re.MULTILINE)
_WORD = re.compile(r"[^\W_]+")
_TAG = re.compile(r"<[^>]*>")
_CHIP = 'class="invisible-character"'
# Past this many brackets and invisible characters, formatting takes seconds.
_MOST_AWKWARD = 10_000

_cleaner = nh3.Cleaner(
    tags=set(
        "a blockquote br code div em h2 h3 h4 h5 h6 hr li ol p pre s span strong "
        "table tbody td th thead tr ul".split()
    ),
    attributes={"*": set(), "a": {"href"}, "div": {"tabindex"}, "ol": {"start"}, "span": {"title"}},
    allowed_classes={"span": {"address", "invisible-character"}, "div": {"scrolls"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


class _Renderer(RendererHTML):
    """Draws Markdown as HTML. Each method draws the token that it is named after."""

    def text(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return words(tokens[idx].content)

    def code_inline(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return format_html("<code>{}</code>", words(tokens[idx].content))

    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        token = tokens[idx]
        language = _aside(token.info) + "\n" if token.info.strip() else ""
        return f"<pre>{language}<code>{words(token.content)}</code></pre>"

    def code_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return self.fence(tokens, idx)

    def heading_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        # The page has the one h1.
        level = min(int(tokens[idx].tag[1]) + 1, 6)
        return f"<h{level}>" if tokens[idx].nesting > 0 else f"</h{level}>"

    heading_close = heading_open

    def table_open(self, *_: Any) -> str:
        return '<div class="scrolls" tabindex="0"><table>'

    def table_close(self, *_: Any) -> str:
        return "</table></div>"

    def link_open(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        env["links"].append(link := tokens[idx])
        return format_html('<a href="{}">', link.attrs["href"]) if _is_followed(link) else ""

    def link_close(self, tokens: Sequence[Token], idx: int, _: Any, env: Any) -> str:
        link = env["links"].pop()
        end = "</a>" if _is_followed(link) else ""
        return end if link.markup == "autolink" else f"{end} {_aside(f'({_target(link)})')}"

    def image(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return _aside(f"[Image, not loaded: {tokens[idx].content} ({_target(tokens[idx])})]")


class _Parser(MarkdownIt):
    """Leaves addresses as they were written, which is how an agent reads them."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


_parser = _Parser("commonmark", {"html": False, "breaks": True}, renderer_cls=_Renderer)
# A reference definition would vanish, and an entity would show as something that it doesn't say.
_parser.enable(["table", "strikethrough"]).disable(["reference", "entity"])


def render(source: str) -> SafeString:
    """Where Markdown would drop words, such as a row's surplus cells, the source is shown."""
    if source.count("[") + len(hidden_positions(source)) <= _MOST_AWKWARD:
        drawn = _cleaner.clean(_parser.render(source, {"links": []}))
        if _shows_all(source, drawn):
            return mark_safe(drawn)
    return format_html("<pre>{}</pre>", words(source))


def _shows_all(source: str, drawn: str) -> bool:
    written = html.unescape(_TAG.sub(" ", words(_NUMBERING.sub("", source))))
    shown = html.unescape(_TAG.sub(" ", drawn))
    lost = Counter(_WORD.findall(written)) - Counter(_WORD.findall(shown))
    return not lost and drawn.count(_CHIP) >= len(hidden_positions(source))


def _is_followed(link: Token) -> bool:
    """A relative address would lead into this site, so it stays text."""
    address = str(link.attrs["href"])
    return bool(_FOLLOWED.fullmatch(address)) and not hidden_positions(address)


def _target(token: Token) -> str:
    address = token.attrs.get("href", token.attrs.get("src"))
    return f"{address} “{token.attrs['title']}”" if "title" in token.attrs else str(address)


def _aside(text: str) -> str:
    return format_html('<span class="address">{}</span>', words(text))
