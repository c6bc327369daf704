"""How rare each term is, judged from a sample, and so which matches are worth fetching."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from memory.search.candidates import SAMPLE
from memory.search.rows import Numbers, Rows, has_terms
from memory.search.terms import Term

# How many matches are fetched for ranking, and how many index entries are read to pair up the
# terms that are too common to fetch alone.
MATCHES = 1000
PAIRED = 20_000


@dataclass(frozen=True)
class Census:
    passages: float
    mean_length: float
    # How many passages have each term.
    counts: Numbers
    # False for a stop word, and for a second form of an earlier term.
    counted: Numbers

    @classmethod
    def of(cls, sample: Rows, stems: Sequence[str]) -> "Census":
        share = 1.0
        if len(sample) == SAMPLE:
            highest = int.from_bytes(max(sample["item_id"].tolist()))
            share = max(highest / 2**128, 1e-6)
        return cls(
            passages=len(sample) / share,
            mean_length=max(1.0, float(sample["length"].mean())) if len(sample) else 1.0,
            counts=has_terms(sample["terms"], len(stems)).sum(axis=0) / share,
            counted=np.array([bool(s) and s not in stems[:n] for n, s in enumerate(stems)], bool),
        )

    @property
    def weights(self) -> Numbers:
        """BM25's inverse document frequency."""
        others = np.maximum(self.passages - self.counts, 0)
        return np.log1p((others + 0.5) / (self.counts + 0.5)) * self.counted

    def rarest(self) -> tuple[list[int], list[int]]:
        """The terms whose matches can all be fetched, and the others. Each has its rarest first."""
        terms = [int(term) for term in np.argsort(self.counts, kind="stable") if self.counted[term]]
        fitting = int((np.cumsum(self.counts[terms]) <= MATCHES).sum())
        return terms[:fitting], terms[fitting:]

    def worth_fetching(self, terms: Sequence[Term]) -> str:
        """A query for the rare terms, and for pairs of common ones that seldom meet."""
        rare, common = self.rarest()
        wanted = [f"({terms[term].query})" for term in rare]
        paired = common[: int((np.cumsum(self.counts[common]) <= PAIRED).sum())]
        left = float(MATCHES - self.counts[rare].sum()) + MATCHES / 3
        for first, second in sorted(
            combinations(paired, 2), key=lambda pair: self.counts[[*pair]].prod()
        ):
            left -= self.counts[first] * self.counts[second] / self.passages
            if left < 0:
                break
            wanted.append(f"({terms[first].query}) & ({terms[second].query})")
        return " | ".join(wanted)

    def with_exact_counts(self, matches: Rows) -> "Census":
        """A sample says little about a rare term, but all of its matches are here now."""
        rare, counts = self.rarest()[0], self.counts.copy()
        counts[rare] = has_terms(matches["terms"], len(counts)).sum(axis=0)[rare]
        return Census(self.passages, self.mean_length, counts, self.counted)
