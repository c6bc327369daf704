"""What the parsers share. Nothing in this package imports Django, so a child starts quickly."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from governance.errors import Invalid

NAMED_AT_MOST = 10
QUOTED_LENGTH = 40

_FENCED = re.compile(r"```\w*(\n.*)\n```", re.S)


@dataclass(frozen=True)
class Parsed:
    text: str
    title: str = ""
    remark: str = ""


def too_long(limit: int) -> Invalid:
    return Invalid(
        f"The text is over {limit:,} characters. Split it, and add each part.", code="too_long"
    )


def joined(parts: Iterable[str], separator: str, limit: int) -> str:
    """The parts that hold something. It stops at the limit, as a small file can give much text."""
    kept = []
    length = -len(separator)
    for part in parts:
        if part.strip():
            length += len(separator) + len(part)
            if length > limit:
                raise too_long(limit)
            kept.append(part)
    return separator.join(kept)


def unfenced(text: str) -> str:
    """Data saved from a chat is often still inside its code fence."""
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else text


def one_line(text: str) -> str:
    return " ".join(text.split())


def listed(things: Sequence[object]) -> str:
    """Such as "3, 4 and 7". A long list ends in a count."""
    names = [str(thing) for thing in things[:NAMED_AT_MOST]]
    if len(things) > NAMED_AT_MOST:
        names.append(f"{len(things) - NAMED_AT_MOST:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def quoted(texts: Iterable[str]) -> str:
    """List the start of each text once, in quotation marks. With no texts, return nothing."""
    starts = (f"“{text[:QUOTED_LENGTH]}{'…' * (len(text) > QUOTED_LENGTH)}”" for text in texts)
    return listed(names) if (names := [*dict.fromkeys(starts)]) else ""
