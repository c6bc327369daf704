"""Reading a document as its paragraphs."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from memory.models import Paragraph
from memory.models.document import LOG_PATH
from memory.trust import rank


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


def day_of_log(path: str) -> date | None:
    try:
        return date.fromisoformat(path[:10]) if re.match(LOG_PATH, path) else None
    except ValueError:
        return None
