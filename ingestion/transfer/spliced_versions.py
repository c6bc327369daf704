"""A much-changed document's earlier versions, which an archive gives as splices.

Written whole, a log of a thousand appends would hold its first line a thousand times.
"""

from typing import Any

from governance.errors import Invalid
from governance.rules.document_paths import DOCUMENT_LENGTH
from memory.text import splices

# A document with more versions than this is written so, and makes its archive one of this format.
MOST_WHOLE = 20
FORMAT_VERSION = 2
# A few splices can stand for a great deal, so only this much of a document's past is read back.
MOST_CHARACTERS = 100_000_000

Record = dict[str, Any]


def made_whole(text: object, history: list[Record]) -> list[Record]:
    """Return the versions, oldest first and each with its text. The oldest may not fit."""
    if not any("text_splices" in version for version in history):
        return history
    whole, room = [], MOST_CHARACTERS
    for version in reversed(history):
        text = version["text"] if "text" in version else _undone(text, version.get("text_splices"))
        if (room := room - len(str(text))) < 0:
            break
        whole.append(version | {"text": text})
    return whole[::-1]


def _undone(later: object, steps: Any) -> str:
    if not isinstance(later, str) or not isinstance(steps, list) or not _fit(steps, len(later)):
        raise Invalid("An earlier version's “text_splices” don't fit the text of the one after it.")
    if len(text := splices.on_text(later, steps)) > DOCUMENT_LENGTH:
        raise Invalid(f"An earlier version has over {DOCUMENT_LENGTH:,} characters.")
    return text


def _fit(steps: list[Any], length: int) -> bool:
    if not all(isinstance(one, list) and [*map(type, one)] == [int, int, str] for one in steps):
        return False
    positions = [0, *(position for one in steps for position in one[:2]), length]
    return positions == sorted(positions)
