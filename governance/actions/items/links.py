from uuid import UUID

from django.db import transaction

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.core import audit, item_writes, late_mark_steps, late_marks
from governance.actions.items import notes
from governance.errors import Invalid
from governance.lib import locks, validation
from governance.rules import vetting
from governance.rules.session_writes import Taint
from memory.models import Link, LinkKind


@transaction.atomic
def add(*, actor: Actor, kind: str, from_id: UUID, to_id: UUID, subject: str | None = None) -> Link:
    """Link a note to another item. Saying that it is derived from it lowers it to that trust."""
    kind = LinkKind(validation.choice(kind, "kind", LinkKind))
    if kind == LinkKind.SUPERSEDES:
        raise Invalid("Supersede the note instead, which also makes this link.", field="kind")
    if from_id == to_id:
        raise Invalid("A note can't link to itself.", field="to_id")
    source = lookups.note(actor, from_id, subject=subject, field="from_id")
    if kind == LinkKind.DERIVED_FROM:
        locks.whole_company(actor.company.id)
    notes.take(actor, source)
    target = lookups.linkable(actor, to_id, subject=subject, field="to_id")
    notes.require_no_proposal_needed(actor, source)
    link = item_writes.link(actor, kind, source, target)
    audit.record(actor, "link.added", link, kind=kind, source=source.id, to=target.id)
    if kind == LinkKind.DERIVED_FROM:
        item_writes.link_to_parents(actor, source, item_writes.as_parents([target]))
    if kind == LinkKind.DERIVED_FROM and target.marked:
        taint = Taint("note", source.id, source.version)
        late_marks.mark(actor, [taint], target.trust, vetting.DERIVED)
    elif kind == LinkKind.DERIVED_FROM:
        late_mark_steps.lower(actor, source, target.trust, "")
    return link
