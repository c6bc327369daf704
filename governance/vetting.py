"""The trust that new words earn, from who wrote them and what they repeat."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from memory import served
from memory.text.repeats import repeats
from memory.text.screening import suspicion
from memory.text.wording import statements, strings_in
from memory.trust import Trust, is_marked, lowest


@dataclass(frozen=True)
class Verdict:
    trust: Trust
    reason: str = ""
    repeated_note_ids: tuple[UUID, ...] = ()
    screened: bool = False

    def no_higher_than(self, trust: str, reason: str) -> "Verdict":
        if lowest(self.trust, trust) == self.trust:
            return self
        reason = reason if is_marked(trust) else ""
        return Verdict(Trust(trust), reason, self.repeated_note_ids, self.screened)


def standing(actor: Actor) -> Verdict:
    """The best that the actor's words can earn right now, whatever they say."""
    if actor.answers_as_person:
        return Verdict(Trust.TRUSTED)
    if not actor.agent:
        return Verdict(Trust.UNCHECKED, "It was sent with a key that no person answers for.")
    verdict = Verdict(Trust.OWN)
    if actor.session:
        verdict = verdict.no_higher_than(
            actor.session.trust,
            "The session had read outside content."
            if actor.session.trust == Trust.OUTSIDE
            else "Nothing was watching the session.",
        )
    best = actor.agent.best_trust(watched=actor.session is not None)
    return verdict.no_higher_than(
        best,
        "This agent is set to always read outside content."
        if best == Trust.OUTSIDE
        else "It was saved with no session, so nobody knows what the agent had read.",
    )


def vet(actor: Actor, text: str | None, *other_fields: Any) -> Verdict:
    verdict = standing(actor)
    if actor.answers_as_person:
        return verdict
    said = statements(text, *other_fields)
    repeated = []
    for marked in served.marked_texts(actor.session.id) if actor.session else ():
        if any(repeats(new, marked.text) for new in said):
            repeated.append(UUID(marked.note_id))
            verdict = verdict.no_higher_than(
                marked.trust, "It repeats marked words that the session had been given."
            )
    suspect = suspicion("\n".join(strings_in([text, other_fields])))
    return Verdict(
        lowest(verdict.trust, Trust.UNCHECKED) if suspect else verdict.trust,
        " ".join(reason for reason in (verdict.reason, suspect) if reason),
        tuple(dict.fromkeys(repeated)),
        screened=suspect is not None,
    )
