"""Finds the single times in lower-case English, such as "1 March" or "two weeks ago"."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from enum import Enum, auto
from math import ceil
from typing import NamedTuple

from memory.text import time_parts
from memory.text.number_words import COUNT, ORDINAL, value_of
from memory.text.time_parts import NTH, Part

# "In March" means the last one most, but may mean any.
YEARS_BACK = 6

MONTHS = """january february march april may june july august september october november
    december""".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}

MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(_MONTH_NUMBERS)})\b\.?"
YEAR = r"(?:19|20)\d\d\b(?![./]\d|-(?!(?:19|20)\d\d\b)\d)"
UNIT = rf"(?P<unit>{'|'.join(DAYS_IN)})s?"
_YEAR = rf"(?P<year>{YEAR}|(?:last|this) year\b)"
_OF_YEAR = rf"(?:(?:,? |[/-]| of | in ){_YEAR}| ?['\u2019](?P<short_year>\d\d)\b)"
_Q_OR_H = r"(?P<unit>q|h(?=[12]))(?P<nth>[1-4])\b"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_DAY_IN_WORDS = rf"(?P<day>{ORDINAL})\b"
_WEEKDAY = rf"(?P<unit>{'|'.join(WEEKDAYS)})\b"
_LENGTH = rf"(?P<count>{COUNT}) {UNIT}(?P<half> and a half)?"
_FULL_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SLASHED = re.compile(r"\b(?<!/)(\d\d?)/(\d\d?)/(?=(?:19|20)\d\d\b)")
_DATE_END = r"(?![\w/-]|\.\w)"
_TIME_OF_DAY = r"(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:z|\+\d\d:\d\d)?)?"

Fields = dict[str, str]


class Span(NamedTuple):
    first: date
    last: date

    @property
    def has_start(self) -> bool:
        return self.first != BEGINNING


# Where a span such as "before March" starts.
BEGINNING = date(1899, 1, 1)


class Kind(Enum):
    # It is a time wherever it stands.
    WHOLE = auto()
    # These need a word before them, as "in" or "on", or to be one end of a range.
    MONTH = auto()
    YEAR = auto()
    WEEKDAY = auto()
    DAY_IN_MAY = auto()
    # And these can only be one end of a range.
    DAY = auto()
    NOW = auto()


class Moment(NamedTuple):
    start: int
    end: int
    kind: Kind
    fields: Fields
    reader: Callable[[Fields, date], list[Span]]
    part: Part | None = None

    def spans(self, today: date) -> list[Span]:
        """Return the days that it may mean, the likeliest first. 31 June is a ValueError."""
        return [*map(self.narrowed, self.wholes(today))]

    def wholes(self, today: date) -> list[Span]:
        """Return the same, but all of March for "late March"."""
        return self.reader(self.fields, today)

    def narrowed(self, whole: Span) -> Span:
        return Span(*self.part.of(*whole)) if self.part else whole

    @property
    def third(self) -> int | None:
        """Return whether it is the START, MIDDLE or END of a time, if it is one of them."""
        return self.part.first if self.part and self.part.unit == "third" else None

    @property
    def comes_round(self) -> bool:
        """Say whether it names a day of any week, or a part of any year."""
        is_pinned = self.fields.keys() & {"year", "short_year", "which"}
        is_in_a_year = self.reader in (_calendar, _quarter_or_half)
        return self.kind is Kind.WEEKDAY or (is_in_a_year and not is_pinned)


def with_dotted_dates(text: str) -> str:
    """Write 25/03/2026 as 25.03.2026, if a day past the 12th shows which number comes first."""
    dates = _SLASHED.findall(text)
    day_first, month_first = (any(int(one[at]) > 12 for one in dates) for at in (0, 1))
    if day_first == month_first:
        return text
    return _SLASHED.sub(r"\1.\2." if day_first else r"\2.\1.", text)


def found_in(text: str) -> list[Moment]:
    """Return them all, the most exact first. They may overlap."""
    return [
        Moment(*match.span(), kind, {k: v for k, v in match.groupdict().items() if v}, reader)
        for kind, pattern, reader in _FORMS
        for match in pattern.finditer(text)
    ]


def with_parts(found: list[Moment], text: str) -> list[Moment]:
    """Join each to any part before it. "Last week" is then no time in "the last week of May"."""
    starts = {one.start for one in found if one.kind not in (Kind.DAY, Kind.NOW)}
    parts = {end: (start, part) for start, end, part in time_parts.found_in(text) if end in starts}
    taken = {at for end, (start, _) in parts.items() for at in range(start, end)}
    joined = []
    for one in found:
        if one.start in parts and one.kind is not Kind.DAY:
            start, part = parts[one.start]
            joined.append(one._replace(start=start, kind=Kind.WHOLE, part=part))
        elif one.start not in taken:
            joined.append(one)
    return joined


def days_in(length: Fields) -> int:
    """Return the days in a `count` of a `unit`, and in any `half` or `more` that follows."""
    count = value_of(length.get("count") or "") + 0.5 * ("half" in length)
    more = value_of(length["more"]) * DAYS_IN[length["smaller"]] if "more" in length else 0
    return round(count * DAYS_IN[length["unit"]] + more)


def around(day: date, length: Fields) -> Span:
    """Return the day with half a unit on either side, since people count loosely."""
    unit = length.get("smaller", length["unit"])
    is_finer = "half" in length or value_of(length.get("count") or "") % 1
    leeway = timedelta(DAYS_IN["week" if unit == "fortnight" else unit] // (4 if is_finer else 2))
    return Span(day - leeway, day + leeway)


def _calendar(found: Fields, today: date) -> list[Span]:
    """Return a day or a month, in the year given or else in each recent one."""
    month = int(found["month"]) if found["month"].isdigit() else _MONTH_NUMBERS[found["month"][:3]]
    day = int(value_of(found.get("day", "")))

    def in_year(year: int) -> Span:
        return _day(date(year, month, day)) if "day" in found else _months(year, month, 1)

    if "year" in found:
        return [in_year(_year_of(found, today))]
    years = [today.year - back for back in range(YEARS_BACK)]
    if found.get("which") == "last" and month == today.month:
        years = years[1:]
    if (month, day) == (2, 29):
        years = [year for year in years if year % 4 == 0]
    return [span for span in map(in_year, years) if span.first <= today]


def _quarter_or_half(found: Fields, today: date) -> list[Span]:
    length = 3 if found["unit"].startswith("q") else 6
    span = _months(_year_of(found, today), length * (int(value_of(found["nth"])) - 1) + 1, length)
    is_ahead = span.first > today and not found.keys() & {"year", "short_year"}
    return [_months(today.year - 1, span.first.month, length) if is_ahead else span]


def _year(found: Fields, today: date) -> list[Span]:
    return [_months(_year_of(found, today), 1, 12)]


def _year_of(found: Fields, today: date) -> int:
    if "short_year" in found:
        return 2000 + int(found["short_year"])
    year = found.get("year", "this year")
    return int(year) if year.isdigit() else today.year - (year == "last year")


def _ago(found: Fields, today: date) -> list[Span]:
    then = today - timedelta(days_in(found))
    if "over" in found:
        return [Span(BEGINNING, then)]
    if "under" in found:
        return [Span(then, today)]
    if "other" in found:
        return [
            Span(*sorted([then, today - timedelta(days_in(found | {"count": found["other"]}))]))
        ]
    return [around(then, found)]


def _recent(found: Fields, today: date) -> list[Span]:
    return [Span(today - timedelta(days_in(found)), today)]


def _hours(found: Fields, today: date) -> list[Span]:
    return [Span(today - timedelta(ceil(value_of(found["count"]) / 24)), today)]


def _named(found: Fields, today: date) -> list[Span]:
    which, unit = found.get("which", "this"), found["unit"]
    back = int(which != "this")
    if unit in WEEKDAYS:
        days = (today.weekday() - WEEKDAYS.index(unit)) % 7
        return [_day(today - timedelta(days or 7 * back))]
    if unit.startswith("week"):
        monday = today - timedelta(today.weekday() + 7 * back)
        return [Span(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))]
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    start = (today.month - 1) // length * length + 1
    return [_months(today.year, start - back * length, length)]


def _day(day: date) -> Span:
    return Span(day, day)


def _months(year: int, month: int, length: int) -> Span:
    def start(number: int) -> date:
        return date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1)

    return Span(start(month), start(month + length) - timedelta(1))


def _days_back(days: int) -> Callable[[Fields, date], list[Span]]:
    return lambda _, today: [_day(today - timedelta(days))]


_FORMS = [
    (kind, re.compile(rf"\b(?=\w)(?<!\d[.,])(?:{pattern})", re.ASCII), reader)
    for kind, pattern, reader in (
        (
            Kind.WHOLE,
            rf"{_FULL_YEAR}-(?P<month>0[1-9]|1[0-2])(?:-(?P<day>\d\d))?"
            rf"(?!\d|-(?!\d{{4}}-\d\d)){_TIME_OF_DAY}",
            _calendar,
        ),
        (Kind.WHOLE, rf"{_FULL_YEAR}/(?P<month>\d\d?)/(?P<day>\d\d?){_DATE_END}", _calendar),
        (Kind.WHOLE, rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_FULL_YEAR}{_DATE_END}", _calendar),
        (
            Kind.WHOLE,
            rf"{_DAY} (?:of )?{MONTH}(?:,? ?{_YEAR}|(?<! may)|(?<=of may)|(?=[?!]?$))",
            _calendar,
        ),
        (Kind.WHOLE, rf"{MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
        (Kind.WHOLE, rf"{_DAY_IN_WORDS} of {MONTH}(?:,? ?{_YEAR})?", _calendar),
        (
            Kind.WHOLE,
            rf"{MONTH} (?:the )?{_DAY_IN_WORDS}(?:,? ?{_YEAR}|(?! (?!to |and |until )\w))",
            _calendar,
        ),
        (Kind.DAY_IN_MAY, rf"{_DAY} (?P<month>may)\b", _calendar),
        (Kind.WHOLE, rf"{MONTH},? (?:of )?{_YEAR}", _calendar),
        (Kind.WHOLE, rf"(?!this may \w)(?P<which>last|this) {MONTH}", _calendar),
        (Kind.MONTH, MONTH, _calendar),
        (Kind.WHOLE, rf"{_Q_OR_H}{_OF_YEAR}", _quarter_or_half),
        (Kind.WHOLE, rf"(?P<nth>[1-4](?=q)|[12])(?P<unit>[qh]){_OF_YEAR}", _quarter_or_half),
        (Kind.WHOLE, rf"(?P<year>{YEAR})[ -]{_Q_OR_H}", _quarter_or_half),
        (Kind.WHOLE, rf"(?=q){_Q_OR_H}(?! of (?!(?:\w+ ){{0,2}}year))", _quarter_or_half),
        # Alone, "H1" is more often a heading.
        (Kind.MONTH, rf"(?=h){_Q_OR_H}", _quarter_or_half),
        (
            Kind.WHOLE,
            rf"(?P<nth>{NTH}) (?P<unit>quarter|half(?= of))(?: of the year|(?! of))\b",
            _quarter_or_half,
        ),
        (Kind.WHOLE, r"day before yesterday\b", _days_back(2)),
        (Kind.WHOLE, r"(?:yesterday|last night)\b", _days_back(1)),
        (Kind.WHOLE, r"(?:today|tonight|this (?:morning|afternoon|evening))\b", _days_back(0)),
        (
            Kind.WHOLE,
            r"(?:(?P<over>more than|over|at least) |(?P<under>less than|under|at most) "
            rf"|(?:(?<=between )|(?!{COUNT} and ))(?P<other>{COUNT})(?: (?:to|or|and) |(?<=\d)-))?"
            rf"{_LENGTH}(?:,? (?:and )?(?P<more>{COUNT}) (?P<smaller>day|week|month)s?)? ago\b",
            _ago,
        ),
        (Kind.WHOLE, rf"(?:last|past|previous) {_LENGTH}\b", _recent),
        (Kind.WHOLE, rf"(?:last|past|previous) (?P<count>{COUNT}) ?(?:hours?|hrs|h)\b", _hours),
        (Kind.WHOLE, rf"(?:past|(?:in|within) the last) {UNIT}\b", _recent),
        (
            Kind.WHOLE,
            r"(?P<which>last|previous|this) (?P<unit>weekend|week|month|quarter|year)\b",
            _named,
        ),
        (Kind.WHOLE, rf"(?P<which>last|this) {_WEEKDAY}", _named),
        (Kind.WEEKDAY, _WEEKDAY, _named),
        (Kind.YEAR, rf"(?P<year>{YEAR})", _year),
        (Kind.DAY, rf"{_DAY}(?![.:/]\d)(?:,? {_YEAR})?", _calendar),
        (Kind.NOW, r"(?:now|date|present)\b", _days_back(0)),
    )
]
