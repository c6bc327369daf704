"""Blends the keyword and meaning scores into one ranking."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from memory.search.candidates import Candidate


class Hit(NamedTuple):
    id_text: str
    score: float
    type: str
    passage_id: int

    @property
    def item_id(self) -> UUID:
        return UUID(self.id_text)


def fuse(
    by_keyword: Sequence[Candidate], by_meaning: Sequence[Candidate], model: str | None
) -> list[Hit]:
    """Scale each list to 0..1 and average them, newest first among equals.

    A passage that has no vector yet counts its keyword score twice, or it would sink.
    """
    keyword = _scaled(by_keyword, floor=0)
    meaning = _scaled(by_meaning, floor=min((found.score for found in by_meaning), default=0))
    for found in by_keyword:
        if found.embedded_with != model:
            meaning[found.item_id] = keyword[found.item_id]
    times = {found.item_id: found.at for found in (*by_keyword, *by_meaning)}
    best = {found.item_id: found for found in (*by_meaning[::-1], *by_keyword[::-1])}
    hits = [
        Hit(item, (keyword.get(item, 0) + meaning.get(item, 0)) / 2, found.type, found.passage_id)
        for item, found in best.items()
    ]
    return sorted(hits, key=lambda hit: (hit.score, times[hit.id_text], hit.id_text), reverse=True)


def _scaled(found: Sequence[Candidate], floor: float) -> dict[str, float]:
    span = max((candidate.score for candidate in found), default=0) - floor
    # Reversed, so that an item with several passages keeps its best.
    return {
        candidate.item_id: (candidate.score - floor) / span if span else 1.0
        for candidate in reversed(found)
    }
