"""The part that actions, episodes and reflections have in a withdrawal."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from governance.access.actor import Actor
from governance.actions.core import item_writes, notifications
from governance.actions.outcomes import recommending, reflected_notes
from governance.actions.oversight.reverters.base import ItemReverter, Part, Reverter
from governance.actions.sources import source_work
from governance.models import Batch, BatchItem, Conclusion, Reflection, Undoing
from governance.rules import evidence
from memory.models import Episode, Link, Note
from memory.versions import Version


class _Announced(ItemReverter):
    """For a type that people are notified of."""

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        notifications.settle(*(item.id for item in part.leaving))
        return super().apply(actor, batch, part)


class Actions(_Announced):
    def bring_back(self, actor: Actor, item: Any, sound: Version) -> str:
        item.withdrawn = False
        if item.waiting and recommending.waiting_twin(item):
            return "It has been recommended again since."
        return super().bring_back(actor, item, sound)


class Episodes(_Announced):
    """An older episode loses the outcome that came from the root."""

    restores = ("measured_at", "person_approved")


class Reflections(Reverter):
    def take_out(self, actor: Actor, row: Reflection) -> None:
        """Mark a reflection as rolled back, stopping it if it is under way."""
        if not row.finished_at:
            source_work.drop_job(row)
        row.rolled_back, row.finished_at = True, row.finished_at or timezone.now()
        row.save()

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        Reflection.objects.filter(id=item.item_id).update(rolled_back=False)
        return ""


def recount(actor: Actor, batch: Batch) -> None:
    """Once a run is out or back, each note that stays counts just the runs that stand."""
    theirs = Conclusion.objects.filter(reflection=batch.root_id)
    for backed in evidence.as_left(Note.objects.filter(id__in=theirs.values("note_id"))):
        note, episodes = backed.note, evidence.behind(backed.episode_ids)
        if not episodes:
            continue
        ids = {episode.id for episode in episodes}
        if _reword(actor, note, episodes):
            batch.items.filter(item_id=note.id).update(left_because="")
        every = Conclusion.objects.filter(note_id=note.id).values_list("episode_ids", flat=True)
        Link.objects.filter(from_id=note.id, to_id__in=set().union(*every) - ids).delete()
        item_writes.link_to_parents(actor, note, ids)


def follow_outcomes(actor: Actor, batch: Batch) -> None:
    """Correct the reflected notes whose words, or whose outcomes, the batch has moved in time."""
    changed = batch.items.values("item_id")
    reverted = batch.items.filter(item_type="episode", step=Undoing.REVERTED)
    citing = Conclusion.objects.filter(
        reflection__company=batch.company_id,
        episode_ids__overlap=list(reverted.values_list("item_id", flat=True)),
    )
    theirs = Conclusion.objects.filter(Q(note_id__in=changed) | Q(id__in=citing))
    reflected_notes.follow_outcomes(actor, theirs)


def _reword(actor: Actor, note: Note, episodes: list[Episode]) -> bool:
    last = list(evidence.standing([note.id]))[-1]
    text = note.history.get(version=last.note_version).text
    if evidence.corrected_since(episodes, last.created_at):
        text = evidence.note_text(evidence.plain_claim(episodes), episodes)
    elif set(last.episode_ids) != {episode.id for episode in episodes}:
        text = evidence.note_text(text.partition("\n")[0], episodes)
    return reflected_notes.reword(actor, note, text, episodes, evidence.RECOUNTED)
