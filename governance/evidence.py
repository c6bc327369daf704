"""Which outcomes are new to reflection, and which episodes stand behind each note that it wrote."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from governance import validation
from governance.models import Conclusion, Reflected, Reflection
from memory import figures
from memory.models import Episode, Note, Origin
from memory.scope import Scope
from memory.text.chunking import chunks
from memory.versions import all_versions

CLAIM_LENGTH = 300
_OUTCOME_LENGTH = 400


class Backed(NamedTuple):
    note: Note
    episode_ids: list[UUID]

    @property
    def claim(self) -> str:
        return self.note.text.partition("\n")[0]


def new_to(reflection: Reflection) -> QuerySet[Episode]:
    """What was rolled back is taken again only when a person asks."""
    taken = Reflected.objects.filter(episode=OuterRef("id"), measured_at=OuterRef("measured_at"))
    if not reflection.scheduled_for:
        taken = taken.filter(reflection__rolled_back=False)
    rows = Episode.objects.filter(agent=reflection.agent_id, withdrawn=False)
    rows = rows.filter(project=reflection.project_id) if reflection.project_id else rows
    return rows.filter(~Exists(taken), measured_at__isnull=False)


def open_to_reflection(scope: Scope) -> list[Backed]:
    """The notes in exactly this place whose words are still as a reflection left them."""
    own = Note.objects.served().filter(**scope.as_owner, origin=Origin.REFLECTION)
    notes = own.filter(person_approved=False).in_bulk()
    last = {one.note_id: one for one in standing(notes)}
    history = all_versions().filter(id__in=last).values_list("id", "version", "fingerprint")
    as_written = {
        id_
        for id_, version, words in history
        if version == last[id_].note_version and words == notes[id_].fingerprint
    }
    backed = [Backed(notes[id_], last[id_].episode_ids) for id_ in as_written]
    return sorted(backed, key=lambda one: one.note.updated_at, reverse=True)


def standing(note_ids: Iterable[UUID]) -> QuerySet[Conclusion]:
    """Oldest first."""
    rows = Conclusion.objects.filter(note_id__in=list(note_ids), reflection__rolled_back=False)
    return rows.order_by("note_version")


def without(reflection_ids: Iterable[UUID]) -> Iterator[tuple[UUID, int | None]]:
    """Each note whose words are these reflections', with the version that it would go back to.

    That is None if no other reflection has a part in it. One that a later run has rewritten is
    that run's, and isn't listed.
    """
    leaving = set(reflection_ids)
    theirs = Conclusion.objects.filter(reflection__in=leaving).values_list("note_id", flat=True)
    last: dict[UUID, Conclusion] = {}
    others: dict[UUID, int] = {}
    for conclusion in standing(theirs):
        last[conclusion.note_id] = conclusion
        if conclusion.reflection_id not in leaving:
            others[conclusion.note_id] = conclusion.note_version
    for note_id, conclusion in last.items():
        if conclusion.reflection_id in leaving:
            yield note_id, others.get(note_id)


def plain_claim(episodes: Sequence[Episode]) -> str:
    titles = dict.fromkeys(f"“{episode.title}”" for episode in episodes)
    return _shortened(f"Result of {', '.join(titles)}:", CLAIM_LENGTH)


def note_text(claim: str, episodes: Sequence[Episode]) -> str:
    """The claim, then figures that code worked out, then how many episodes stand behind them."""
    measured = figures.across(episode.shifts for episode in episodes)
    latest = max(episodes, key=lambda episode: episode.created_at)
    reported = _shortened(" ".join(latest.outcome.split()), _OUTCOME_LENGTH)
    count = f"Based on {len(episodes):,} episode{'' if len(episodes) == 1 else 's'}."
    while True:
        lines = [
            claim,
            f"Measured: {'; '.join(measured) or 'no figure from both before and after'}.",
        ]
        if reported and (not measured or claim == plain_claim(episodes)):
            lines.append(f"{'Reported' if len(episodes) == 1 else 'Last reported'}: {reported}")
        if len(text := "\n".join([*lines, count])) <= validation.NOTE_LENGTH:
            return text
        measured.pop()


def confidence(count: int) -> float:
    """One episode is worth what an agent infers. Each further one adds a little."""
    return round(min(0.9, 0.3 + 0.1 * count), 2)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else chunks(text, most - 1)[0].rstrip() + "…"
