"""Keeps the notes that reflections wrote true to the outcomes behind them."""

from collections.abc import Sequence

from django.db.models import QuerySet

from governance.access.actor import Actor
from governance.actions.core import note_writes
from governance.models import Conclusion
from governance.rules import evidence
from governance.rules.vetting import DERIVED, Verdict
from memory.models import Change, Episode, Note, Status
from memory.trust import Trust


def follow_outcomes(actor: Actor, conclusions: QuerySet[Conclusion]) -> None:
    """Give these conclusions' notes today's figures, if an outcome has changed since their words.

    What a model concluded from the old outcome goes too. The caller holds the agent's lock.
    """
    for backed in evidence.as_left(Note.objects.filter(id__in=conclusions.values("note_id"))):
        episodes = evidence.behind(backed.episode_ids)
        if evidence.corrected_since(episodes, evidence.worded_at(backed.note)):
            text = evidence.note_text(evidence.plain_claim(episodes), episodes)
            reword(actor, backed.note, text, episodes, evidence.FOLLOWED)


def reword(actor: Actor, note: Note, text: str, episodes: Sequence[Episode], reason: str) -> bool:
    """Give a note this text, at no more than its episodes' trust. Say whether it is served anew.

    If another note says that already, this one is superseded, as its own words no longer hold.
    """
    verdict = Verdict(Trust(note.trust), note.trust_reason)
    for episode in episodes:
        verdict = verdict.no_higher_than(episode.trust, DERIVED)
    if (text, verdict.trust) == (note.text, note.trust):
        return False
    wanted = Note(**note.scope.as_owner, id=note.id, kind=note.kind, text=text)
    replaced = note_writes.rival(wanted, any_key=True) is not None
    note_writes.change(
        Actor.system(actor.company, actor.channel),
        note,
        Change.SUPERSEDED if replaced else Change.EDITED,
        reason=reason,
        text=text,
        status=Status.SUPERSEDED if replaced else note.status,
        confidence=evidence.confidence(len(episodes)),
        **verdict.as_fields(actor, checked=False),
    )
    return not replaced
