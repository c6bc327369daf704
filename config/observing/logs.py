"""Log lines, as JSON for machines or plain for a terminal."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

from governance.lib.tracing import about
from memory.text.redaction import redact

# These say nothing that a caller sent. Other libraries' arguments may be anything, so they go.
_PLAIN_SPOKEN = ("config", "governance", "ingestion", "memory", "psycopg", "uvicorn")
_CSRF_REASON = re.compile(r"Forbidden \((.*?)(?: - |\): )")
_LONGEST = 2000


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record), default=str)


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        time, level, name, message = map(fields.pop, ("time", "level", "logger", "message"))
        trace = fields.pop("trace", [])
        rest = "".join(f" {name}={value}" for name, value in fields.items())
        return "\n  ".join([f"{time} {level.upper()} {name}: {message}{rest}", *trace])


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": redact(_message(record)[:_LONGEST]),
        **(about.get() or {}),
        **getattr(record, "fields", {}),
    }
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": type(error).__name__, "trace": _trace(error)}
    return fields


def _message(record: logging.LogRecord) -> str:
    if record.name == "django.request":
        # Its own words hold the path, in which a subject's id or a token may stand.
        return "A request failed"
    if record.name == "django.security.csrf":
        # The reason comes before the path, and what the caller sent comes after a dash.
        reason = _CSRF_REASON.match(record.getMessage())
        return f"A form was refused: {reason[1]}" if reason else "A form was refused"
    if record.name.startswith(_PLAIN_SPOKEN):
        return record.getMessage()
    # django-q2 puts a failed task's whole result after a dash.
    return str(record.msg).partition("\n")[0].partition(" - ")[0]


def _trace(error: BaseException | None) -> list[str]:
    """Where it happened, and never its message, which can quote a row or a request."""
    lines: list[str] = []
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        lines = [*places, f"{type(error).__name__} {_safe_detail(error)}".strip(), *lines]
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return lines


def _safe_detail(error: BaseException) -> str:
    if isinstance(error, OSError):
        return error.strerror or ""
    if diagnosis := getattr(error, "diag", None):
        return " ".join(filter(None, [diagnosis.sqlstate, diagnosis.constraint_name]))
    return ""
