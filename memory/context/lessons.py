"""Orders lessons for a piece of work, when they don't all fit."""

from collections.abc import Sequence

import numpy as np

from memory.context.items import interleaved
from memory.models.note import LESSON_KINDS
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.query import Query
from memory.search.rows import Numbers
from memory.trust import rank

WEIGHED = 300
# Lessons this alike, once what all of them share is taken out, teach the same thing.
_ALIKE = 0.5


def for_work(scope: Scope, work: Query, matched: Sequence[str], most: int) -> list[str]:
    """Return ids, best first. `matched` are the lessons that a search for the work has found.

    Work is told in a case's words and a lesson in general ones, so meaning counts most.
    """
    wanted = Filters(kinds=LESSON_KINDS)
    found = work.most_particular(scope, wanted, max(WEIGHED, most))
    if not found:
        return [
            *dict.fromkeys([*matched, *(str(h.item_id) for h in work.run(scope, wanted, most))])
        ]
    ids, trusts, vectors = zip(*found, strict=True)
    firsts, repeats = _apart_from_repeats(np.stack(vectors), [*map(rank, trusts)], most)
    # One with no vector yet, or that only a rare word finds, takes turns with the rest.
    unweighed = [id_ for id_ in matched if id_ not in ids]
    by_meaning = [ids[place] for place in firsts]
    return [*interleaved([by_meaning, unweighed]), *(ids[place] for place in repeats)][:most]


def _apart_from_repeats(
    vectors: Numbers, ranks: list[int], most: int
) -> tuple[list[int], list[int]]:
    """Return the places of those that no better one repeats, and of the rest.

    A lesson is never held back for a less trusted one.
    """
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    is_repeat, trust_ranks = np.zeros(len(units), bool), np.array(ranks)
    firsts: list[int] = []
    for place in range(len(units)):
        if not is_repeat[place] and len(firsts) < most:
            firsts.append(place)
            is_repeat |= (units @ units[place] > _ALIKE) & (trust_ranks >= ranks[place])
    return firsts, sorted({*range(len(units))} - {*firsts})
