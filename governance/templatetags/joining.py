"""Lets a sentence take a line for each branch, without the line breaks showing."""

import re
from itertools import pairwise
from typing import cast

from django import template
from django.template.base import Parser, Token, TokenType
from django.utils.safestring import SafeString

register = template.Library()

_BRANCHING = {"if", "elif", "else", "endif", "for", "endfor", "with", "endwith", "endjoined"}
# Stands for one of the template's own line breaks. No stored text can hold it.
_BREAK = "\0"


@register.tag
def joined(parser: Parser, _token: Token) -> template.Node:
    """Render the one element inside as if it were written on one line.

    A line break becomes a space, but not at either end of the element, nor before a branch or
    punctuation. Otherwise it would show before a comma, and anywhere in an element of class
    `words`. Only the template's own text changes, so users' words keep their white space.
    """
    for token, following in pairwise(cast(list[Token], parser.tokens)[::-1]):
        if token.token_type is TokenType.BLOCK and token.contents == "endjoined":
            break
        if token.token_type is TokenType.TEXT:
            text = re.sub(r"\s*\n\s*", _BREAK, token.contents)
            if following.contents.partition(" ")[0] in _BRANCHING:
                text = text.removesuffix(_BREAK)
            token.contents = re.sub(f"{_BREAK}(?=[,.:;)]|</)", "", text)
    node = _Joined()
    node.nodelist = parser.parse(["endjoined"])
    parser.delete_first_token()
    return node


class _Joined(template.Node):
    nodelist: template.NodeList

    def render(self, context: template.Context) -> SafeString:
        opening, _, rest = self.nodelist.render(context).removeprefix(_BREAK).partition(">")
        return SafeString(f"{opening}>{rest.removeprefix(_BREAK)}".replace(_BREAK, " "))
