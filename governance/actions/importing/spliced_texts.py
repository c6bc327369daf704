"""Reads a much-changed document's earlier texts, which an archive gives as splices.

A few splices can stand for a great deal, so the texts are never all held at once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from governance.errors import Invalid
from governance.rules.document_paths import DOCUMENT_LENGTH
from memory.text import splices

MOST_VERSIONS = 20_000
# A change is screened with this many characters on each side, as it may complete a credential.
_AROUND = 2_000

Fields = Mapping[str, Any]


def cleaned(
    latest: str, history: Sequence[Fields], clean: Callable[[str], str]
) -> list[list[splices.Splice]]:
    """Return the splices that lead back through the cleaned texts, oldest first.

    Cleaning is slow, so a whole text is cleaned only if it, or the one after it, needs that.
    """
    if len(history) > MOST_VERSIONS:
        raise Invalid(
            f"It has over {MOST_VERSIONS:,} earlier versions. Import it from a Markdown export, "
            "which has no history."
        )
    found, later, later_clean = [], latest, clean(latest)
    for text in _newest_first(latest, history):
        changes = splices.between_texts(text, later)
        around = (text[max(start - _AROUND, 0) : end + _AROUND] for start, end, _ in changes)
        is_clean = later_clean == later and all(clean(part) == part for part in around)
        text_clean = text if is_clean else clean(text)
        found.append(splices.between_texts(later_clean, text_clean))
        later, later_clean = text, text_clean
    return found[::-1]


def oldest_first(latest: str, history: Sequence[Fields]) -> Iterator[str]:
    """Give each version's text, the latest included."""
    text, forwards = latest, []
    for earlier in _newest_first(latest, history):
        forwards.append(splices.between_texts(earlier, text))
        text = earlier
    yield text
    for steps in reversed(forwards):
        yield (text := splices.on_text(text, steps))


def _newest_first(text: str, history: Sequence[Fields]) -> Iterator[str]:
    for version in reversed(history):
        text = version["text"] if "text" in version else _undone(text, version.get("text_splices"))
        yield text


def _undone(later: str, steps: Any) -> str:
    if not isinstance(steps, list) or not _fit(steps, len(later)):
        raise Invalid("An earlier version's “text_splices” don't fit the text of the one after it.")
    if len(text := splices.on_text(later, steps)) > DOCUMENT_LENGTH:
        raise Invalid(f"An earlier version has over {DOCUMENT_LENGTH:,} characters.")
    return text


def _fit(steps: list[Any], length: int) -> bool:
    if not all(isinstance(one, list) and [*map(type, one)] == [int, int, str] for one in steps):
        return False
    positions = [0, *(position for one in steps for position in one[:2]), length]
    return positions == sorted(positions)
