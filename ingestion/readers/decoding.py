"""Bytes into text, however they were saved. This needs no Django."""

import io
from typing import IO

import chardet
from chardet.registry import lookup_encoding

from governance.errors import Invalid

_BLOCK = 64 * 1024
_UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32".split()
# What Windows and Excel save. Rarer ones would only win by chance, unless a page declares them.
_CODE_PAGES = (
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 gb18030 cp949 big5 "
    "euc-jp koi8-r"
).split()


class NotText(Invalid):
    def __init__(self, media_type: str) -> None:
        message = f"This file holds binary data ({media_type}), not text."
        super().__init__(message, field="file", code="not_text")
        self.media_type = media_type


def decode(content: bytes, charset: str = "") -> str:
    """Return the text with Unix line ends. `charset` is what a server said that it is."""
    return as_text(io.BytesIO(content), encoding_of(io.BytesIO(content), charset)).read()


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    return io.TextIOWrapper(stream, encoding=encoding, errors="replace")


def encoding_of(stream: IO[bytes], charset: str = "") -> str:
    """Name a stream's encoding from its start and its first accents, which may be far in."""
    blocks = iter(lambda: stream.read(_BLOCK), b"")
    start = next(blocks, b"")
    if start.isascii():
        start += next((block for block in blocks if not block.isascii()), b"")
    # chardet takes a log's colour codes, and the end mark of DOS, for binary data.
    sample = (start + next(blocks, b"")).replace(b"\x1b[", b" [").removesuffix(b"\x1a")
    # Servers say ISO-8859-1 of Windows-1252, and editors save as Unicode under the old name.
    among = [*_UNICODE, *([charset, "cp1252"] if lookup_encoding(charset) else _CODE_PAGES)]
    declares = not charset and b"charset=" in sample
    found = chardet.detect(
        sample, include_encodings=None if declares else among, prefer_superset=True
    )
    if found["encoding"] is None:
        raise NotText(found["mime_type"] or "")
    if not found["encoding"].lower().startswith("utf"):
        _refuse_damaged_utf8(sample)
    return found["encoding"]


def _refuse_damaged_utf8(sample: bytes) -> None:
    """Read as a code page for the sake of one stray byte, it would have every accent wrong."""
    text = sample.decode(errors="replace")
    damaged = text.count("\ufffd")
    if 0 < 3 * damaged < len(text) - len(text.encode("ascii", "ignore")):
        message = (
            "This file is UTF-8, but has damaged bytes. Open it in an editor, and save it again."
        )
        raise Invalid(message, field="file", code="broken_file")
