"""The one cleaner for incoming text, and fingerprints for finding duplicates."""

import hashlib
import re
from typing import Any

import regex

from memory.text.characters import normalize

_SURROGATES = re.compile(r"[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")
_HEADER = re.compile(r"(?:^|; )[^:;\n]{1,200}: ", re.MULTILINE)
# Matches backwards from the end. The semicolon is also the Greek question mark.
_FINAL_PUNCTUATION = regex.compile(r"(?r)[\p{Sentence_Terminal};\u2026\u0f0d ]*")


def clean(text: str) -> str:
    """Make text storable in PostgreSQL and give it one kind of line break."""
    if "\0" in text or "\r" in text:
        text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATES.sub(_mend, text)


def clean_json(value: Any) -> Any:
    """Clean every string in a JSON value, keys included."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {clean_json(key): clean_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_json(item) for item in value]
    return value


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in white space or in how accents are encoded."""
    return _digest(_canonical(text))


def source_fingerprint(text: str) -> str:
    """Like `fingerprint`, also ignoring the case of headers in rows such as `Item: tea; Box: A`."""
    folded, headers = _HEADER.subn(lambda header: header[0].casefold(), text)
    is_table = headers > 1 and all(_HEADER.match(row) for row in text.split("\n"))
    return fingerprint(folded if is_table else text)


def lesson_fingerprint(text: str) -> str:
    """Like `fingerprint`, also ignoring case and the punctuation that ends the last sentence."""
    folded = _canonical(normalize("NFD", text).casefold())
    return _digest(_FINAL_PUNCTUATION.sub("", folded, count=1))


def _mend(match: re.Match[str]) -> str:
    if len(match[0]) == 1:
        return "\ufffd"
    return match[0].encode("utf-16", "surrogatepass").decode("utf-16")


def _canonical(text: str) -> str:
    # Not NFKC, which would make 10⁵ equal to 105.
    return " ".join(normalize("NFC", text).split())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
