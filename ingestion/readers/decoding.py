"""Bytes into text, however they were saved. This needs no Django."""

import codecs
import io
import re
from typing import IO

from charset_normalizer import from_bytes

from governance.errors import Invalid

_BLOCK = 64 * 1024
# UTF-32's mark starts with UTF-16's, so it comes first.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
# What Windows and Excel save. Rarer code pages would only win by chance on short files.
_CODE_PAGES = (
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 gb18030 cp949 cp950 "
    "euc_jp koi8_r mac_roman cp850"
).split()
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f\xa0“”‘’«»…–—•]{4}|[a-z](?:[¹³¿¡¥£¤¦§¨©¬¯±¶¸¼½¾×÷ƒˆ˜†‡‰‚„ŽŸ]|[À-Þ])[a-z]|[a-z]Ž"
)
_CLEAR_LEAD = 0.1


def decode(content: bytes) -> str:
    """Line ends become \\n."""
    encoding = encoding_of(io.BytesIO(content))
    return as_text(io.BytesIO(content), encoding).read()


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    return io.TextIOWrapper(stream, encoding=encoding, errors="replace")


def encoding_of(stream: IO[bytes]) -> str:
    """Reads on a block at a time, as a file's first accent may be on its last line."""
    block = stream.read(_BLOCK)
    encoding = _wide_encoding(block)
    start = block.decode(encoding or "latin-1", "replace")
    if block.startswith(b"%PDF-") or len(_CONTROL.findall(start)) > max(1, len(start) / 50):
        raise Invalid("This file holds binary data, not text.", field="file", code="not_text")
    if encoding:
        return encoding
    while block:
        block += stream.readline(_BLOCK)
        if not _is_utf8(block):
            return _code_page(block)
        block = stream.read(_BLOCK)
    return "utf-8-sig"


def _wide_encoding(start: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    # With no mark, UTF-16 shows by the zero beside each space, digit and line end.
    if start.count(0) <= max(1, len(start) / 100):
        return None
    little, big = (start.decode(order, "replace") for order in ("utf-16-le", "utf-16-be"))
    if _plainness(little) == _plainness(big):
        return None
    return "utf-16-le" if _plainness(little) > _plainness(big) else "utf-16-be"


def _plainness(text: str) -> int:
    # Half of a surrogate pair is common in binary data, and in text only at the block's end.
    if text.count("\ufffd") > 1:
        return 0
    return len(text.encode("ascii", "ignore")) + text.count(" ") + text.count("\n")


def _is_utf8(block: bytes) -> bool:
    """A damaged byte among sound accents doesn't make a file another encoding."""
    text = block.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - block.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return sound >= 2 * damaged


def _code_page(block: bytes) -> str:
    telling = b"\n".join(dict.fromkeys(line for line in block.splitlines() if not line.isascii()))
    matches = from_bytes(telling, cp_isolation=_CODE_PAGES, preemptive_behaviour=False)
    best = matches.best()
    western = telling.decode("cp1252", "replace")
    if best is None:
        return "cp1252"
    if "\ufffd" in western or _NOT_WESTERN.search(western):
        return best.encoding
    # Two Turkish letters read as þ and ý. Icelandic has those, but never with ç or ü.
    if re.search("[þý]", western) and re.search("[çü]", western) and not re.search("[áí]", western):
        return "cp1254"
    # A few accents fit many code pages equally, and then the commonest is the best guess.
    fit = max((m.coherence for m in matches if "cp1252" in m.could_be_from_charset), default=0)
    return best.encoding if fit and best.coherence > fit + _CLEAR_LEAD else "cp1252"
