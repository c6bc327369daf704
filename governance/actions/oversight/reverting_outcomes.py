"""The part that actions, episodes and reflections have in a withdrawal."""

from django.db.models import Min, Q
from django.utils import timezone

from governance.access.actor import Actor
from governance.actions.core import item_writes
from governance.actions.outcomes import recommending, reflected_notes
from governance.actions.oversight import reverted_items
from governance.actions.sources import source_work
from governance.models import Batch, BatchItem, Conclusion, Reflection, Undoing
from governance.rules import evidence
from governance.rules.lineage import Family
from memory.models import Action, Change, Episode, Link, Note, Session
from memory.versions import Version, all_versions, apply_late_marks

_OUTCOME = ("outcome", "metrics_before", "metrics_after", "measured_at", "person_approved")


def reported_by(family: Family) -> list[Version]:
    """Return each older episode's first version that one of the family's sessions wrote."""
    theirs = all_versions(Episode).filter(session_id__in=family["session"]).order_by()
    first = theirs.exclude(id__in=family["episode"]).values_list("id").annotate(Min("version"))
    return [all_versions(Episode).get(id=id_, version=version) for id_, version in first]


def plan(family: Family) -> list[tuple[Episode, Version]]:
    """Return each episode that loses an outcome, with the version that it goes back to."""
    undone = []
    for bad in reported_by(family):
        episode = Episode.objects.select_related("agent").get(id=bad.id)
        withdrawn = Session.objects.filter(agent=episode.agent_id, withdrawn=True).values("id")
        spoiled = episode.history.filter(session_id__in=withdrawn).values("measured_at")
        earlier = episode.history.filter(version__lt=bad.version)
        sound = earlier.exclude(measured_at__in=spoiled.exclude(measured_at=None)).latest("version")
        if not episode.withdrawn:
            undone.append((episode, sound))
    return undone


def return_to(actor: Actor, episode: Episode, version: Version, how: Change) -> None:
    """Give the episode this version's outcome and trust, bar what has been marked since."""
    apply_late_marks([version])
    for name in (*_OUTCOME, "trust", "trust_reason"):
        setattr(episode, name, getattr(version, name))
    item_writes.save(actor, episode, how)


def put_action_back(actor: Actor, item: BatchItem) -> str:
    action = Action.objects.get(id=item.item_id)
    action.withdrawn = False
    if action.waiting and recommending.waiting_twin(action):
        return "It has been recommended again since."
    item_writes.save(actor, action, Change.PUT_BACK)
    return ""


def put_episode_back(actor: Actor, item: BatchItem) -> str:
    episode = Episode.objects.get(id=item.item_id)
    if item.step == Undoing.WITHDRAWN:
        episode.withdrawn = False
        item_writes.save(actor, episode, Change.PUT_BACK)
    elif why := reverted_items.obstacle(item, episode, _OUTCOME):
        return why
    else:
        return_to(actor, episode, reverted_items.before(item, episode), Change.PUT_BACK)
    return ""


def roll_back(actor: Actor, reflection: Reflection) -> None:
    """Mark a reflection as rolled back, stopping it if it is under way."""
    reflection.refresh_from_db()
    if not reflection.finished_at:
        source_work.drop_job(reflection)
    reflection.rolled_back, reflection.finished_at = True, reflection.finished_at or timezone.now()
    reflection.save()


def put_reflection_back(actor: Actor, item: BatchItem) -> str:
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
