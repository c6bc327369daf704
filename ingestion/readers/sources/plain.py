"""Text and Markdown, which are kept as they are."""

import re

from ingestion.readers.sources.parsed import Parsed, one_line

_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.S)
_HEADING = re.compile(r"\s*# +(.+)")


def parse(content: bytes, limit: int) -> Parsed:
    text = content.decode()
    front_matter = _FRONT_MATTER.match(text)
    heading = _HEADING.match(text, front_matter.end() if front_matter else 0)
    return Parsed(text, title=one_line(heading[1]) if heading else "")
