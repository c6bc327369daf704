"""Which outcomes are new to reflection, and which episodes stand behind each note that it wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from governance.lib import validation
from governance.models import Batch, Conclusion, Reflected, Reflection
from memory import figures
from memory.models import ActorType, Episode, Link, LinkKind, Note, Origin, Status
from memory.scope import Scope
from memory.text.chunking import chunks
from memory.text.cleaning import lesson_fingerprint
from memory.versions import Version, all_versions

# The reasons of the versions that reflection writes, by which they are known again.
CONCLUDED = "Concluded by a reflection."
REVISED = "A reflection had more to go on."
RECOUNTED = "A reflection was rolled back or put back."
FOLLOWED = "An outcome behind it was corrected."

CLAIM_LENGTH = 300
_OUTCOME_LENGTH = 400
_PLAIN = "Result of "


class Backed(NamedTuple):
    note: Note
    episode_ids: list[UUID]

    @property
    def claim(self) -> str:
        return self.note.text.partition("\n")[0]


def new_to(reflection: Reflection) -> QuerySet[Episode]:
    """What was rolled back is taken again only when a person asks."""
    taken = Reflected.objects.filter(
        ~Exists(_lost()),
        episode=OuterRef("id"),
        measured_at=OuterRef("measured_at"),
    )
    if not reflection.scheduled_for:
        taken = taken.filter(reflection__rolled_back=False)
    came_with_a_note = Link.objects.filter(
        Exists(Note.objects.filter(id=OuterRef("from_id"), origin=Origin.IMPORT)),
        kind=LinkKind.DERIVED_FROM,
        to_id=OuterRef("id"),
        created_at__gte=OuterRef("measured_at"),
    )
    rows = Episode.objects.filter(agent=reflection.agent_id, withdrawn=False)
    rows = rows.filter(project=reflection.project_id) if reflection.project_id else rows
    return rows.filter(~Exists(taken), ~Exists(came_with_a_note), measured_at__isnull=False)


def _lost() -> QuerySet[Conclusion]:
    """The note that took an outcome was withdrawn with something else, such as another episode."""
    for_itself = Batch.objects.filter(root_id=OuterRef("note_id"), put_back_at=None)
    return Conclusion.objects.filter(
        Exists(Note.objects.filter(id=OuterRef("note_id"), status=Status.WITHDRAWN)),
        ~Exists(for_itself),
        reflection=OuterRef("reflection"),
        reflection__rolled_back=False,
        episode_ids__contains=[OuterRef("episode")],
    )


def open_to_reflection(scope: Scope) -> list[Backed]:
    """Return the reflected notes in exactly this place, the last changed first."""
    return as_left(Note.objects.filter(**scope.as_owner))


def as_left(among: QuerySet[Note]) -> list[Backed]:
    """The notes whose words are still as a reflection left them."""
    own = among.filter(origin=Origin.REFLECTION, person_approved=False)
    notes = (own & Note.objects.served()).in_bulk()
    written = set(_written(notes).values_list("id", "fingerprint"))
    counted = _counted([id_ for id_, note in notes.items() if (id_, note.fingerprint) in written])
    backed = [Backed(notes[id_], list(episodes)) for id_, episodes in counted.items()]
    return sorted(backed, key=lambda one: one.note.updated_at, reverse=True)


def _counted(note_ids: list[UUID]) -> dict[UUID, dict[UUID, None]]:
    """Return each note's episodes: those that a run which still stands brought to it."""
    conclusions = list(standing(note_ids))
    runs = Reflected.objects.filter(reflection__in={one.reflection_id for one in conclusions})
    took = set(runs.values_list("reflection", "episode"))
    counted: dict[UUID, dict[UUID, None]] = defaultdict(dict)
    for one in conclusions:
        brought = [id_ for id_ in one.episode_ids if (one.reflection_id, id_) in took]
        counted[one.note_id] |= dict.fromkeys(brought)
    return counted


def _written(note_ids: Iterable[UUID]) -> QuerySet[Version]:
    theirs = all_versions().filter(id__in=list(note_ids), changed_by_type=ActorType.SYSTEM)
    return theirs.filter(change_reason__in=[CONCLUDED, REVISED, RECOUNTED, FOLLOWED])


def worded_at(note: Note) -> datetime:
    """Return when Minutebook last wrote the words that a note of `as_left` has."""
    same = _written([note.id]).filter(fingerprint=note.fingerprint)
    at: datetime = same.latest("version").updated_at
    return at


def corrected_since(episodes: Sequence[Episode], at: datetime) -> bool:
    """Say whether any of these has another outcome now than it had at that time."""
    past = all_versions(Episode).filter(id__in=[one.id for one in episodes], updated_at__lte=at)
    then = dict(past.order_by("version").values_list("id", "measured_at"))
    return any(then.get(one.id, one.measured_at) != one.measured_at for one in episodes)


def citing(episode: Episode | Version) -> QuerySet[Conclusion]:
    return Conclusion.objects.filter(
        reflection__agent=episode.agent_id, episode_ids__contains=[episode.id]
    )


def out_of_reach(episode: Episode) -> list[Note]:
    """Return the served notes from this episode that someone has reworded or checked.

    They are that writer's now, so they don't follow a correction.
    """
    theirs = citing(episode).filter(reflection__rolled_back=False).values("note_id")
    served = Note.objects.served().filter(id__in=theirs)
    following = [one.note.id for one in as_left(served)]
    return list(served.exclude(id__in=following).select_related("agent").order_by("created_at"))


def merely_following(episode: Version) -> list[Version]:
    """Return each note's first version to follow this outcome, if no run has built on that."""
    drawn = sorted(drawing_on(episode, episode.updated_at), key=lambda one: -one.version)
    built_on = {one.id for one in drawn if one.change_reason != FOLLOWED}
    return list({one.id: one for one in drawn if one.id not in built_on}.values())


def drawing_on(episode: Episode | Version, since: datetime) -> list[Version]:
    """The versions of notes that may hold what the episode has said since then.

    Links don't tell. One is older than a corrected outcome, and goes when a run is rolled back.
    """
    first = dict(citing(episode).order_by("-note_version").values_list("note_id", "note_version"))
    written = _written(first).filter(updated_at__gte=since)
    return [version for version in written if version.version >= first[version.id]]


def behind(episode_ids: Iterable[UUID]) -> list[Episode]:
    """Return the episodes that still have an outcome to count, oldest first."""
    rows = Episode.objects.filter(id__in=episode_ids, withdrawn=False, measured_at__isnull=False)
    return list(rows.select_related("agent").order_by("created_at", "id"))


def standing(note_ids: Iterable[UUID]) -> QuerySet[Conclusion]:
    """Oldest first."""
    rows = Conclusion.objects.filter(note_id__in=list(note_ids), reflection__rolled_back=False)
    return rows.order_by("note_version")


def without(reflection_ids: Iterable[UUID]) -> Iterator[tuple[UUID, int | None]]:
    """Give each note whose words are these reflections', and the version that it would go back to.

    That is None if no other reflection has a part in it. One that a later run has rewritten is only
    counted again, and one that a person has reworded or checked is theirs. Neither is listed.
    """
    leaving = set(reflection_ids)
    touched = Conclusion.objects.filter(reflection__in=leaving).values("note_id")
    theirs = Note.objects.filter(id__in=touched, person_approved=False).values_list("id", flat=True)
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
    titles: dict[str, str] = {}
    for episode in episodes:
        titles.setdefault(lesson_fingerprint(episode.title), f"“{episode.title}”")
    return _shortened(f"{_PLAIN}{', '.join(titles.values())}:", CLAIM_LENGTH)


def note_text(claim: str, episodes: Sequence[Episode]) -> str:
    """The claim, then figures that code worked out, then how many episodes stand behind them."""
    # It names the actions, so it changes with them.
    is_plain = claim.startswith(f"{_PLAIN}“")
    claim = plain_claim(episodes) if is_plain else claim
    measured = figures.across(episode.shifts for episode in episodes)
    latest = max(episodes, key=lambda episode: episode.created_at)
    reported = _shortened(" ".join(latest.outcome.split()), _OUTCOME_LENGTH)
    count = f"Based on {len(episodes):,} episode{'' if len(episodes) == 1 else 's'}."
    while True:
        lines = [
            claim,
            f"Measured: {'; '.join(measured) or 'no figure from both before and after'}.",
        ]
        if reported and (not measured or is_plain):
            lines.append(f"{'Reported' if len(episodes) == 1 else 'Last reported'}: {reported}")
        if len(text := "\n".join([*lines, count])) <= validation.NOTE_LENGTH:
            return text
        measured.pop()


def confidence(count: int) -> float:
    """One episode is worth what an agent infers. Each further one adds a little."""
    return round(min(0.9, 0.3 + 0.1 * count), 2)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else chunks(text, most - 1)[0].rstrip() + "…"
