"""An index of texts, which finds those that new words copy or quote.

It applies the rule of `repeats`, except that a shared run doesn't count between sentences whose
`particulars` differ.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from heapq import nsmallest
from itertools import accumulate, chain, islice
from typing import Generic, TypeVar

from memory.text import particulars
from memory.text.repeats import read, run_bounds
from memory.text.sentences import sentences

K = TypeVar("K", bound=Hashable)

# However often a sentence has been copied, a new copy owes it to the first few that had it.
MOST_ORIGINS = 3
# A run that more sentences than this share is a template's, and adds no more of them. A copy of
# one is still found, as a whole or by the runs that hold its particulars.
_MOST_SHARING = 100

Sentences = tuple[str, ...]


class _Stretch(Generic[K]):
    """A sentence, or the few that one run spans, with the keys of the texts that have it."""

    def __init__(self, said: Sentences) -> None:
        self.said = said
        self.keys: dict[K, None] = {}

    @cached_property
    def particulars(self) -> particulars.Particulars:
        return particulars.of(self.said)


class Known(Generic[K]):
    """Texts under keys. Add the earliest first."""

    def __init__(self, texts: Iterable[tuple[K, str]] = ()) -> None:
        self._order: dict[K, int] = {}
        self._stretches: dict[Sentences, _Stretch[K]] = {}
        self._by_run: defaultdict[int, list[_Stretch[K]]] = defaultdict(list)
        self._phrases: defaultdict[str, dict[K, None]] = defaultdict(dict)
        # Those too short for a run can only stand whole.
        self._short: set[str] = set()
        for key, text in texts:
            self.add(key, text)

    def add(self, key: K, text: str) -> None:
        reading = read(text)
        self._order.setdefault(key, len(self._order))
        self._phrases[reading.phrase][key] = None
        if reading.can_stand_whole and not reading.runs:
            self._short.add(reading.phrase)
        for said, runs in _runs_by_stretch(text).items():
            if (stretch := self._stretches.get(said)) is None:
                stretch = self._stretches[said] = _Stretch(said)
                for run in runs:
                    if len(sharing := self._by_run[run]) < _MOST_SHARING:
                        sharing.append(stretch)
            stretch.keys[key] = None

    def repeated_in(self, text: str) -> set[K]:
        """Return the key of every text that this one repeats."""
        return {key for holders in self._matches(text) for keys in holders for key in keys}

    def origins_of(self, text: str) -> set[K]:
        """Return the earliest few keys for each thing that the text repeats.

        Links are made from these, so that they grow in step with what is written.
        """
        return {key for holders in self._matches(text) for key in self._earliest(holders)}

    def whole_in(self, label: str) -> set[K]:
        """Return the origins of short texts that a label holds. Sharing a name is no repeat."""
        return {key for held in self._short_in(label) for key in self._earliest(held)}

    def _matches(self, text: str) -> Iterator[list[dict[K, None]]]:
        """For each thing that the text repeats, the keys of those that have it."""
        if not self._order:
            return
        reading = read(text)
        yield from self._short_in(text)
        if reading.can_stand_whole and not reading.runs:
            yield [keys for phrase, keys in self._phrases.items() if reading.phrase in phrase]
        for said, runs in _runs_by_stretch(text).items():
            new, same = _Stretch[K](said), self._stretches.get(said)
            sharing = {*chain.from_iterable(self._by_run.get(run, ()) for run in runs)}
            yield [
                old.keys
                for old in (sharing | {same} if same else sharing)
                if not particulars.differ(new.particulars, old.particulars)
            ]

    def _short_in(self, text: str) -> list[list[dict[K, None]]]:
        phrase = read(text).phrase if self._short else ""
        return [[self._phrases[short]] for short in self._short if short in phrase]

    def _earliest(self, holders: list[dict[K, None]]) -> list[K]:
        firsts = {key for keys in holders for key in islice(keys, MOST_ORIGINS)}
        return nsmallest(MOST_ORIGINS, firsts, key=self._order.__getitem__)


def _runs_by_stretch(text: str) -> dict[Sentences, set[int]]:
    """Return the runs of each stretch, as hashes, which take less memory than words."""
    if not (runs := read(text).runs):
        return {}
    if len(said := sentences(text)) == 1:
        return {(said[0],): set(map(hash, runs))}
    readings = [read(sentence) for sentence in said]
    units = tuple(unit for reading in readings for unit in reading.units)
    ends = list(accumulate(len(reading.units) for reading in readings))
    found: dict[Sentences, set[int]] = defaultdict(set)
    for start, stop in run_bounds([weight for one in readings for weight in one.weights]):
        spanned = range(bisect_right(ends, start), bisect_right(ends, stop - 1) + 1)
        found[tuple(said[at] for at in spanned)].add(hash(units[start:stop]))
    return found
