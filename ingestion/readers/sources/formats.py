"""Which format a file is in: by its content first, then by its name or media type."""

import codecs
import re
from enum import StrEnum
from importlib import import_module
from pathlib import PurePosixPath

import regex

from governance.errors import Invalid
from ingestion.readers.decoding import decode
from ingestion.readers.sources.parsed import Parsed


class Format(StrEnum):
    """Each value names a module of this package, with `parse(content, limit)`."""

    TEXT = "plain"
    CSV = "table"
    JSON = "records"
    HTML = "web_page"
    PDF = "pdf"
    WORD = "word"


WHAT_IS_READ = "Minutebook reads text, Markdown, CSV, JSON, JSON Lines, HTML, PDF and Word (.docx)."

_EXTENSIONS = {
    extension: format
    for format, extensions in {
        Format.TEXT: "txt text md markdown mdown mdx mdc rst log",
        Format.CSV: "csv tsv",
        Format.JSON: "json jsonl ndjson",
        Format.HTML: "html htm xhtml",
        Format.PDF: "pdf",
        Format.WORD: "docx",
    }.items()
    for extension in extensions.split()
}
_MEDIA_TYPES = {
    "text/markdown": Format.TEXT,
    "text/csv": Format.CSV,
    "application/csv": Format.CSV,
    "text/tab-separated-values": Format.CSV,
    "application/json": Format.JSON,
    "application/jsonl": Format.JSON,
    "application/x-ndjson": Format.JSON,
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "application/pdf": Format.PDF,
}
_OTHER_SIGNATURES = {
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"II*\0": "a TIFF image",
    b"MM\0*": "a TIFF image",
    b"\x1f\x8b": "a gzip archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x7fELF": "a program",
    b"{\\rtf": "an RTF document",
}
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML_START = regex.compile(
    r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?>.*?-->)\s*)*+<(?:!doctype\s+html|html[\s>])"
)
_META_CHARSET = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.I
)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Python has codecs that are no page's charset.
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}
# What browsers take these names to mean.
_WIDER = {"ascii": "cp1252", "iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
_START = 8192


def parse(format: Format, content: bytes, limit: int) -> Parsed:
    # Imported late, so that the web process never loads the libraries that only a child uses.
    return import_module(f"{__package__}.{format.value}").parse(content, limit)


def identify(
    name: str, content: bytes, media_type: str = "", charset: str = ""
) -> tuple[Format, bytes]:
    """The format, and what to give its parser: for formats of text, UTF-8 with Unix line ends."""
    extension = _extension(name)
    claimed = _claimed(extension, media_type)
    if not content:
        raise Invalid("The file is empty.", code="empty")
    if _PDF_START.match(content) or (claimed is Format.PDF and b"%PDF-" in content[:1024]):
        return Format.PDF, content
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if claimed is Format.WORD or b"word/document" in content:
            return Format.WORD, content
        raise unsupported(f"a .{extension} file" if extension else "a zip archive")
    if content.startswith(_OFFICE_CONTAINER):
        raise _office_refusal(content, extension)
    for signature, what in _OTHER_SIGNATURES.items():
        if content.startswith(signature):
            raise unsupported(what)

    text = _text(content, charset, claimed)
    if text is not None and _HTML_START.match(text[:_START]):
        return Format.HTML, text.encode(errors="replace")
    if claimed in (Format.PDF, Format.WORD):
        what = "PDF" if claimed is Format.PDF else "Word document"
        raise Invalid(
            f"This file is broken, or isn't really a {what}. Save it again.", code="broken_file"
        )
    if claimed is None:
        raise unsupported(
            f"of the type {media_type[:80]}" if media_type else f"a .{extension} file"
        )
    if text is None:
        raise unsupported("binary data, not text")
    return claimed, text.encode(errors="replace")


def unsupported(what: str) -> Invalid:
    return Invalid(f"This is {what}. {WHAT_IS_READ}", code="unsupported_file")


def _extension(name: str) -> str:
    """Empty where what follows the dot is part of the name, as in "Minutes 3.10"."""
    suffix = PurePosixPath(name.strip()).suffix.lower()
    return suffix[1:] if re.fullmatch(r"\.\d?[a-z][a-z0-9]{0,9}", suffix) else ""


def _claimed(extension: str, media_type: str) -> Format | None:
    if media_type in _MEDIA_TYPES:
        return _MEDIA_TYPES[media_type]
    if media_type.endswith("+json"):
        return Format.JSON
    if extension in _EXTENSIONS:
        return _EXTENSIONS[extension]
    if media_type == "text/plain":
        return Format.TEXT
    says_nothing = not extension and media_type in ("", "application/octet-stream")
    return Format.TEXT if says_nothing else None


def _office_refusal(content: bytes, extension: str) -> Invalid:
    """Old Office files and protected new ones share a container, which lists its streams."""
    if "EncryptedPackage".encode("utf-16-le") in content:
        return Invalid(
            "This document is protected by a password. Save a copy without one, and add that.",
            code="encrypted",
        )
    if "WordDocument".encode("utf-16-le") in content or extension == "doc":
        return Invalid(
            "This is an old Word document (.doc). Save it as .docx or PDF, and add that.",
            code="unsupported_file",
        )
    return unsupported(f"an old Office file (.{extension})" if extension else "an old Office file")


def _text(content: bytes, charset: str, claimed: Format | None) -> str | None:
    """None for binary data."""
    start = content[:_START]
    declared = [charset]
    is_page = claimed is Format.HTML or _HTML_START.match(start.decode("latin-1"))
    if is_page and (meta := _META_CHARSET.search(start)):
        # A tag that could be read as ASCII isn't in UTF-16, whatever it says.
        declared.append(re.sub(r"(?i)utf-?(16|32).*", "utf-8", meta[1].decode()))
    attempts = (_as_declared(content, name) for name in declared if name)
    text = None if content.startswith(_MARKS) else next(filter(None, attempts), None)
    if text is None:
        try:
            return decode(content)
        except Invalid:
            return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_declared(content: bytes, charset: str) -> str | None:
    """None if the charset is unknown, or the bytes show that it is wrong."""
    try:
        codec = codecs.lookup(charset).name
        if codec in _NOT_CHARSETS:
            return None
        if not codec.startswith("utf") and not content.isascii() and _is_utf8(content):
            codec = "utf-8"  # Saved again by an editor, with the old declaration left in.
        text = content.decode(_WIDER.get(codec, codec))
        return None if "\0" in text else text
    except (LookupError, ValueError):
        return None


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content
