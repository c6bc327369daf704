"""Reads all of a company's words once, and says which rows hold what is sought."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from uuid import UUID

import regex
from django.db.models import F, Value

from governance.rules.erasure.changes import Cut, texts_in
from governance.rules.erasure.clues import Clues, Match
from governance.rules.erasure.places import PLACES, Place
from governance.rules.lineage import Family

_ROWS_AT_ONCE = 2000
_JSON = regex.compile(r'[\s[]*\{\s*"')
# The nearest brace on each side that isn't paired off on that side.
_OPENING = regex.compile(r"(?r)\{(?:[^{}]|\{[^{}]*+\})*+$")
_CLOSING = regex.compile(r"(?:[^{}]|\{[^{}]*+\})*+\}")


class Find(NamedTuple):
    """One string, in one column of one version of a row, that holds something sought."""

    place: Place
    row: str
    # 0 where there is no history.
    version: int
    subject: str
    column: str
    nth: int
    text: str
    matches: list[Match]

    def cut(self, *, whole_lines: bool) -> Cut:
        """Return where the words stand. With `whole_lines`, an id or a term takes its line."""
        spans = [
            _line_around(self.text, one) if whole_lines and not one.quote else (one.start, one.end)
            for one in self.matches
        ]
        where = (self.place.name, self.row, self.version, self.column)
        return Cut(*where, self.nth, len(self.text), sorted(spans))


# By the type and the id of the row that the preview lists.
Finds = dict[tuple[str, UUID], list[Find]]


def in_company(company_id: UUID, clues: Clues, *, besides: Family) -> Finds:
    """Return the finds in every version of every row that isn't going anyway."""
    found: Finds = defaultdict(list)
    for place in PLACES.values() if clues else ():
        _search(found, place, {place.company: company_id}, clues, besides.get(place.name, set()))
    return found


def in_rows(clues: Clues, rows: Mapping[str, Mapping[str, Any]]) -> Finds:
    """Return the finds in the rows that a filter for each type picks."""
    found: Finds = defaultdict(list)
    for name, match in rows.items():
        _search(found, PLACES[name], match, clues, set())
    return found


def _search(
    found: Finds, place: Place, match: Mapping[str, Any], clues: Clues, skipped: set[UUID]
) -> None:
    # An item's versions mostly say the same, and reading a text that matches takes longest.
    matched: dict[str, list[Match]] = {}
    listed_type = "import" if place.listed_as == "run" else place.name
    for row_id, listed_id, version, subject, at, *values in _rows(place, match):
        if row_id in skipped:
            continue
        for column, value in zip(place.columns, values, strict=True):
            for nth, text in enumerate(texts_in(value) if value else ()):
                if not (matches := matched.get(text) or clues.in_text(text)):
                    continue
                matched[text] = matches
                for one in matches:
                    if one.quote and one.quote.since and at < one.quote.since:
                        one.was_there_before(listed_id)
                where = (place, str(row_id), version, subject or "", column, nth)
                found[listed_type, listed_id].append(Find(*where, text, matches))


def _rows(place: Place, match: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    return (
        place.every_wording()
        .filter(**match)
        .order_by()
        .values_list(
            "id",
            F(place.listed_as),
            "version" if place.has_history else Value(0),
            place.subject or Value(""),
            "updated_at" if place.has_history else place.created_at,
            *place.columns,
        )
        .iterator(_ROWS_AT_ONCE)
    )


def _line_around(text: str, match: Match) -> tuple[int, int]:
    """Return its line or, in JSON, the inside of its record."""
    start, end = text.rfind("\n", 0, match.start) + 1, text.find("\n", match.end)
    end = len(text) if end < 0 else end
    first, last = (0, len(text)) if _JSON.match(text) else (start, end)
    opening = _OPENING.match(text, first, match.start)
    closing = _CLOSING.match(text, match.end, last)
    return (opening.start() + 1, closing.end() - 1) if opening and closing else (start, end)
