"""Gathers what a session wrote, and what the passes found in its transcript."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.admin.core import items
from governance.models import Fate, Proposal, ProposalType, SessionPass
from memory.models import Action, Document, Episode, Kind, Note, Paragraph, Session, Task
from memory.versions import all_versions

LISTED = 100


@dataclass(frozen=True)
class Pass:
    row: SessionPass
    counts: list[tuple[str, int]]
    # What was saved or drafted, as far as this person may see it.
    made: list[Any]


def summaries(actor: Actor, sessions: Sequence[Session]) -> QuerySet[Note]:
    """The oldest first."""
    of_these = {"origin_id__in": [session.id for session in sessions], "kind": Kind.EPISODIC}
    agents = {session.agent_id for session in sessions}
    return lookups.notes(actor).filter(agent__in=agents, **of_these).order_by("created_at")


def documents(actor: Actor, session: Session) -> list[tuple[Document, list[Paragraph], int]]:
    """Return each document that a session changed, its first new paragraphs, and how many more."""
    changed = all_versions(Document).filter(session_id=session.id).values("id")
    added: dict[UUID, list[Paragraph]] = defaultdict(list)
    for row in Paragraph.objects.filter(session_id=session.id).order_by("created_at"):
        added[row.document_id].append(row)
    rows = lookups.documents(actor).filter(id__in=changed).order_by("path")[:LISTED]
    return [(row, added[row.id][:10], len(added[row.id][10:])) for row in rows]


def tasks(actor: Actor, session: Session) -> QuerySet[Task]:
    changed = all_versions(Task).filter(session_id=session.id).values("id")
    return lookups.tasks(actor).filter(id__in=changed).order_by("created_at")[:LISTED]


def outcomes(actor: Actor, session: Session) -> list[Action | Episode]:
    """The actions that it recommended, and the episodes whose outcome it recorded."""
    every_type: list[Any] = [lookups.actions(actor), lookups.episodes(actor)]
    return [
        row
        for rows in every_type
        for changed in [all_versions(rows.model).filter(session_id=session.id).values("id")]
        for row in rows.filter(id__in=changed).order_by("created_at")[:LISTED]
    ]


def proposals(actor: Actor, session: Session) -> QuerySet[Proposal]:
    """Lesson drafts are left out, as they are shown with the pass or feedback that made them."""
    made = lookups.proposals(actor).filter(session=session).exclude(type=ProposalType.LESSON)
    return made.order_by("created_at")[:LISTED]


def passes(actor: Actor, session: Session) -> list[Pass]:
    rows = session.passes.select_related("job").prefetch_related("findings").order_by("kind")
    made = {
        row.id: [finding.item_id for finding in row.findings.all() if finding.item_id][:LISTED]
        for row in rows
    }
    found = items.by_id(actor, [id_ for ids in made.values() for id_ in ids])
    return [
        Pass(
            row,
            [(fate.label, count) for fate in Fate if (count := row.fates[fate])],
            [found[id_] for id_ in made[row.id] if id_ in found],
        )
        for row in rows
    ]
