"""What every uploaded file must meet."""

from governance.errors import Invalid, TooLarge
from governance.ingestion_ports import UPLOAD_BYTES
from governance.lib import validation
from memory.text.cleaning import clean
from memory.text.redaction import redact


def require_fitting(content: bytes) -> None:
    if len(content) > UPLOAD_BYTES:
        raise TooLarge(f"An upload may have at most {UPLOAD_BYTES // 1024**2} MB.", field="file")
    if not content:
        raise Invalid("The file is empty.", field="file", code="empty")


def name(given: str) -> str:
    """On one line, and shortened from the front, as the ending says what it is."""
    return " ".join(redact(clean(given)).split())[-validation.NAME_LENGTH :] or "Unnamed file"
