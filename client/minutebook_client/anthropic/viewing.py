"""Files and directories as lines for the model, each with the trust that decides its block."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from minutebook_client.anthropic.paths import ROOT
from minutebook_client.replies import Document
from minutebook_client.wording import Line


class _Numbered(NamedTuple):
    number: int
    text: str
    trust: str
    under: list[str]


def directory(files: Mapping[str, Document]) -> list[Line]:
    return [
        Line("file", f"{len(document.text)}\t{ROOT}/{file}", document.path_trust)
        for file, document in sorted(files.items())
    ]


def file(document: Document, first: int = 1, last: int = -1) -> list[Line]:
    """Return runs of lines of one trust. They keep their numbers, so the model can edit by them.

    A run may be shown far from its headings, so it names any that it doesn't hold.
    """
    lines = list(_numbered(document))[first - 1 : None if last == -1 else last]
    runs = []
    for trust, alike in groupby(lines, key=lambda line: line.trust):
        shown, seen = [""], set()
        for line in alike:
            for lead in line.under:
                if (start := lead.partition("\n")[0]) not in seen:
                    shown.append(f"{'under':>6}\t{lead}")
                    seen.add(start)
            shown.append(f"{line.number:>6}\t{line.text}")
            seen.add(line.text.rstrip())
        runs.append(Line("file", "\n".join(shown), trust))
    return runs


def _numbered(document: Document) -> Iterator[_Numbered]:
    """A blank line goes with the one above. One that no paragraph accounts for is marked."""
    traced: dict[int, tuple[str, list[str]]] = {}
    text, offset, number = document.text, 0, 1
    for paragraph in document.paragraphs:
        start = text.find(paragraph.text, offset)
        if start < 0:
            break
        first = number + text.count("\n", offset, start)
        offset, number = start + len(paragraph.text), first + paragraph.text.count("\n")
        under = paragraph.under
        # A range may begin within a table, whose first two lines are its header.
        header = paragraph.text.split("\n", 2)[:2] if paragraph.text.startswith("|") else []
        for at in range(first, number + 1):
            traced[at] = paragraph.trust, under + header[:1] if at > first else under
    trust = document.paragraphs[0].trust if document.paragraphs else document.trust
    for number, line in enumerate(text.split("\n"), 1):
        trust, under = traced.get(number, ("unchecked" if line.strip() else trust, []))
        yield _Numbered(number, line, trust, under)
