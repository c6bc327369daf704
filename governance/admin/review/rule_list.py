"""Rules to check, as pages show them: their order, where each came from, and its warnings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, F, Max, Q, QuerySet, When

from governance.access import lookups, overlap_lookups, review_lookups
from governance.access.actor import Actor
from governance.admin.core import items
from governance.admin.review import times_served
from memory import item_types
from memory.models import Agent, Note, Origin, Session
from memory.overlaps.verdicts import Verdict
from memory.text.screening import suspicion
from memory.text.wording import strings_in
from memory.trust import Trust, rank

# The inbox names this many agents, and folds the rest away.
AGENTS_NAMED = 4

_FROM_A_SESSION = (Origin.SESSION, Origin.SESSION_REPORT)
_FROM_AN_ITEM = (Origin.SOURCE, Origin.IMPORT, Origin.REFLECTION)
_OUTSIDE = "A stranger may have written it, or talked the agent into it."


@dataclass(frozen=True)
class Rule:
    note: Note
    # The session that saved it, and another that made its latest version.
    saved_in: Session | None
    changed_in: Session | None
    # Its source, import or reflection.
    came_from: Any
    warnings: list[str]
    corrected_by: list[Note]

    @property
    def warned(self) -> bool:
        """Whether checking it takes a deliberate step, and "tick all" leaves it out."""
        return bool(self.warnings or self.corrected_by)

    @property
    def seen(self) -> str:
        """What a form sends to name this version."""
        return f"{self.note.id}:{self.note.version}"


def ranked(actor: Actor, agent: Agent) -> QuerySet[Note]:
    """Return the agent's list, the most served first, with `times_served` on each.

    Among equals the more trusted leads, so that a user's correction is above a planted order.
    """
    by_trust = Case(*(When(trust=level, then=rank(level)) for level in Trust.values))
    rules = times_served.annotated(review_lookups.rules_to_check(actor).filter(agent=agent), agent)
    return rules.order_by("-times_served", by_trust, "-updated_at", "id")


def count(actor: Actor, agent: Agent) -> int:
    return review_lookups.rules_to_check(actor).filter(agent=agent).count()


def for_inbox(actor: Actor) -> dict[str, Any]:
    """Return the agents whose rules this person may check, with their counts.

    The first is the one that last saved a rule of its own, which is likely what was just said.
    """
    agents = review_lookups.agents_to_review(actor).in_bulk()
    rules = review_lookups.rules_to_check(actor).filter(agent__in=agents).values_list("agent")
    counted = rules.annotate(
        waiting=Count("id"), latest_own=Max("updated_at", filter=Q(trust=Trust.OWN))
    ).order_by(F("latest_own").desc(nulls_last=True), "agent")
    rows = [(agents[agent_id], waiting) for agent_id, waiting, _ in counted]
    return {"rule_counts": rows[:AGENTS_NAMED], "more_rule_counts": rows[AGENTS_NAMED:]}


def described(actor: Actor, notes: Sequence[Note]) -> list[Rule]:
    """Return each note with its story, in a number of queries that doesn't grow with them."""
    session_ids = {id_ for note in notes for id_ in (note.origin_id, note.session_id) if id_}
    sessions: dict[UUID | None, Session] = {
        session.id: session for session in lookups.sessions(actor).filter(id__in=session_ids)
    }
    item_ids = [note.origin_id for note in notes if note.origin_id and note.origin in _FROM_AN_ITEM]
    origins = items.by_id(actor, item_ids) if item_ids else {}
    corrections = _corrections(actor, notes)
    return [
        Rule(
            note,
            saved_in=sessions.get(note.origin_id) if note.origin in _FROM_A_SESSION else None,
            changed_in=sessions.get(note.session_id) if note.session_id != note.origin_id else None,
            came_from=origins.get(note.origin_id) if note.origin_id else None,
            warnings=_warnings(note),
            corrected_by=corrections[note.id],
        )
        for note in notes
    ]


def _warnings(note: Note) -> list[str]:
    words = "\n".join(strings_in([getattr(note, name) for name in item_types.NOTE.worded]))
    found = (_OUTSIDE if note.trust == Trust.OUTSIDE else None, suspicion(words))
    return [warning for warning in found if warning]


def _corrections(actor: Actor, notes: Sequence[Note]) -> dict[UUID, list[Note]]:
    """Return the more trusted or newer notes that disagree with each. Checked, it would lead."""
    conflicts = overlap_lookups.open_overlaps(actor).filter(verdict=Verdict.CONFLICT, subject="")
    theirs = conflicts.filter(Q(note__in=notes) | Q(other__in=notes), profile=None)
    found = defaultdict(list)
    for one in theirs.select_related("note", "other").order_by("-created_at")[: items.MOST_LISTED]:
        higher, lower = sorted(one.notes, key=lambda n: (rank(n.trust), -n.created_at.timestamp()))
        found[lower.id].append(higher)
    return found
