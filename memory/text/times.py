"""The days that English words in a query point at, such as "last week" or "in March".

Date-parsing libraries give a moment and not a span, and take longer than the whole search.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

# "In March" means the last one most, but may mean any.
YEARS_BACK = 6
# Callers widen a span and shift it between time zones, which overflows at the calendar's ends.
_EARLIEST, _LATEST = date(2, 1, 1), date(9998, 12, 31)

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()
_ABOUT = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}

_MONTH = rf"(?P<month>{'|'.join(_MONTHS.split())}|sept|{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b(?![-./]\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join([*_COUNTS, *_ABOUT])})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_DURING = "in|during|since|from|throughout|early|late|mid"
# "The end of 2020" is a time, and "a batch of 2000" isn't.
_PART_OF = "(?:spring|summer|autumn|fall|winter|start|beginning|middle|end|half|quarter|all|as) of"

_OF_TIME = {
    *"yesterday today tonight tomorrow ago since recently days weeks months years".split(),
    *_WEEKDAYS,
    *_MONTHS.replace(" may", "").split(),
}
_SPANS = "night|week|month|year|quarter|spring|summer|autumn|fall|winter|morning"
_ANY = re.compile(
    rf"\b(?:(?:last|next|this) (?:{_SPANS}|{'|'.join(day[:3] for day in _WEEKDAYS)})|{_YEAR})", re.I
)


class Span(NamedTuple):
    first: date
    last: date


class Period(NamedTuple):
    words: str
    # The likeliest first.
    spans: list[Span]


def period(text: str, today: date) -> Period | None:
    """The most exact expression in the text, if it has one."""
    text = " ".join(text.lower().split())
    for pattern, read in _READERS:
        for match in pattern.finditer(text):
            try:
                spans = read(match.groupdict(), today)
            except (ValueError, OverflowError):  # Such as 31 June.
                continue
            if re.search(r"\bsince ", text[max(0, match.start() - 10) : match.start() + 6]):
                spans = [Span(span.first, max(span.last, today)) for span in spans[:1]]
            if spans := [s for s in spans if s.first >= _EARLIEST and s.last <= _LATEST]:
                return Period(match[0], spans)
    return None


def is_mentioned_in(text: str) -> bool:
    """Say whether the text gives any time or length of time, however vague."""
    return not _OF_TIME.isdisjoint(re.findall("[a-z]+", text.lower())) or bool(_ANY.search(text))


def without_relative_words(text: str, found: Period | None) -> str:
    """A passage that says "last week" meant another week. One that says "March" may be the one."""
    if found is None or re.search(
        rf"\b(?:{_MONTH}|{_YEAR}|q[1-4]|{'|'.join(_WEEKDAYS)})", found.words
    ):
        return text
    rest = re.sub(r"\s+".join(map(re.escape, found.words.split())), " ", text, flags=re.IGNORECASE)
    return rest if rest.strip() else text


def _calendar(found: dict[str, str], today: date) -> list[Span]:
    """A day or a month, in the year given or else in each recent one."""
    month = int(found["month"]) if found["month"].isdigit() else _MONTH_NUMBERS[found["month"][:3]]
    day = int(found.get("day") or 0)

    def in_year(year: int) -> Span:
        return _day(date(year, month, day)) if found.get("day") else _months(year, month, 1)

    if found.get("year"):
        return [in_year(int(found["year"]))]
    years = [today.year - back for back in range(YEARS_BACK)]
    if found.get("which") == "last" and month == today.month:
        years = years[1:]
    if (month, day) == (2, 29):
        years = [year for year in years if year % 4 == 0]
    return [span for span in map(in_year, years) if span.first <= today]


def _quarter(found: dict[str, str], today: date) -> list[Span]:
    span = _months(int(found["year"] or today.year), 3 * int(found["quarter"]) - 2, 3)
    is_ahead = span.first > today and not found["year"]
    return [_months(today.year - 1, span.first.month, 3) if is_ahead else span]


def _year(found: dict[str, str], today: date) -> list[Span]:
    return [_months(int(found["year"]), 1, 12)]


def _ago(found: dict[str, str], today: date) -> list[Span]:
    """People count loosely, so this takes half a unit on either side."""
    days = _DAYS_IN[found["unit"]]
    then, leeway = today - timedelta(_count(found) * days), timedelta(days // 2)
    return [Span(then - leeway, then + leeway)]


def _recent(found: dict[str, str], today: date) -> list[Span]:
    return [Span(today - timedelta(_count(found) * _DAYS_IN[found["unit"]]), today)]


def _named(found: dict[str, str], today: date) -> list[Span]:
    back, unit = int(found["which"] != "this"), found["unit"]
    if unit in _WEEKDAYS:
        days = (today.weekday() - _WEEKDAYS.index(unit)) % 7
        return [_day(today - timedelta(days or 7 * (found["which"] == "last")))]
    if unit.startswith("week"):
        monday = today - timedelta(today.weekday() + 7 * back)
        return [Span(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))]
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    start = (today.month - 1) // length * length + 1
    return [_months(today.year, start - back * length, length)]


def _count(found: dict[str, str]) -> int:
    count = found["count"] or "a"
    return int(count) if count.isdigit() else _ABOUT.get(count) or _COUNTS.index(count) + 1


def _day(day: date) -> Span:
    return Span(day, day)


def _months(year: int, month: int, length: int) -> Span:
    def start(number: int) -> date:
        return date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1)

    return Span(start(month), start(month + length) - timedelta(1))


def _days_back(days: int) -> Callable[[dict[str, str], date], list[Span]]:
    return lambda _, today: [_day(today - timedelta(days))]


_READERS = [
    (re.compile(rf"(?<![\w/#-])(?<!\d[.,])(?:{pattern})", re.ASCII), read)
    for pattern, read in (
        (
            r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?:-(?P<day>\d\d))?(?![\d-])",
            _calendar,
        ),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR}|(?<!may))", _calendar),
        (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"(?<=\bon ){_DAY} (?P<month>may)\b", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"(?!this may \w)(?P<which>{_DURING}|of|last|this)[ -]{_MONTH}", _calendar),
        (rf"q(?P<quarter>[1-4])\b(?: (?:of )?{_YEAR})?", _quarter),
        (r"day before yesterday\b", _days_back(2)),
        (r"(?:yesterday|last night)\b", _days_back(1)),
        (r"(?:today|tonight|this (?:morning|afternoon|evening))\b", _days_back(0)),
        (rf"{_COUNT} {_UNIT} ago\b", _ago),
        (rf"(?:last|past|previous) {_COUNT} {_UNIT}\b", _recent),
        (rf"(?:past|in the last) (?P<count>){_UNIT}\b", _recent),
        (r"(?P<which>last|previous|this) (?P<unit>weekend|week|month|quarter|year)\b", _named),
        (rf"(?P<which>last|this|on|since) (?P<unit>{'|'.join(_WEEKDAYS)})\b", _named),
        (rf"(?:{_DURING}|{_PART_OF})[ -]{_YEAR}", _year),
    )
]
