"""Word (.docx): paragraphs and tables in order, then footnotes, with tracked changes accepted."""

import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree  # type: ignore[import-untyped]

from governance.errors import Invalid
from ingestion.readers.sources.formats import unsupported
from ingestion.readers.sources.parsed import Parsed, joined, markdown_table, one_line

UNPACKED_BYTES = 200 * 1024 * 1024
PARTS = 10_000

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# A text box is stored twice, the second time for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_REMOVED = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)


def parse(content: bytes, limit: int) -> Parsed:
    try:
        _check_archive(content)
        document = docx.Document(BytesIO(content))
        styles = {style.style_id: (style.name or "").lower() for style in document.styles}
        parts = [document.element.body, *_notes(document)]
        for part in parts:
            etree.strip_elements(part, *_REMOVED, with_tail=False)
        text = joined((block for part in parts for block in _blocks(part, styles)), "\n\n", limit)
        return Parsed(text, title=_title(document, styles))
    except (Invalid, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each raise their own.
        raise Invalid(
            "This Word document is broken, perhaps cut short. Save or download it again.",
            code="broken_file",
        ) from error


def _check_archive(content: bytes) -> None:
    with ZipFile(BytesIO(content)) as archive:
        parts = archive.infolist()
        if len(parts) > PARTS or sum(part.file_size for part in parts) > UNPACKED_BYTES:
            raise Invalid(
                f"This document unpacks to over {UNPACKED_BYTES // 2**20} MB or {PARTS:,} parts. "
                "Split it, or save it without its pictures.",
                code="too_large",
            )
        if any(part.flag_bits & 1 for part in parts):
            raise Invalid(
                "This file is protected by a password. Save a copy without one, and add that.",
                code="encrypted",
            )
        if not any(part.filename.startswith("word/") for part in parts):
            raise unsupported("a zip archive, not a Word document")
        for part in parts:
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise unsupported("a zip archive, not a Word document")
            # Read in pieces, a part that understates its size stops there and fails its
            # checksum. python-docx reads it whole, which would first unpack all of it.
            with archive.open(part) as stream:
                while stream.read(2**20):
                    pass


def _notes(document: Document) -> Iterator[etree._Element]:
    for link in document.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external:
            yield parse_xml(link.target_part.blob)


def _title(document: Document, styles: dict[str, str]) -> str:
    """The first paragraph if it is a heading. The properties often hold a template's title."""
    first = next((p for p in document.element.body.iter(_PARAGRAPH) if _words(p)), None)
    is_heading = first is not None and _marker(first, styles) == "# "
    return one_line(_words(first)) if is_heading else ""


def _within(element: etree._Element, *tags: str) -> Iterator[etree._Element]:
    """The nearest descendants with these tags. Content controls can wrap any of them."""
    for child in element:
        if child.tag in tags:
            yield child
        else:
            yield from _within(child, *tags)


def _blocks(parent: etree._Element, styles: dict[str, str]) -> Iterator[str]:
    for block in _within(parent, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            yield markdown_table(map(_words, _within(row, _CELL)) for row in _within(block, _ROW))
        elif words := _words(block):
            yield _marker(block, styles) + words


def _words(element: etree._Element) -> str:
    pieces = (
        (node.text or "") if node.tag == _TEXT else _CHARACTERS.get(node.tag, "\n")
        for node in element.iter(_TEXT, _PARAGRAPH, *_CHARACTERS)
    )
    return "".join(pieces).strip()


def _marker(paragraph: etree._Element, styles: dict[str, str]) -> str:
    style = styles.get(paragraph.style, "")
    if heading := re.fullmatch(r"title|heading ([1-6])", style):
        return "#" * int(heading[1] or 1) + " "
    is_item = style.startswith(("list bullet", "list number")) or paragraph.xpath("w:pPr/w:numPr")
    return "- " if is_item else ""
