"""The days that English words in a query point at, such as "last week" or "from March to May".

Date-parsing libraries give a moment and not a span, and take longer than the whole search.
"""

import re
import unicodedata
from datetime import date, timedelta
from typing import NamedTuple

from memory.text import moments, month_names
from memory.text.characters import CharacterMap
from memory.text.moments import BEGINNING, MONTH, MONTHS, UNIT, WEEKDAYS, YEAR, Kind, Moment, Span
from memory.text.number_words import COUNT, value_of
from memory.text.time_parts import END, MIDDLE, NTH, START

# Callers widen a span and shift it between time zones, which overflows at the calendar's ends.
_EARLIEST, _LATEST = date(2, 1, 1), date(9998, 12, 31)
_A_DAY = timedelta(1)
# How far back the words that lead up to a moment can start.
_REACH = 60

# Every period has one of these. Most queries have none.
_CUE = re.compile(
    r"\d\d|day|week|month|year|night|quarter|this |[qh][1-4]"
    rf"|\b(?:{'|'.join(month[:3] for month in MONTHS)})"
)
_DURING = "in|during|from|throughout"
# "The summer of 2020" is a time, and "a batch of 2000" isn't.
_PART_OF = "(?:spring|summer|autumn|fall|winter|half|quarter|all|as) of"
_LEADS = {
    Kind.WHOLE: re.compile("$"),
    Kind.MONTH: re.compile(rf"\b(?:{_DURING}|of)[ -]$"),
    Kind.YEAR: re.compile(rf"\b(?:{_DURING}|{_PART_OF})[ -]$"),
    Kind.WEEKDAY: re.compile(r"\bon $"),
    Kind.DAY_IN_MAY: re.compile(r"\bon $"),
}
_ARTICLE = rf"(?:the )?(?:(?:{'|'.join(WEEKDAYS)}),? (?:the )?)?"
_OPENING = re.compile(rf"\b(?P<word>from|between|since|after|in|during) {_ARTICLE}$")
_JOINER = re.compile(
    r"(?: ?(?:-{1,2}|\.\.|/) ?|,? (?P<word>to|until|till|through|thru|up to|up until|and"
    rf"|(?:and |but )?before) ){_ARTICLE}"
)
_BOUND = re.compile(
    r"\b(?:(?P<until>until|till|up to|on or before|no later than|not after)"
    r"|(?P<since>since|on or after|no earlier than|not before|starting(?: from| in| on)?)"
    r"|(?P<before>before|prior to|earlier than|older than)"
    rf"|(?P<after>after|later than|newer than)) {_ARTICLE}$"
)
_ONWARDS = re.compile(r" (?:onwards?|or later)\b| on(?![ \w])")
_OFFSET = re.compile(
    rf"\b(?:(?:(?P<count>{COUNT})|the) {UNIT}|(?:the )?(?P<named>weekend|{'|'.join(WEEKDAYS)})"
    r"|just|shortly|right|soon|the night) (?P<way>before|prior to|after) (?:the )?$"
)
_LED_DATE = re.compile(r"(?:^|-|\b(?:on|the|from|since|before|after|until|till|to|and|by|of) )$")
_MONTHS_IN_A_ROW = " ".join(month[:3] for month in [*MONTHS, MONTHS[0]])
# A code, a path or a longer number goes on to the left.
_GLUED = re.compile(r"(?<=[/#-])")
# "2000 orders" is an amount.
_AMOUNT = re.compile(r"\d\d[05]0 (?!(?:was|has|this|does|his|its|onwards)\b)[a-z]{2,}s\b")

_OF_TIME = {
    *"yesterday today tonight tomorrow ago since recently days weeks months years".split(),
    *WEEKDAYS,
    *MONTHS,
} - {"may"}
_SPANS = "night|week|month|year|quarter|spring|summer|autumn|fall|winter|morning"
_ANY = re.compile(
    rf"\b(?:(?:last|next|this) (?:{_SPANS}|{'|'.join(day[:3] for day in WEEKDAYS)})|{YEAR})", re.I
)
_ABSOLUTE = re.compile(
    rf"\b(?:{MONTH}|(?:19|20)\d\d\b|[qh][1-4]|[1-4][qh]|{'|'.join(WEEKDAYS)}"
    rf"|(?:{NTH}) (?:quarter|half)\b(?! of (?:last|this)))"
)


class Period(NamedTuple):
    words: str
    # The likeliest first.
    spans: list[Span]


class _Reading(NamedTuple):
    start: int
    end: int
    spans: list[Span]


def period(text: str, today: date) -> Period | None:
    """Return the most exact time in the text, with any range or bound that it is part of."""
    written = " ".join(text.split())
    lowered = written.lower() if written.isascii() else written.translate(_LOWERED)
    if not _CUE.search(lowered):
        return None
    lowered = moments.with_dotted_dates(lowered)
    found = [
        one for one in moments.found_in(lowered) if not _is_something_else(one, written, lowered)
    ]
    found = moments.with_parts(found, lowered)
    reader = _Reader(lowered, found, today)
    for moment in found:
        try:
            reading = reader.read(moment)
        except (ValueError, OverflowError):  # Such as 31 June.
            continue
        if reading and (spans := [*filter(_is_usable, reading.spans)]):
            return Period(written[reading.start : reading.end].lower(), spans)
    return None


def is_mentioned_in(text: str) -> bool:
    """Say whether the text gives any time or length of time, however vague."""
    return not _OF_TIME.isdisjoint(re.findall("[a-z]+", text.lower())) or bool(_ANY.search(text))


def without_relative_words(text: str, found: Period | None) -> str:
    """A passage that says "last week" meant another week. One that says "March" may be the one."""
    if found is None or _ABSOLUTE.search(found.words):
        return text
    rest = re.sub(r"\s+".join(map(re.escape, found.words.split())), " ", text, flags=re.IGNORECASE)
    return rest if rest.strip() else text


class _Reader:
    """Reads a moment together with the words on either side of it."""

    def __init__(self, text: str, found: list[Moment], today: date) -> None:
        self._text, self._today = text, today
        # The longest at each place.
        by_length = sorted(found, key=lambda one: one.end - one.start)
        starting = {one.start: one for one in by_length}
        self._pairs: dict[int, tuple[Moment, str, Moment]] = {}
        for left in {one.end: one for one in by_length}.values():
            joiner = _JOINER.match(text, left.end)
            if joiner and (right := starting.get(joiner.end())):
                pair = left, joiner["word"] or "-", right
                self._pairs[left.end] = pair
                self._pairs.setdefault(right.end, pair)

    def read(self, moment: Moment) -> _Reading | None:
        if (pair := self._pairs.get(moment.end)) and (ranged := self._range(*pair)):
            return ranged
        if moment.kind not in _LEADS:
            return None
        return self._offset(moment) or self._bounded(moment) or self._alone(moment)

    def _before(self, moment: Moment, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self._text, max(0, moment.start - _REACH), moment.start)

    def _alone(self, moment: Moment) -> _Reading | None:
        lead = self._before(moment, _LEADS[moment.kind])
        if not lead or _GLUED.match(self._text, lead.start()):
            return None
        spans = moment.spans(self._today)
        if onwards := _ONWARDS.match(self._text, moment.end):
            return _Reading(lead.start(), onwards.end(), [self._from(s.first) for s in spans[:1]])
        return _Reading(lead.start(), moment.end, spans)

    def _bounded(self, moment: Moment) -> _Reading | None:
        """Read "before", "until", "after" or "since" it."""
        if not (bound := self._before(moment, _BOUND)):
            return None
        # "Before Friday" is most often a deadline.
        if moment.kind is Kind.WEEKDAY and (bound["before"] or bound["until"]):
            return None

        # The middle of March is no day, so both "before" and "after" it take it in.
        def reaching(span: Span) -> Span:
            if bound["until"] or (bound["before"] and moment.third in (MIDDLE, END)):
                return Span(BEGINNING, span.last)
            if bound["before"]:
                return Span(BEGINNING, span.first - _A_DAY)
            if bound["since"] or moment.third in (START, MIDDLE):
                return Span(span.first, max(span.last, self._today))
            return self._from(span.last + _A_DAY)

        return _Reading(bound.start(), moment.end, [*map(reaching, moment.spans(self._today)[:1])])

    def _offset(self, moment: Moment) -> _Reading | None:
        """Read "two days after", "the week before" or "the Friday before" it."""
        if not (offset := self._before(moment, _OFFSET)):
            return None
        fields = {name: value for name, value in offset.groupdict().items() if value}
        step = _A_DAY if fields["way"] == "after" else -_A_DAY

        def moved(span: Span) -> Span:
            is_from_last = moment.third == END or (step == _A_DAY and moment.third != START)
            edge = span.last if is_from_last else span.first
            if "count" in fields:
                return moments.around(edge + step * moments.days_in(fields), fields)
            length = moments.days_in(fields) if "unit" in fields else 7
            days = sorted(edge + step * away for away in range(1, length + 1))
            if named := fields.get("named"):
                wanted = WEEKDAYS[5:] if named == "weekend" else [named]
                days = [day for day in days if WEEKDAYS[day.weekday()] in wanted]
            return Span(days[0], days[-1])

        return _Reading(offset.start(), moment.end, [*map(moved, moment.spans(self._today))])

    def _range(self, left: Moment, joiner: str, right: Moment) -> _Reading | None:
        opening = self._before(left, _OPENING)
        opened_by, start = (opening["word"], opening.start()) if opening else ("", left.start)
        if _GLUED.match(self._text, start) or not _is_a_range(opened_by, left, joiner, right):
            return None
        left, right = _completed(left, right), _completed(right, left)
        spans = []
        for one, other in self._ends(left, right):
            one, other = sorted([left.narrowed(one), right.narrowed(other)])
            first = one.last + _A_DAY if opened_by == "after" else one.first
            last = other.first - _A_DAY if joiner.endswith("before") else max(one.last, other.last)
            spans.append(Span(first, last))
        return _Reading(start, right.end, spans)

    def _ends(self, left: Moment, right: Moment) -> list[tuple[Span, Span]]:
        """Return each reading of the two. An end with no year or week takes it from the other."""
        if right.comes_round:
            ahead = timedelta(6 if right.kind is Kind.WEEKDAY else 364)
            starts = left.wholes(self._today)
            return [(one, right.wholes(one.first + ahead)[0]) for one in starts]
        return [
            (one, other)
            for other in right.wholes(self._today)[:1]
            for one in left.wholes(other.last if left.comes_round else self._today)[:1]
        ]

    def _from(self, first: date) -> Span:
        return Span(first, max(first, self._today))


def _is_a_range(opened_by: str, left: Moment, joiner: str, right: Moment) -> bool:
    if joiner == "and" and opened_by != "between" and not _runs_on(left, right):
        return False
    if left.kind is Kind.NOW or (joiner.endswith("before") and opened_by not in ("after", "since")):
        return False
    if Kind.DAY in (left.kind, right.kind):
        days = [one.fields.get("day", "") for one in (left, right)]
        has_month = "month" in left.fields | right.fields
        return has_month and all(map(str.isdigit, days)) and int(days[0]) < int(days[1])
    return bool(opened_by) or not {left.kind, right.kind} & {Kind.YEAR, Kind.WEEKDAY, Kind.NOW}


def _runs_on(left: Moment, right: Moment) -> bool:
    """Say whether they are in a row, as in "March and April" and "Q1 and Q2"."""
    if "nth" in left.fields and "nth" in right.fields:
        return value_of(right.fields["nth"]) - value_of(left.fields["nth"]) == 1
    months = [one.fields.get("month", "")[:3] for one in (left, right) if "day" not in one.fields]
    return len(months) == 2 and all(months) and " ".join(months) in _MONTHS_IN_A_ROW


def _completed(end: Moment, other: Moment) -> Moment:
    """Give a bare day its month and year, as in "1 to 20 March" and "March 1-20, 2026"."""
    return end._replace(fields=other.fields | end.fields) if end.kind is Kind.DAY else end


def _is_something_else(moment: Moment, written: str, lowered: str) -> bool:
    if moment.kind is Kind.YEAR:
        return bool(_AMOUNT.match(lowered, moment.start))
    month = moment.fields.get("month", "")
    words = lowered[moment.start : moment.end].rstrip(".")
    if not month or not words.endswith(month) or moment.kind is Kind.DAY_IN_MAY:
        return False
    # A day makes it a date, unless it is a bare number that belongs to the words before it.
    is_led = _LED_DATE.search(lowered, max(0, moment.start - _REACH), moment.start)
    if "day" in moment.fields and (is_led or not words.partition(" ")[0].isdigit()):
        return False
    start = moment.start + len(words) - len(month)
    return month_names.is_a_name(written, lowered, start, moment.end)


def _is_usable(span: Span) -> bool:
    return _EARLIEST <= span.first <= span.last <= _LATEST


def _lowered(character: str) -> str:
    """Return one character for one, so that places in the text stay as they are."""
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    return "-" if unicodedata.category(character) == "Pd" else character.lower()[0]


_LOWERED = CharacterMap(_lowered)
