"""Finds an id, a name or quoted words in a text, and says how sure each find is.

"Wants a full refund" is in many customers' notes, and "12" is in many rules. Erasing can't be
undone, so a find that could be chance is only ever offered.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import regex

from memory.text import particulars
from memory.text.characters import UNSPACED, normalize
from memory.text.repeats import Reading, Units, places, read, run_bounds
from memory.text.sentences import sentences

# Shorter words than these turn up inside other text by chance, so they match only a whole value.
SHORTEST_QUOTE = 12
# Words with no name among them, and in no quotation marks, are somebody's if they are this many.
_TELLING_RUN = 8
# Words that this many rows had before the customer did are a stock phrase.
_STOCK = 3
# Barring a figure or an address, this many words may be in a rule too: with a name, and without.
_NAMED_RUN, _PLAIN_RUN = 5, 11
# A run that many sought texts share, as a log's lines do, leads to only the first few of them.
_MOST_LED_TO = 2

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]"
# As in "cust-7-b" and "jo.ann@example.com", which may be another's id.
_JOINED_BEFORE = regex.compile(r"(?r)\w[-._@+]|_")
_JOINED_AFTER = regex.compile(r"[-._@+]\w|_")
_NAMES_SOMETHING = regex.compile(
    r"(?<=[\w,:] )(?!I\b|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?\b)\p{Lu}"
    r"|\w@\w|\d[\d -]{3,}\d|\p{L}\d|\d\p{L}"
)
# A tool's reply holds text as JSON writes it. Two spaces keep every position as it was.
_ESCAPED_SPACE = regex.compile(r"\\[nrt]")
_OPENING_QUOTES = frozenset("\"'“‘«„「")
_FIGURE_OR_ADDRESS = regex.compile(r"\d|\w@\w")
_CLOSING = regex.compile(r"[.!?。]*")


@dataclass(eq=False)
class Quote:
    """A text, a line or a sentence to look for."""

    text: str
    # Chance wouldn't put these words anywhere.
    telling: bool
    # When the customer first had them. None if they are to go whoever had them first.
    since: datetime | None
    # For each stretch of it that the company had before that, the rows that had it.
    earlier: dict[frozenset[str], set[object]] = field(default_factory=dict)

    @cached_property
    def length(self) -> int:
        return len(read(self.text).units)

    @cached_property
    def particulars(self) -> particulars.Particulars:
        return particulars.of(sentences(self.text))


class Match(NamedTuple):
    start: int
    end: int
    telling: bool
    # None for an id or a term.
    quote: Quote | None = None
    # What matched, and whether it is so particular that no rule would say the same by chance.
    words: frozenset[str] = frozenset()
    personal: bool = True

    def was_there_before(self, row: object) -> None:
        """Note that a row had these words before the customer did."""
        if self.quote and len(rows := self.quote.earlier.setdefault(self.words, set())) < _STOCK:
            rows.add(row)

    @property
    def is_theirs_first(self) -> bool:
        return not self._earlier_rows()

    @property
    def is_stock_phrase(self) -> bool:
        return len(self._earlier_rows()) >= _STOCK

    def _earlier_rows(self) -> set[object]:
        """Return those that had all of these words, and not just a common opening."""
        earlier = self.quote.earlier.items() if self.quote else ()
        return {row for words, rows in earlier if self.words <= words for row in rows}


class Clues:
    """An index of what is sought, so that one reading of a text finds all of it."""

    def __init__(self) -> None:
        self._terms: list[tuple[regex.Pattern[str], bool]] = []
        self._whole: dict[str, Quote] = {}
        self._by_run: dict[Units, set[Quote]] = defaultdict(set)
        self._led_to: dict[Units, list[Quote]] = defaultdict(list)
        # Those too short for a run, by their longest word.
        self._short: dict[str, list[tuple[Units, Quote]]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._terms or self._whole)

    def add_term(self, term: str, *, telling: bool = True) -> None:
        """Look for it as whole words, in any case and with any spacing."""
        plain = term.replace("\u2019", "'")
        spellings = {normalize("NFC", plain), normalize("NFD", plain), plain.replace("'", "\u2019")}
        for form in {form for spelling in spellings for form in _as_json_writes(spelling)}:
            words = r"\s+".join(map(regex.escape, form.split()))
            before = f"(?<!{_LETTER})" if regex.match(_LETTER, form[0], regex.V1) else ""
            after = f"(?!{_LETTER})" if regex.match(_LETTER, form[-1], regex.V1) else ""
            self._terms.append((regex.compile(before + words + after, regex.I | regex.V1), telling))

    def add_citation(self, words: str) -> None:
        """Look for exactly these words, however few."""
        if words.strip():
            self._add(words.strip(), True, None, shortest=1)

    def add_id(self, subject: str) -> None:
        self.add_term(subject, telling=means_something(subject))

    def add_words(self, text: str, *, since: datetime | None = None) -> None:
        """Look for a text, its lines and its sentences. Add the earliest first.

        With `since` they are a customer's, and short everyday words among them are doubtful.
        """
        lines = [text.strip(), *map(str.strip, text.split("\n"))]
        for line in lines:
            if len(line) >= SHORTEST_QUOTE or (line == lines[0] and line and since is None):
                self._add(line, since is None or _is_telling(line), since)
        for sentence in sentences(text):
            if len(sentence) >= SHORTEST_QUOTE and _NAMES_SOMETHING.search(sentence):
                self._add(sentence, True, since)

    def in_text(self, text: str) -> list[Match]:
        text = _ESCAPED_SPACE.sub("  ", text) if "\\" in text else text
        found = [
            Match(*one.span(), telling and not _is_joined(text, *one.span()))
            for term, telling in self._terms
            for one in term.finditer(text)
        ]
        if quote := self._whole.get(text.strip().casefold()):
            words = frozenset(read(text).units)
            return [*found, Match(0, len(text), quote.telling, quote, words)]
        return [*found, *self._quotes_in(text)] if self._whole else found

    def _add(
        self, text: str, telling: bool, since: datetime | None, shortest: int = SHORTEST_QUOTE
    ) -> None:
        if text.casefold() in self._whole:
            return
        quote = self._whole[text.casefold()] = Quote(text, telling, since)
        for form in _as_json_writes(text) if len(text) >= shortest else ():
            reading = read(_ESCAPED_SPACE.sub("  ", form))
            rarest = min(sorted(reading.runs), key=lambda run: len(self._by_run[run]), default=None)
            for run in reading.runs:
                self._by_run[run].add(quote)
                if run == rarest or len(self._led_to[run]) < _MOST_LED_TO:
                    self._led_to[run].append(quote)
            if reading.units and not reading.runs:
                self._short[max(reading.units, key=len)].append((reading.units, quote))

    def _quotes_in(self, text: str) -> Iterator[Match]:
        reading = read(text)
        stretches = [*self._short_in(reading), *self._runs_in(reading)]
        at = places(text) if stretches else []
        names = cache(lambda start, end: _NAMES_SOMETHING.search(text[start:end]) is not None)
        for first, stop, quote in stretches:
            start, end = at[first][0], at[stop - 1][1]
            in_quotes, length = text[start - 1 : start] in _OPENING_QUOTES, stop - first
            if length >= quote.length:
                closing = _CLOSING.match(text, end) if quote.text[-1] in ".!?。" else None
                end, telling = closing.end() if closing else end, quote.telling or in_quotes
            elif names(start, end):
                telling = not _is_template(text, quote)
            elif _is_template(text, quote):
                continue
            else:
                telling = length >= _TELLING_RUN or in_quotes
            longest_by_chance = _NAMED_RUN if names(start, end) else _PLAIN_RUN
            personal = length > longest_by_chance or _FIGURE_OR_ADDRESS.search(text, start, end)
            words = frozenset(reading.units[first:stop])
            yield Match(start, end, telling, quote, words, bool(personal or quote.since is None))

    def _short_in(self, reading: Reading) -> Iterator[tuple[int, int, Quote]]:
        for word in self._short.keys() & reading.units:
            for units, quote in self._short[word]:
                if " ".join(units) in reading.phrase:
                    for first in range(len(reading.units)):
                        if reading.units[first : first + len(units)] == units:
                            yield first, first + len(units), quote

    def _runs_in(self, reading: Reading) -> Iterator[tuple[int, int, Quote]]:
        """Give each stretch of units that a quote shares, as long as it goes."""
        shared = filter(self._led_to.__contains__, reading.runs)
        if not (candidates := {quote for run in shared for quote in self._led_to[run]}):
            return
        stretches: dict[Quote, list[list[int]]] = defaultdict(list)
        for first, stop in run_bounds(reading.weights):
            for quote in candidates & self._by_run.get(reading.units[first:stop], set()):
                if stretches[quote] and first < stretches[quote][-1][1]:
                    stretches[quote][-1][1] = stop
                else:
                    stretches[quote].append([first, stop])
        for quote, bounds in stretches.items():
            yield from ((first, stop, quote) for first, stop in bounds)


def means_something(subject: str) -> bool:
    """Say whether an id is too long to be an everyday word or number by chance."""
    plain = "".join(filter(str.isalnum, subject))
    return len(plain) >= (6 if plain.isdigit() else 5 if plain.isalpha() else 4)


def _is_telling(text: str) -> bool:
    return len(read(text).units) >= _TELLING_RUN or _NAMES_SOMETHING.search(text) is not None


def _is_template(text: str, quote: Quote) -> bool:
    """Say whether they are one form of words about different things."""
    return particulars.differ(_particulars_of(text), quote.particulars)


@lru_cache(maxsize=1)
def _particulars_of(text: str) -> particulars.Particulars:
    return particulars.of(sentences(text))


def _is_joined(text: str, start: int, end: int) -> bool:
    return bool(_JOINED_BEFORE.match(text, 0, start) or _JOINED_AFTER.match(text, end))


def _as_json_writes(text: str) -> set[str]:
    return {text, json.dumps(text)[1:-1]} if not text.isascii() else {text}
