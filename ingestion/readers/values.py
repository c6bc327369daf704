"""Values as people and other programs spell them. Each raises ValueError with the fix."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from unicodedata import normalize

from memory.models.note import Kind

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
# dateparser would guess at these: a zone's name that stands for several, and a thirteenth month.
_DOUBTFUL = re.compile(r"(?i)(?<![a-z(])(?:[ABCGIS]ST|A[CM]T|ECT)\b|^\d{4}[./-](?:1[3-9]|[23]\d)")
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")

_SYNONYMS = {
    Kind.ANTI_PATTERN: "avoid never dont pitfall gotcha mistake",
    Kind.CONSTRAINT: "rule policy requirement must instruction",
    Kind.CORRECTION: "feedback fix",
    Kind.PREFERENCE: "pref user style like",
    Kind.LESSON: "learning insight lessonlearned lessonslearned",
    Kind.FACT: "note info information knowledge memory semantic project reference decision",
    Kind.SKILL: "howto procedure procedural workflow playbook",
    Kind.CONTACT: "person people",
    Kind.OBSERVATION: "event",
    Kind.EPISODIC: "sessionsummary summary episode",
}
_KINDS = {
    word: kind.value
    for kind, words in _SYNONYMS.items()
    for word in (kind.value.replace("_", ""), *words.split())
}


def time(value: Any, *, day_first: bool | None = None) -> str | None:
    """ISO 8601, with an offset if the value has one. None for an empty value."""
    text = "" if value is None else " ".join(normalize("NFKC", str(value)).split())
    if not text:
        return None
    if day_first is None and _is_ambiguous(text):
        raise ValueError(
            f"{quoted(text)} could have its day or its month first. "
            "Write it as year-month-day, as in 2026-03-01."
        )
    try:
        moment = _counted(text) or _written(text, bool(day_first))
        # One that can't be moved to UTC can't be stored.
        if not 1 < moment.year < 9999:
            raise OverflowError
        return moment.isoformat()
    except (ValueError, ArithmeticError, OSError) as error:
        raise ValueError(
            f"{quoted(text)} isn't a date that can be read. "
            "Write it as 2026-03-01, or 2026-03-01 14:30+01:00."
        ) from error


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's dates show of their order. None if they show nothing, or disagree."""
    shown = {
        int(found[1]) > 12
        for text in column
        if (found := _DAY_AND_MONTH.search(text)) and (int(found[1]) > 12) != (int(found[3]) > 12)
    }
    return shown.pop() if len(shown) == 1 else None


def share(value: Any) -> float | None:
    text = "" if value is None else "".join(normalize("NFKC", str(value)).split())
    if not text:
        return None
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    number = round(number / 100, 10) if text.endswith("%") else number
    if not 0 <= number <= 1:
        raise ValueError(f"{quoted(value)} isn't a share from 0 to 1. Write it as 0.7 or 70%.")
    return number


def kind(value: Any) -> str | None:
    if value is None or not str(value).strip():
        return None
    if found := known_kind(value):
        return found
    raise ValueError(f"{quoted(value)} isn't a kind. Use one of: {', '.join(Kind.values)}.")


def known_kind(value: Any) -> str | None:
    word = re.sub(r"[\W_]", "", str(value).casefold())
    return _KINDS.get(word) or _KINDS.get(word.removesuffix("s"))


def labels(value: Any) -> list[str]:
    """From a list, or from text parted by commas, semicolons, bars or lines."""
    if isinstance(value, str):
        value = _listed(value.strip())
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise ValueError("Labels must be a plain list, as in: billing, refunds.")
    found = (str(item).strip() for item in items if item is not None)
    return [*dict.fromkeys(filter(None, found))]


def quoted(value: Any) -> str:
    """Short, because reports outlive erasing."""
    text = " ".join(str(value).split())
    return f"“{text}”" if len(text) <= 40 else f"“{text[:20]}…”"


def _listed(text: str) -> list[Any]:
    if not (text.startswith("[") and text.endswith("]")):
        return re.split(r"[,;|\n，、]", text)
    try:
        return list(json.loads(text, parse_float=str, parse_int=str))
    except (ValueError, RecursionError):
        return [item.strip().strip("\"'") for item in text[1:-1].split(",")]


def _is_ambiguous(text: str) -> bool:
    found = _DAY_AND_MONTH.search(text)
    # Nobody who parts a date with dots puts the month first.
    if not found or found[2] == ".":
        return False
    first, second = int(found[1]), int(found[3])
    return first != second and 0 < first <= 12 and 0 < second <= 12


def _counted(text: str) -> datetime | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8 or (len(text) == 14 and text.isdigit() and text.startswith("20")):
        return None
    # Unix time, in seconds or in thousandths, millionths or billionths of one.
    for scale in (1, 1e3, 1e6, 1e9):
        if number / scale < 1e10:
            return datetime.fromtimestamp(number / scale, UTC)
    raise OverflowError


def _written(text: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # Imported here because it is slow to load, and most files hold only ISO 8601.
    import dateparser

    found = _DAY_AND_MONTH.search(text)
    order = "DMY" if found and (day_first or found[2] == ".") else "MDY"
    moment = dateparser.parse(
        text[:100],
        date_formats=["%Y%m%d%H%M%S"],
        languages=["en", "zh", "ko"],
        settings={
            "DATE_ORDER": order,
            "STRICT_PARSING": True,
            "PARSERS": ["custom-formats", "absolute-time"],
        },
    )
    if moment is None or _DOUBTFUL.search(text):
        raise ValueError("It is no whole date, or could mean several.")
    return moment
