"""PDF: the text of each page, with its hard-wrapped lines joined into paragraphs."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise

from pypdf import PageObject, PasswordType, PdfReader
from pypdf.errors import LimitReachedError

from governance.errors import Invalid
from ingestion.readers.sources.parsed import Parsed, listed, one_line, too_long

# A line this much of the usual width was ended by the margin, not by its writer.
FULL_LINE = 0.7
NARROWEST_COLUMN = 30
# A scan often carries a page number or a stamp as real text.
STAMP_LENGTH = 12

_ITEM = re.compile(r"(?:[•◦▪‣●■\uf0b7]|[-–*] |\(?(?:\d{1,3}|[a-z])[.)] |\d+(?:\.\d+)+\. )")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]*$")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def parse(content: bytes, limit: int) -> Parsed:
    pages, title = _open(content)
    texts, scans, damaged = [], [], []
    length = 0
    for number, page in enumerate(pages, 1):
        try:
            text = page.extract_text().translate(_LIGATURES).strip()
            if len(text) <= STAMP_LENGTH and len(page.images):
                scans.append(number)
                continue
        except MemoryError:
            raise
        except Exception:  # noqa: BLE001 (on a damaged page, pypdf raises all kinds)
            damaged.append(number)
            continue
        # The page's number would land inside a sentence that runs on to the next page.
        texts.append(text.removesuffix(f"\n{number}").strip())
        length += len(one_line(text))
        if length > limit:
            raise too_long(limit)
    if not any(texts):
        if scans:
            raise Invalid(
                "This PDF is a scan: it holds pictures of pages, and no text. "
                "Run it through text recognition (OCR), and add the result.",
                code="scanned",
            )
        if damaged:
            raise _broken()
    remarks = [
        _about(scans, "is a scan, and has no text", "are scans, and have no text"),
        _about(damaged, "is damaged, and was left out", "are damaged, and were left out"),
    ]
    text = "".join(_unwrapped(texts))
    return Parsed(text, title=title, remark=" ".join(filter(None, remarks)))


def _open(content: bytes) -> tuple[list[PageObject], str]:
    encrypted = Invalid(
        "This PDF is encrypted. Save a copy without a password, and add that.", code="encrypted"
    )
    try:
        reader = PdfReader(BytesIO(content))
        # Many PDFs only restrict printing or copying, and open with an empty password.
        if reader.is_encrypted and reader.decrypt("") == PasswordType.NOT_DECRYPTED:
            raise encrypted
        title = reader.metadata.title if reader.metadata else None
        return list(reader.pages), one_line(title) if isinstance(title, str) else ""
    except (Invalid, MemoryError):
        raise
    except LimitReachedError as error:
        raise Invalid("This PDF unpacks to more than can be read.", code="too_large") from error
    except Exception as error:
        # pypdf has no handler for certificates or rights management.
        is_locked = isinstance(error, NotImplementedError) and b"/Encrypt" in content
        raise (encrypted if is_locked else _broken()) from error


def _broken() -> Invalid:
    return Invalid(
        "This PDF is broken, perhaps cut short. Save or download it again.", code="broken_file"
    )


def _about(pages: list[int], one: str, many: str) -> str:
    if not pages:
        return ""
    return f"Page {pages[0]} {one}." if len(pages) == 1 else f"Pages {listed(pages)} {many}."


def _unwrapped(pages: list[str]) -> Iterator[str]:
    """Each line, with what joins it to the next. A sentence may run on to the next page."""
    lines = []
    for page in filter(None, pages):
        texts = [one_line(line) for line in page.splitlines()]
        widths = sorted(len(text) for text in texts if text) or [0]
        width = max(widths[len(widths) * 4 // 5], NARROWEST_COLUMN)
        lines += [(text, len(text) >= width * FULL_LINE) for text in texts]
        if _SENTENCE_END.search(texts[-1]):
            lines.append(("", False))
    for (line, is_full), (following, _) in pairwise([*lines, ("", False)]):
        if line:
            yield _with_ending(line, is_full, following)


def _with_ending(line: str, is_full: bool, following: str) -> str:
    if not following:
        return f"{line}\n\n"
    if _ITEM.match(following):
        return f"{line}\n"
    runs_on = following[0].islower() and not _SENTENCE_END.search(line)
    if line.endswith("\N{SOFT HYPHEN}"):
        return line[:-1]
    if re.search(r"\w-$", line) and (runs_on or is_full):
        # The hyphen stays: dropping it would turn "re-sign" into "resign".
        return line
    if is_full and _UNSPACED.match(line[-1] + following[0]):
        return line
    return f"{line} " if runs_on or is_full else f"{line}\n\n"
