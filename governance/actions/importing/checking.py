"""Reading what an import brought in, and ticking “I checked this” a page at a time."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit
from governance.actions.importing import held
from governance.actions.items import documents, notes, profiles, tasks
from governance.actions.outcomes import outcomes, recommending
from governance.errors import Stale
from governance.lib import locks
from governance.models import Import, ImportLine, LineOutcome
from governance.rules.revisions import Patch
from memory.item_types import KEPT
from memory.models import Action, Document, Episode, Note, Task
from memory.trust import MARKED
from memory.versions import Kept


def waiting(actor: Actor, run: Import) -> QuerySet[ImportLine]:
    """Return the lines whose items are still marked, or have a change held, in the file's order."""
    actor.require(Can.IMPORT)
    live, marked = Q(), Q()
    for name, of in KEPT.items():
        rows = of.model.objects.filter(id=OuterRef("item_id"), **of.live.as_filter)
        live |= Q(Exists(rows), type=name)
        marked |= Q(Exists(rows.filter(trust__in=MARKED)), type=name)
    wanted = marked & Q(outcome__in=[LineOutcome.NEW, LineOutcome.CHANGED], entry__isnull=True)
    if not run.withdrawn:
        wanted |= live & Q(entry__isnull=False)
    return run.lines.filter(wanted, number__lte=run.done).order_by("number")


def items_of(lines: list[ImportLine]) -> list[Kept]:
    ids = [line.item_id for line in lines]
    found = {
        item.id: item
        for of in KEPT.values()
        for item in of.model.objects.filter(id__in=ids).select_related("agent", "project")
    }
    return [found[id_] for id_ in dict.fromkeys(ids) if id_ in found]


@transaction.atomic
def check(*, actor: Actor, import_id: UUID, seen: Mapping[UUID, int]) -> int:
    """Check these items, each at the version that the page showed in full. All of them, or none.

    Any change that was held for one is made first, and one that has left its file is deleted.
    """
    actor.require(Can.IMPORT)
    actor.require_able_to_check()
    locks.whole_company(actor.company.id)
    run = lookups.one(lookups.imports(actor), "import", id=import_id)
    items = items_of(list(waiting(actor, run).filter(item_id__in=seen)))
    if {item.id: item.version for item in items} != seen:
        raise Stale("Some of these have changed since you saw them. Read the page again.")
    for item in held.carry_out(actor, run, items):
        ticked: dict[str, Any] = {"actor": actor, "seen_version": item.version, "checked": True}
        if isinstance(item, Note):
            notes.edit(note=item, fields={}, **ticked)
        elif isinstance(item, Document):
            documents.edit(document=item, patch=Patch(item.text), **ticked)
        elif isinstance(item, Task):
            tasks.edit(task=item, fields={}, **ticked)
        elif isinstance(item, Action):
            recommending.check(actor=actor, action=item, seen_version=item.version)
        elif isinstance(item, Episode):
            outcomes.record(episode_id=item.id, fields={}, **ticked)
        else:
            profiles.save(project=item.project, fields={}, **ticked)
    return len(items)


@transaction.atomic
def keep(*, actor: Actor, import_id: UUID, item_ids: Collection[UUID] | None) -> int:
    """Decline what is held for these items, or with `None`, keep all that has left the file."""
    actor.require(Can.IMPORT)
    locks.whole_company(actor.company.id)
    run = lookups.one(lookups.imports(actor), "import", id=import_id)
    which = {"outcome": LineOutcome.LEFT} if item_ids is None else {"item_id__in": item_ids}
    if count := held.drop(held.lines(run=run, **which), "A person kept it as it was."):
        audit.record(actor, "import.declined", run, count=count)
    return count
