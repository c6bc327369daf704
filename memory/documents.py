"""Reading a document as its paragraphs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any, Protocol

from memory.models import Paragraph
from memory.text import paragraphs
from memory.text.chunking import PASSAGE_LENGTH, chunks
from memory.trust import rank

LOG_PATH = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}\.md$"


class Words(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def trust(self) -> str: ...


def paragraphs_of(document: Any) -> list[Paragraph]:
    """Those of a document, or of a version of one, in order and at today's trust."""
    [found] = paragraphs_of_each([document])
    return found


def paragraphs_of_each(documents: Sequence[Any]) -> list[list[Paragraph]]:
    ids = {id_ for document in documents for id_ in document.paragraph_ids}
    rows = Paragraph.objects.in_bulk(ids)
    return [[rows[id_] for id_ in one.paragraph_ids if id_ in rows] for one in documents]


def trust_of(rows: Sequence[Paragraph], *, if_empty: str) -> dict[str, str]:
    worst = max(rows, key=lambda row: rank(row.trust), default=None)
    if worst is None:
        return {"trust": if_empty, "trust_reason": ""}
    return {"trust": worst.trust, "trust_reason": worst.trust_reason}


def runs(rows: Iterable[Words]) -> Iterator[tuple[str, str]]:
    """Text and trust of each passage: neighbours of one trust, as many as fit."""
    for trust, alike in groupby(rows, key=lambda row: row.trust):
        run: list[str] = []
        length = 0
        for text in (chunk for row in alike for chunk in chunks(row.text)):
            if run and length + len(text) > PASSAGE_LENGTH:
                yield paragraphs.join(run), trust
                run, length = [], 0
            run.append(text)
            length += len(text) + 2
        yield paragraphs.join(run), trust


def day_of_log(path: str) -> date | None:
    try:
        return date.fromisoformat(path[:10]) if re.match(LOG_PATH, path) else None
    except ValueError:
        return None
