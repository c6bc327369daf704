"""The part that actions, episodes and reflections have in a withdrawal."""

from uuid import UUID

from django.db.models import Min
from django.utils import timezone

from governance import evidence
from governance.access.actor import Actor
from governance.actions import notifications, recommending, recording, source_work
from governance.lineage import Family
from governance.models import BatchItem, Conclusion, Reflection, Step
from memory.models import Action, Change, Episode, Link, Session
from memory.trust import lowest
from memory.versions import Version, all_versions

_OUTCOME = ("outcome", "metrics_before", "metrics_after", "measured_at", "person_approved")


def reported_by(family: Family) -> list[Version]:
    """Each older episode's first version that one of the family's sessions wrote."""
    theirs = all_versions(Episode).filter(session_id__in=family["session"]).order_by()
    first = theirs.exclude(id__in=family["episode"]).values_list("id").annotate(Min("version"))
    return [all_versions(Episode).get(id=id_, version=version) for id_, version in first]


def plan(family: Family) -> list[tuple[Episode, Version]]:
    """Each episode that loses an outcome, with the version that it goes back to."""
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


def withdraw(actor: Actor, item: Action | Episode) -> None:
    if not item.withdrawn:
        item.withdrawn = True
        recording.save(actor, item, Change.WITHDRAWN)
        notifications.settle(item.id)


def return_to(actor: Actor, episode: Episode, version: Version, how: Change) -> None:
    """Like restoring a note, it never raises trust."""
    vars(episode).update({name: getattr(version, name) for name in _OUTCOME})
    if lowest(episode.trust, version.trust) != episode.trust:
        episode.trust, episode.trust_reason = version.trust, version.trust_reason
    recording.save(actor, episode, how)


def put_action_back(actor: Actor, item: BatchItem) -> str:
    action = Action.objects.get(id=item.item_id)
    action.withdrawn = False
    if action.waiting and recommending.waiting_twin(action):
        return "It has been recommended again since."
    recording.save(actor, action, Change.PUT_BACK)
    return ""


def put_episode_back(actor: Actor, item: BatchItem) -> str:
    episode = Episode.objects.get(id=item.item_id)
    if item.step == Step.WITHDRAWN:
        episode.withdrawn = False
        recording.save(actor, episode, Change.PUT_BACK)
    elif episode.version == item.version:
        return_to(actor, episode, episode.history.get(version=episode.version - 1), Change.PUT_BACK)
    else:
        return "It has been changed since."
    return ""


def roll_back(actor: Actor, reflection: Reflection) -> None:
    """One that is under way goes no further."""
    reflection.refresh_from_db()
    if not reflection.finished_at:
        source_work.drop_job(reflection)
    reflection.rolled_back, reflection.finished_at = True, reflection.finished_at or timezone.now()
    reflection.save()
    _relink(actor, reflection.id)


def put_reflection_back(actor: Actor, item: BatchItem) -> str:
    Reflection.objects.filter(id=item.item_id).update(rolled_back=False)
    _relink(actor, item.item_id)
    return ""


def _relink(actor: Actor, reflection_id: UUID) -> None:
    """A note that stays links to just the episodes that its words count."""
    theirs = Conclusion.objects.filter(reflection=reflection_id)
    last = {one.note_id: one for one in evidence.standing(theirs.values_list("note_id", flat=True))}
    for conclusion in theirs.filter(note_id__in=last):
        behind = last[conclusion.note_id].episode_ids
        links = Link.objects.filter(from_id=conclusion.note_id, to_id__in=conclusion.episode_ids)
        links.exclude(to_id__in=behind).delete()
        recording.link_all(actor, "note", [(conclusion.note_id, id_) for id_ in behind])
