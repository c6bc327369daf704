"""Names that people can read, and that Windows, macOS and Linux all keep apart."""

import re
from uuid import UUID

import regex

from memory.text.characters import normalize

# Marks a name that can't be used as it is. No slug or document's path can hold it.
ESCAPE = "~"

_NAME_BYTES = 60
_FOLDERS_LENGTH = 60
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?=\.|$)")
# One could take a file's name, and an import passes over the others.
_NO_FOLDER = re.compile(r"(?i).*\.(md|db|ini)|node_modules|__pycache__|__macosx")
_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]')


def from_words(text: str) -> str:
    """The first words, as in “refunds-over-50-need-a-manager”."""
    first, *rest = _WORD.findall(normalize("NFC", text[:200].lower())) or ["untitled"]
    name = first
    for word in rest:
        if len(f"{name}-{word}".encode()) > _NAME_BYTES:
            break
        name += f"-{word}"
    return _safe(name)


def from_path(path: str) -> str:
    """A document's path without its “.md”, and without its folders if they are too long."""
    *folders, name = path.removesuffix(".md").split("/")
    kept = [folder(part) for part in folders]
    return "/".join([*(kept if len("/".join(kept)) <= _FOLDERS_LENGTH else ()), _safe(name)])


def folder(name: str) -> str:
    safe = _safe(name, most=64)
    return safe + ESCAPE if _NO_FOLDER.fullmatch(safe) else safe


def _safe(name: str, most: int = _NAME_BYTES) -> str:
    cut = _FORBIDDEN.sub("-", name).encode()[:most].decode(errors="ignore").strip(". ")
    if device := _DEVICE.match(cut):
        return device[1] + ESCAPE + cut[device.end() :]
    return cut or "untitled"


class Names:
    """Gives each path once. The oldest item gets the plain name, and later ones add their id."""

    def __init__(self) -> None:
        # Hashes are smaller, and two that happen to match cost only a longer name.
        self._taken: set[int] = set()

    def take(self, stem: str, id_: UUID) -> str:
        for path in (f"{stem}.md", f"{stem}{ESCAPE}{id_.hex[:6]}.md"):
            # Windows compares in upper case, and macOS folds case and accents' encodings.
            key = hash(normalize("NFD", normalize("NFD", path).upper().casefold()))
            if key not in self._taken:
                self._taken.add(key)
                return path
        return f"{stem}{ESCAPE}{id_.hex}.md"
