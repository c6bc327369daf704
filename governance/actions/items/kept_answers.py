"""Keeping the Ask page's answers for a while, so that going back to one costs nothing."""

from dataclasses import asdict, dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.items import asking
from governance.errors import Conflict
from governance.lib import locks
from governance.models import Erased, KeptAnswer
from memory.scope import Scope
from memory.search import results
from memory.search.query import Hit
from memory.search.results import Result
from memory.trust import is_marked

# The page promises a minute at most.
SECONDS = 60


@dataclass(frozen=True)
class Reopened:
    """A kept answer, with its hits as they are now."""

    kept: KeptAnswer
    # None for one that has been reworded or has left memory.
    citations: list[Result | None]
    others: list[Result]

    @property
    def marked(self) -> bool:
        return any(result and is_marked(result.trust) for result in self.citations)

    @property
    def outdated(self) -> bool:
        asked_at = self.kept.created_at
        return any(
            not result or getattr(result.item, "updated_at", asked_at) > asked_at
            for result in self.citations
        )


def ask(*, actor: Actor, scope: Scope, question: str) -> KeptAnswer:
    """Answer a signed-in person's question, and keep the answer for them alone."""
    assert actor.membership is not None
    erasures = Erased.objects.filter(company=actor.company)
    erased_before, asked_at = erasures.count(), timezone.now()
    answer = asking.ask(actor=actor, scope=scope, question=question, seconds=SECONDS)
    found = [*answer.citations, *(one for one in answer.hits if one not in answer.citations)]
    with transaction.atomic():
        locks.memory_of(actor.company.id)
        if erasures.count() != erased_before:
            raise Conflict("Something was erased while the answer was being written. Ask again.")
        return KeptAnswer.objects.create(
            company=actor.company,
            membership=actor.membership,
            created_at=asked_at,
            question=question,
            text=answer.text or "",
            notice=answer.notice or "",
            hits=[asdict(one.hit) | {"item_id": str(one.item.id), "matched": []} for one in found],
            cited=len(answer.citations),
        )


def reopen(*, actor: Actor, id: UUID) -> Reopened | None:
    """Return this person's answer, unless it is no longer kept."""
    actor.require(Can.READ)
    theirs = KeptAnswer.objects.filter(company=actor.company, membership=actor.membership)
    kept = theirs.filter(id=id, created_at__gt=timezone.now() - KeptAnswer.KEPT).first()
    if kept is None:
        return None
    hits = [Hit(**hit | {"item_id": UUID(hit["item_id"])}) for hit in kept.hits]
    loaded = {one.hit.passage_id: one for one in results.load(hits, kept.question, None)}
    found = [loaded.get(hit.passage_id) for hit in hits]
    return Reopened(kept, found[: kept.cited], [one for one in found[kept.cited :] if one])
