"""Bytes into text, however they were saved. This needs no Django."""

import codecs
import io
import re
from itertools import islice
from typing import IO

import chardet

from governance.errors import Invalid

_BLOCK = 64 * 1024
_LINES_SAMPLED = 2000
_TELLING = re.compile(rb"[\x80-\xff]|charset|encoding", re.IGNORECASE)
# A word in another script, a dozen accents, or a byte that Windows-1252 lacks. On less, chardet
# takes "naïve" for Latvian.
_ENOUGH_TO_GUESS = re.compile(
    rb"[\x80-\xff]{4}|(?:[\x80-\xff][\x00-\x7f]*+){12}|[\x81\x8d\x8f\x90\x9d]"
)
# What Windows means by these. chardet's `prefer_superset` would also swap ISO-8859-2's letters.
_WIDER = {"iso8859-1": "cp1252", "shift_jis_2004": "cp932", "euc_kr": "cp949", "tis-620": "cp874"}


def decode(content: bytes, charset: str = "") -> str:
    """Return the text with Unix line ends. `charset` is what a server said it is."""
    is_utf8 = _is_utf8(content) and not _is_wide(content)
    return as_text(io.BytesIO(content), "utf-8-sig" if is_utf8 else _guess(content, charset)).read()


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    return io.TextIOWrapper(stream, encoding=encoding, errors="replace")


def encoding_of(stream: IO[bytes]) -> str:
    """Name a stream's encoding. It reads on, as the first accent may be on the last line."""
    # Read as text, so that no block ends inside a character.
    with io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="") as text:
        for number, part in enumerate(iter(lambda: text.read(_BLOCK) + text.readline(_BLOCK), "")):
            block = part.encode(errors="surrogateescape")
            if not _is_utf8(block) or (number == 0 and _is_wide(block)):
                return _guess(block)
    return "utf-8-sig"


def _is_utf8(content: bytes) -> bool:
    """Tell UTF-8 before chardet, which takes "BMW" for a bitmap and fails on one damaged byte."""
    sound = content.decode(errors="ignore")
    accents = len(sound) - len(sound.encode("ascii", "ignore"))
    damaged = len(content) - len(sound.encode())
    return content.startswith(codecs.BOM_UTF8) or accents >= 2 * damaged


def _is_wide(content: bytes) -> bool:
    """Tell UTF-16, UTF-32 and binary data from text of a byte a letter."""
    marks = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return content.startswith(marks) or content.count(0) > max(1, len(content) / 100)


def _guess(content: bytes, charset: str = "") -> str:
    """Ask chardet, which also honours a declared charset if the bytes fit it."""
    if b"\0" in content or _is_wide(content):
        content = content[:_BLOCK]  # UTF-32 must end on a whole character.
    else:
        lines = islice(filter(_TELLING.search, io.BytesIO(content)), _LINES_SAMPLED)
        content = f'<meta charset="{charset}">'.encode() + b"".join(lines) + b"\n"
    era = chardet.EncodingEra.MODERN_WEB
    if re.search(rb"(?i)iso.?8859", content):
        era |= chardet.EncodingEra.LEGACY_ISO  # Unless declared, these would only win by chance.
    found = chardet.detect(content, encoding_era=era, compat_names=False)
    if found["encoding"] is None:
        message = f"This file holds binary data ({found['mime_type']}), not text."
        raise Invalid(message, field="file", code="not_text")
    is_founded = found["confidence"] > 0.9 or _ENOUGH_TO_GUESS.search(content)
    return _WIDER.get(found["encoding"], found["encoding"]) if is_founded else "cp1252"
