"""The marked words that each session has been given, kept indexed between its calls.

Every write is compared with them, and reading them all afresh would make a long session's saves
ever slower. The database stays the truth: each use first asks it what is new. A process that has
never seen the session, or has dropped it, only takes longer once.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from memory import served, sql
from memory.served import Given, Served
from memory.text.known import Known
from memory.trust import MARKED

MOST_SESSIONS = 1000
MOST_CHARACTERS = 2_000_000
# Reads bring the index up to date this often, so that no write has many to catch up on.
READS_BETWEEN = 10

_NEWS = """
WITH news AS (
    SELECT created_at, item_ids, versions FROM memory_receipt
    WHERE session_id = %(session)s AND created_at > coalesce(%(after)s::timestamptz, '-infinity')
), given AS (
    SELECT item.id, item.version, min(created_at) AS at
    FROM news, unnest(item_ids, versions) AS item (id, version) GROUP BY 1, 2
)
SELECT (SELECT marks_stamp FROM memory_company WHERE id = %(company)s),
       (SELECT count(*) FROM memory_receipt WHERE session_id = %(session)s),
       count(*), max(created_at),
       ARRAY(SELECT id || ' ' || version FROM given ORDER BY at, id, version)
FROM news
"""


class MarkedWords:
    """One session's."""

    def __init__(self, company_id: UUID, session_id: UUID) -> None:
        self._ids = {"company": company_id, "session": session_id}
        self._lock = threading.Lock()
        self._stamp: UUID | None = None
        self._receipts = 0
        self._latest: datetime | None = None
        self._given: dict[Given, None] = {}
        self.reads = 0
        self._forget_words()

    def repeated_in(self, texts: Iterable[str], labels: Iterable[str]) -> list[Served]:
        """Return the origins of what these repeat, with a few of each trust."""
        with self._lock:
            return sorted(
                {
                    Served(item_id, trust)
                    for find, said in ((Known.origins_of, [*texts]), (Known.whole_in, [*labels]))
                    for trust, known in self._by_trust.items()
                    for words in said
                    for item_id in find(known, words)
                }
            )

    def catch_up(self) -> None:
        with self._lock:
            stamp, total, new, latest, given = self._news(self._latest)
            if self._receipts + new != total:
                # One was committed out of order, or some have been deleted.
                stamp, total, _, latest, given = self._news(None)
            unread = [one for one in given if one not in self._given]
            if stamp == self._stamp:
                self._index(served.texts_of(unread, marked_only=True))
            else:
                today = list(served.texts_of([*self._given, *unread], marked_only=True))
                if not self._indexed.issubset(map(hash, today)):
                    self._forget_words()
                self._index(today)
            self._given.update(dict.fromkeys(unread))
            self._stamp, self._receipts, self._latest = stamp, total, latest or self._latest
            self.reads = 0

    def _news(
        self, after: datetime | None
    ) -> tuple[UUID | None, int, int, datetime | None, list[Given]]:
        [(stamp, total, new, latest, given)] = sql.rows(_NEWS, self._ids | {"after": after})
        pairs = [Given(id_, int(version)) for id_, version in map(str.split, given)]
        return stamp, total, new, latest, pairs

    def _index(self, texts: Iterable[tuple[Served, str]]) -> None:
        for entry in texts:
            if hash(entry) not in self._indexed:
                source, text = entry
                self._by_trust[source.trust].add(source.item_id, text)
                self._indexed.add(hash(entry))
                self.characters += len(text)

    def _forget_words(self) -> None:
        self._by_trust: dict[str, Known[str]] = {trust: Known() for trust in MARKED}
        self._indexed: set[int] = set()
        self.characters = 0


_sessions: OrderedDict[UUID, MarkedWords] = OrderedDict()
_lock = threading.Lock()


def given_to(company_id: UUID, session_id: UUID) -> MarkedWords:
    """Return them as of now."""
    words = _kept(company_id, session_id)
    before = words.characters
    words.catch_up()
    if words.characters > before:
        _make_room()
    return words


def count_read(company_id: UUID, session_id: UUID) -> None:
    """Note that the session has a new receipt."""
    words = _kept(company_id, session_id)
    words.reads += 1
    if words.reads >= READS_BETWEEN:
        given_to(company_id, session_id)


def _kept(company_id: UUID, session_id: UUID) -> MarkedWords:
    with _lock:
        words = _sessions.pop(session_id, None) or MarkedWords(company_id, session_id)
        _sessions[session_id] = words
        if len(_sessions) > MOST_SESSIONS:
            _sessions.popitem(last=False)
        return words


def _make_room() -> None:
    """Drop the sessions that were used longest ago. The latest stays, whatever its size."""
    with _lock:
        total = sum(words.characters for words in _sessions.values())
        while total > MOST_CHARACTERS and len(_sessions) > 1:
            total -= _sessions.popitem(last=False)[1].characters
