"""Notes that say nearly the same thing. They are reported, never merged."""

from uuid import UUID

from memory.scope import Scope
from memory.search import candidates
from memory.text.keywords import overlap

SIMILAR = 0.5


def similar_notes(scope: Scope, text: str, *, but: UUID | None = None) -> list[UUID]:
    """Up to three of the notes that this scope reads, the closest first."""
    found = candidates.near_copies(scope, text, most=6)
    scored = [(overlap(text, other), note_id) for note_id, other in found if note_id != but]
    scored.sort(reverse=True)
    return [note_id for score, note_id in scored[:3] if score >= SIMILAR]
