"""Finds the rows that quote some words, and takes the words out of a text."""

import json
import re
from collections.abc import Iterable
from typing import Any

from django.db.models import F, Lookup, Q

# Shorter words than these turn up inside other text by chance, so they match only a whole value.
SHORTEST_QUOTE = 12
ERASED = "[erased]"


class _LikeAny(Lookup):
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        return f"{column}::text ILIKE ANY(%s::text[])", [*params, list(self.rhs)]


def quoting(quotes: Iterable[str], *columns: str) -> Q:
    patterns = []
    for quote in _forms(quotes):
        escaped = re.sub(r"[\\%_]", r"\\\g<0>", quote)
        patterns.append(f"%{escaped}%" if len(quote) >= SHORTEST_QUOTE else escaped)
    found = Q(pk__in=[])
    for column in columns if patterns else ():
        found |= Q(_LikeAny(F(column), tuple(patterns)))
    return found


def without(quotes: Iterable[str], value: Any) -> Any:
    """The value, which is text or any JSON, with a mark in the place of each quote."""
    wanted = [
        re.escape(quote) if len(quote) >= SHORTEST_QUOTE else rf"\A{re.escape(quote)}\Z"
        for quote in sorted(_forms(quotes), key=len, reverse=True)
    ]
    pattern = re.compile("|".join(wanted) or "(?!)", re.IGNORECASE)

    def scrub(part: Any) -> Any:
        if isinstance(part, dict):
            return {scrub(key): scrub(item) for key, item in part.items()}
        if isinstance(part, list):
            return [scrub(item) for item in part]
        return pattern.sub(ERASED, part) if isinstance(part, str) else part

    return scrub(value)


def _forms(quotes: Iterable[str]) -> set[str]:
    """A context indents a note's further lines, so a transcript may hold them only singly.

    A tool's reply holds them as JSON writes them, and so does a list or metadata column as text.
    """
    whole = set(quotes) - {""}
    lines = {line.strip() for quote in whole for line in quote.split("\n")}
    long = {form for form in whole | lines if len(form) >= SHORTEST_QUOTE}
    escaped = {json.dumps(form, ensure_ascii=only)[1:-1] for form in long for only in (True, False)}
    return whole | long | escaped
