"""Names under `/memories`, and the paths of the documents that hold them. Each has one partner.

A name that is a good path for an agent's document is that document. Any other is escaped into
`topics/memories/`, where “+” before “.md” means that the name had no such ending.
"""

import re
import unicodedata
from datetime import date

from minutebook_client.errors import Invalid

ROOT = "/memories"
_HOME = "topics/memories/"
_FOLDERS = ("skills", "jobs", "people", "topics", "research", "sessions")
_LONGEST_PATH = 200
# Letters and marks that show nothing, which the server refuses.
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def name_of(path: str) -> str:
    """What follows `/memories/` in a path that the model gave. It is empty for the root."""
    path = unicodedata.normalize("NFC", path)
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not path.startswith("/") or parts[:1] != ["memories"] or ".." in parts:
        raise Invalid(f"A path starts with {ROOT}/, and has no “..” in it.", code="bad_path")
    return "/".join(parts[1:])


def to_document(name: str) -> str:
    path = name if _is_document_path(name) and _unescaped(name) is None else _escaped(name)
    if len(path) > _LONGEST_PATH:
        raise Invalid("That path is too long. Choose a shorter, plainer one.", code="bad_path")
    return path


def from_document(path: str) -> str:
    return _unescaped(path) or path


def _is_document_path(name: str) -> bool:
    if not name.endswith(".md"):
        return False
    *folders, stem = name.removesuffix(".md").split("/")
    if folders:
        return folders[0] in _FOLDERS and all(map(_is_plain, [*folders, stem]))
    try:
        return stem == "MEMORY" or date.fromisoformat(stem).isoformat() == stem
    except ValueError:
        return False


def _is_plain(part: str) -> bool:
    return (
        bool(part)
        and _is_in(part[0], "LN", "_")
        and all(_is_in(character, "LMN", " _.,()&+@'-") for character in part)
        and _is_in(part[-1], "LMN", "_)+-")
    )


def _is_in(character: str, categories: str, others: str) -> bool:
    is_listed = unicodedata.category(character)[0] in categories or character in others
    return is_listed and not _INVISIBLE.match(character)


def _escaped(name: str) -> str:
    is_markdown = name.endswith(".md") and name.rpartition("/")[2] != ".md"
    parts = (name.removesuffix(".md") if is_markdown else name).split("/")
    return _HOME + "/".join(map(_escaped_part, parts)) + (".md" if is_markdown else "+.md")


def _escaped_part(part: str) -> str:
    escaped = "".join(
        character
        if _is_in(character, "LMN", "_-" if place == len(part) else " _.,&@'-")
        else f"({ord(character):x})"
        for place, character in enumerate(part, 1)
    )
    return escaped if escaped and _is_in(escaped[0], "LN", "") else f"_{escaped}"


def _unescaped(path: str) -> str | None:
    """The name that escapes to this path, if one does."""
    if not (path.startswith(_HOME) and path.endswith(".md")):
        return None
    stem = path.removeprefix(_HOME).removesuffix(".md")
    joined = "/".join(part.removeprefix("_") for part in stem.removesuffix("+").split("/"))
    try:
        name = re.sub(r"\(([0-9a-f]{1,6})\)", lambda found: chr(int(found[1], 16)), joined)
        name += "" if stem.endswith("+") else ".md"
        is_a_name = bool(name) and name_of(f"{ROOT}/{name}") == name
    except (ValueError, Invalid):
        return None
    has_own_path = _is_document_path(name) and _unescaped(name) is None
    return name if is_a_name and not has_own_path and _escaped(name) == path else None
