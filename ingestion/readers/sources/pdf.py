"""PDF: each page's text and tables, with hard-wrapped lines joined into paragraphs."""

import re
from collections import defaultdict
from io import BytesIO
from itertools import pairwise

import pdfplumber
import regex
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page

from governance.errors import Invalid
from ingestion.readers.sources import formats, grids, notation, pdf_layout
from ingestion.readers.sources.parsed import Parsed, listed, one_line, too_long
from ingestion.readers.sources.pdf_bands import Line
from ingestion.readers.sources.pdf_continued import carry_header, is_page_number
from ingestion.readers.sources.pdf_markers import MARKER
from ingestion.readers.sources.pdf_page import Reading
from ingestion.readers.sources.pdf_sight import RECOGNISED

PAGES = 1000
# A scan often carries a page number or a stamp as real text.
STAMP_LENGTH = 12

_SCAN, _DAMAGED = "scanned pages", "damaged pages"
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)⁰¹²³⁴-⁹]*$")
_ITEM = re.compile(rf"(?![\d.]+\d )(?:{MARKER.pattern}) |[•◦▪‣●■]|[⁰¹²³⁴-⁹]+ ?\w")
# As between a dish and its price.
_LEADER = regex.compile(r" ?(?:[.…] ?){4}(?:(?!(?<= )\.\d)[.…] ?)++(?=.{1,20}$)")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


def parse(content: bytes, limit: int) -> Parsed:
    pages, title = _open(content)
    lines, previous = list[Line](), list[Line]()
    gaps: dict[str, list[int]] = defaultdict(list)
    length = 0
    for number, page in enumerate(pages, 1):
        try:
            found, flaws = _read(page)
        except Exception as error:  # noqa: BLE001 (on a damaged page, pdfminer raises all kinds)
            _raise_if_out_of_memory(error)
            found, flaws = [Line(notation.unread(f"page {number}, which is damaged"))], {_DAMAGED}
        page.close()
        for kind in flaws:
            gaps[kind].append(number)
        carry_header(previous, found, number)
        lines += found
        previous = found
        if (length := length + sum(len(line.text) for line in found)) > limit:
            raise too_long(limit)
    tables = grids.Writer()
    text = "".join(_with_ending(*pair, tables) for pair in pairwise([*lines, Line()]))
    if not notation.UNREAD.sub("", text).strip():
        if _SCAN in gaps:
            raise Invalid(
                "This PDF is a scan: it holds pictures of pages, and no text. "
                "Run it through text recognition (OCR), and add the result.",
                code="scanned",
            )
        if _DAMAGED in gaps:
            raise formats.broken(formats.Format.PDF)
    return Parsed(text, title=title, remark=f"{_remark(gaps)} {tables.remark}".strip())


def _remark(gaps: dict[str, list[int]]) -> str:
    pages = {kind: f"page{'s' * (len(at) > 1)} {listed(at)}" for kind, at in gaps.items()}
    recognised = pages.pop(RECOGNISED, "")
    unread = notation.remark([f"{kind} ({at})" for kind, at in pages.items()])
    if not recognised:
        return unread
    return (
        f"Words on {recognised} come from text recognition (OCR), "
        f"and may differ from what the page shows. {unread}"
    ).strip()


def _open(content: bytes) -> tuple[list[Page], str]:
    try:
        # Many PDFs only restrict printing or copying, and open with no password.
        document = pdfplumber.open(BytesIO(content), raise_unicode_errors=False)
        pages, title = document.pages, document.metadata.get("Title")
    except Exception as error:
        _raise_if_out_of_memory(error)
        if isinstance(error.__context__, PDFEncryptionError):
            message = "This PDF is encrypted. Save a copy without a password, and add that."
            raise Invalid(message, code="encrypted") from error
        raise formats.broken(formats.Format.PDF) from error
    if len(pages) > PAGES:
        message = f"This PDF has over {PAGES:,} pages. Split it, and add each part."
        raise Invalid(message, code="too_large")
    return pages, one_line(title) if isinstance(title, str) else ""


def _raise_if_out_of_memory(error: Exception) -> None:
    """pdfplumber wraps every error in its own."""
    if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
        raise MemoryError


def _read(page: Page) -> tuple[list[Line], set[str]]:
    reading, number = Reading(page), page.page_number
    lines = list(pdf_layout.lines(reading.phrases))
    if reading.text_aside:
        lines.append(Line(reading.text_aside, is_apart=True))
    words = notation.UNREAD.sub("", "".join(line.text for line in lines))
    if reading.is_drawn and len(words) <= STAMP_LENGTH and not any(line.rows for line in lines):
        return [Line(notation.unread(f"page {number}, which is a scan"))], {_SCAN}
    # The page's number would land inside a sentence that runs on to the next page.
    if len(lines) > 1 and is_page_number(lines[-1].text, number):
        is_low = max(one.top for one in reading.phrases) > page.bbox[3] - page.height / 4
        if (is_low and lines[-1].is_apart) or lines[-1].text[0].isalpha():
            lines.pop()
    return lines, reading.flaws


def _with_ending(line: Line, following: Line, tables: grids.Writer) -> str:
    """Return a line with what joins it to the next. A sentence may run on to the next page."""
    if line.rows and all(len(row) == 2 and row[0].endswith(":") for row in line.rows):
        return "".join(f"{label} {value}".strip() + "\n\n" for label, value in line.rows)
    if len(line.rows) == 1:
        return f"{' '.join(line.rows[0])}\n\n"
    if line.rows:
        return f"{tables.markdown(line.rows)}\n\n"
    text, has_ended = line.text, _SENTENCE_END.search(line.text)
    if not following.text or _LEADER.search(text) or _LEADER.search(following.text):
        return f"{_LEADER.sub(' … ', text)}\n\n"
    if _ITEM.match(following.text):
        return f"{text}\n"
    runs_on = following.text[0].islower() and not has_ended
    is_full = line.is_full and not (following.is_apart and has_ended)
    if text.endswith("\N{SOFT HYPHEN}"):
        return text[:-1]
    if re.search(r"\w-$", text) and (runs_on or is_full):
        # The hyphen stays: dropping it would turn "re-sign" into "resign".
        return text
    if is_full and _UNSPACED.match(text[-1] + following.text[0]):
        return text
    return f"{text} " if runs_on or is_full else f"{text}\n\n"
