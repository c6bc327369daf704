"""Shows documents: as Markdown, and as the changes between two long texts."""

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance.admin.markdown import render
from governance.templatetags.minutebook import words
from memory.text.diff import Piece, word_diff

register = template.Library()
register.filter("markdown", render)

_TAGS = {"same": "span", "removed": "del", "added": "ins"}
# The characters kept on each side of a change.
_AROUND = 120


@register.simple_tag
def short_diff(old: str, new: str, most: int | None = None) -> SafeString:
    """A word diff without its long unchanged parts. It stops after `most` characters."""
    parts: list[SafeString] = []
    length = 0
    for piece in word_diff(old, new):
        if most and length > most:
            parts.append(_gap("More changes follow"))
            break
        keep = _AROUND if piece.change == "same" else most // 4 if most else len(piece.text)
        parts.append(_shortened(piece, keep))
        length += min(len(piece.text), 2 * keep)
    return format_html_join("", "{}", ((part,) for part in parts))


def _shortened(piece: Piece, keep: int) -> SafeString:
    text, tag = piece.text, _TAGS[piece.change]
    if len(text) <= 3 * keep:
        return format_html("<{0}>{1}</{0}>", tag, words(text))
    kind = "unchanged" if piece.change == "same" else f"more {piece.change}"
    gap = _gap(f"{len(text) - 2 * keep:,} {kind} characters")
    head, tail = words(text[:keep]), words(text[-keep:])
    return format_html("<{0}>{1}</{0}>{2}<{0}>{3}</{0}>", tag, head, gap, tail)


def _gap(said: str) -> SafeString:
    return format_html('<span class="left-out">… {} …</span>', said)
