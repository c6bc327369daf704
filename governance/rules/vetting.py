"""The trust that new words earn, from who wrote them and what they repeat."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from governance.access.actor import Actor
from memory import marked_words
from memory.models import Session
from memory.text.screening import suspicion
from memory.text.wording import statements, strings_in
from memory.trust import Trust, is_marked, lowest

DERIVED = "It was derived from marked words."


@dataclass(frozen=True)
class Verdict:
    trust: Trust
    reason: str = ""
    repeated_ids: tuple[UUID, ...] = ()
    screened: bool = False

    @property
    def marked(self) -> bool:
        return is_marked(self.trust)

    def joined(self, other: "Verdict") -> "Verdict":
        """For words that come from both."""
        lower = self.no_higher_than(other.trust, other.reason)
        repeated = tuple(dict.fromkeys([*self.repeated_ids, *other.repeated_ids]))
        return Verdict(lower.trust, lower.reason, repeated, self.screened or other.screened)

    def no_higher_than(self, trust: str, reason: str) -> "Verdict":
        if lowest(self.trust, trust) == self.trust:
            return self
        reason = reason if is_marked(trust) else ""
        return Verdict(Trust(trust), reason, self.repeated_ids, self.screened)

    def as_fields(self, actor: Actor, *, checked: bool) -> dict[str, Any]:
        """What to store. The check is the one thing that raises trust."""
        if checked:
            actor.require_able_to_check()
            return {"trust": Trust.TRUSTED, "trust_reason": ""}
        return {"trust": self.trust, "trust_reason": self.reason}


def ceiling(actor: Actor) -> Verdict:
    """The best that the actor's words can earn right now, whatever they say."""
    if actor.answers_as_person:
        return Verdict(Trust.TRUSTED)
    if not actor.agent:
        return Verdict(Trust.UNCHECKED, "It was sent with a key that no person answers for.")
    verdict = Verdict(Trust.OWN)
    if actor.session and not actor.relays_user:
        verdict = verdict.no_higher_than(actor.session.trust, _why_marked(actor.session))
    best = actor.agent.best_trust(watched=actor.session is not None)
    return verdict.no_higher_than(
        best,
        "This agent is set to always read outside content."
        if best == Trust.OUTSIDE
        else "It was saved with no session, so nobody knows what the agent had read.",
    )


def _why_marked(session: Session) -> str:
    if session.trust == Trust.OUTSIDE:
        return "The session had read outside content."
    if session.unwatched:
        return "The model opened its own session, so nobody knows what it had read."
    return "The session began from words that nobody had checked."


def vet(actor: Actor, text: str | None, *other_fields: Any) -> Verdict:
    return Vetter(actor).vet(text, *other_fields)


class Vetter:
    """Looks up what the session was given once, for any number of texts."""

    def __init__(self, actor: Actor, derived_from: Verdict | None = None) -> None:
        self._is_person = actor.answers_as_person
        self._ceiling = ceiling(actor).joined(derived_from) if derived_from else ceiling(actor)
        self._marked = actor.session and marked_words.given_to(actor.company.id, actor.session.id)

    def vet(self, text: str | None, *other_fields: Any) -> Verdict:
        verdict = self._ceiling
        if self._is_person:
            return verdict
        said, labels = statements(text, *other_fields), strings_in(other_fields)
        repeated = self._marked.repeated_in(said, labels) if self._marked else []
        for given in repeated:
            verdict = verdict.no_higher_than(
                given.trust, "It repeats marked words that the session had been given."
            )
        suspect = suspicion("\n".join(strings_in([text, other_fields])))
        return Verdict(
            lowest(verdict.trust, Trust.UNCHECKED) if suspect else verdict.trust,
            " ".join(reason for reason in (verdict.reason, suspect) if reason),
            tuple({*verdict.repeated_ids, *(UUID(given.item_id) for given in repeated)}),
            screened=verdict.screened or suspect is not None,
        )
