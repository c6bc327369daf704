from uuid import UUID

from django.db import transaction

from governance import audit, locks, validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.actions import marking, notes, writing
from governance.errors import Invalid
from memory.models import Link, LinkKind


@transaction.atomic
def add(*, actor: Actor, kind: str, from_id: UUID, to_id: UUID, subject: str | None = None) -> Link:
    """Link two notes. Saying that one is derived from another lowers it to the other's trust."""
    kind = LinkKind(validation.choice(kind, "kind", LinkKind))
    if kind == LinkKind.SUPERSEDES:
        raise Invalid("Supersede the note instead, which also makes this link.", field="kind")
    if from_id == to_id:
        raise Invalid("A note can't link to itself.", field="to_id")
    source = lookups.note(actor, from_id, subject=subject, field="from_id")
    if kind == LinkKind.DERIVED_FROM:
        locks.whole_company(actor.company.id)
    notes.take(actor, source)
    target = lookups.note(actor, to_id, subject=subject, field="to_id")
    notes.require_no_proposal_needed(actor, source)
    link = writing.link(actor, kind, source, target)
    audit.record(actor, "link.added", link, kind=kind, source=source.id, to=target.id)
    if kind == LinkKind.DERIVED_FROM and target.marked:
        marking.mark(actor, [(source.id, source.version)], target.trust, marking.DERIVED)
    elif kind == LinkKind.DERIVED_FROM:
        marking.lower(actor, source, target.trust, "")
    return link
