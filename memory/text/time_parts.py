"""Parts of a longer time in lower-case English, such as "late" or "the first half of" it."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from memory.text.number_words import COUNT, value_of

NTH = "first|second|third|fourth|1st|2nd|3rd|4th"
START, MIDDLE, END = range(3)
_THIRDS = {
    **dict.fromkeys(["early", "start", "beginning"], START),
    **dict.fromkeys(["mid", "middle"], MIDDLE),
    **dict.fromkeys(["late", "end"], END),
}
_PIECES = {"half": 2, "third": 3, "quarter": 4}
_DAYS = {"day": 1, "week": 7}
_PART = re.compile(
    rf"\b(?:(?P<since>{'|'.join(_THIRDS)}|{NTH})[ -](?:to|and|or)[ -](?:the )?)?"
    r"(?:(?P<third>early|mid|late|(?:start|beginning|middle|end)(?= of))"
    rf"|(?:(?P<nth>{NTH})|last|latter|final) (?:(?P<count>{COUNT}) )?"
    r"(?P<unit>half|quarter|week(?=s? (?:of|in) )|(?:day|month)(?=s? of ))s?)(?: of| in)?[ -]"
)
# "Who was late last week?" and "paid early in May" say nothing of when in the week or in May.
_MAY_BE_A_MANNER = re.compile(r"(?:early|late) (?:in|last|this|\S+ \w+ ago)\b")
_LEADS_TO_A_TIME = re.compile(r"(?:^|[,.?] |\b(?:from|since|until|till|to|by|before|after|of) )$")


class Part(NamedTuple):
    """A run of pieces, counted from 0. With no `first`, it is the piece that ends the whole."""

    first: int | None
    last: int | None
    unit: str
    # How many units make a piece.
    size: int

    def of(self, first: date, last: date) -> tuple[date, date]:
        """Return its first and last day within those of the whole."""
        days = (last - first).days + 1
        if days < _DAYS["week"]:
            return first, last
        months = round(days / 30.4) if first.day == 1 and days >= 28 else 0
        if pieces := _PIECES.get(self.unit, 0):
            by_months = bool(months) and months % pieces == 0
            length = (months if by_months else days) // pieces * self.size
        else:
            by_months = bool(months) and self.unit == "month"
            length = self.size * (1 if by_months else _DAYS.get(self.unit, 30))

        def day_at(place: int) -> date:
            if not by_months:
                return first + timedelta(place)
            years, month = divmod(first.month - 1 + place, 12)
            return date(first.year + years, month + 1, 1)

        if self.first is None or self.last is None:
            return max(first, day_at((months if by_months else days) - length)), last
        # The last piece also has the days that are left over.
        end = last if self.last + 1 == pieces else day_at((self.last + 1) * length) - timedelta(1)
        return day_at(self.first * length), min(end, last)


def found_in(text: str) -> Iterator[tuple[int, int, Part]]:
    """Yield where each starts, where the time that it is a part of would start, and the part."""
    for found in _PART.finditer(text):
        start, end = found.span()
        is_led = _LEADS_TO_A_TIME.search(text, max(0, start - 10), start)
        if is_led or not _MAY_BE_A_MANNER.match(text, start):
            yield start, end, _part(found)


def _place_of(word: str) -> int:
    """Return the place, from 0, that a word such as "second", "2nd" or "mid" gives."""
    return _THIRDS[word] if word in _THIRDS else int(value_of(word)) - 1


def _part(found: re.Match[str]) -> Part:
    unit, size = found["unit"] or "third", max(1, int(value_of(found["count"] or "")))
    if not (word := found["third"] or found["nth"]):
        return Part(None, None, unit, size)
    return Part(_place_of(found["since"] or word), _place_of(word), unit, size)
