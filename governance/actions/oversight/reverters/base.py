"""The protocol that withdrawing follows for every type, and what a declared type gets unasked."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Min

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.core import item_writes
from governance.actions.oversight.reverters import reverted_items
from governance.models import Batch, BatchItem, Undoing
from governance.rules.lineage import Family
from memory import item_types, sql
from memory.models import Change, Session
from memory.store import hiding
from memory.versions import Version, all_versions, apply_late_marks

WENT_BACK = "Went back to version {}, from before what was withdrawn."

# A task's id, and one of its versions.
Edit = tuple[UUID, int]


class Reach(NamedTuple):
    """All that came from a withdrawal's root, or from a tick."""

    family: Family
    # Each older note's first version that came from them, and those that other batches undid.
    note_edits: dict[UUID, Version]
    undone_already: dict[UUID, set[int]]
    task_edits: set[Edit]
    # By type, the first version of each edit that the person has ticked.
    ticked_edits: dict[str, list[Version]]


class Part(NamedTuple):
    """One type's share of a plan."""

    leaving: list[Any]
    # The older items that stay and change. Most types give each with the version to go back to.
    reverts: list[Any]


class Reverter:
    def __init__(self, name: str) -> None:
        self.name = name

    def plan(self, actor: Actor, reach: Reach) -> Part:
        ids = reach.family[self.name]
        return Part(list(self.leaving(actor, ids)) if ids else [], self.reverts(actor, reach))

    def leaving(self, actor: Actor, ids: Collection[UUID]) -> Any:
        return lookups.of_type(actor, self.name).filter(id__among=ids).order_by("created_at")

    def reverts(self, actor: Actor, reach: Reach) -> list[Any]:
        return []

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        """Carry the part out, and return the ids of any that have left without a version yet."""
        for row in part.leaving:
            self.take_out(actor, row)
        return ()

    def take_out(self, actor: Actor, row: Any) -> None:
        raise NotImplementedError

    def write_versions(self, actor: Actor, batch_id: UUID | None, ids: Collection[UUID]) -> None:
        """Record that these have left. Any that has been erased meanwhile is passed over."""
        for item in item_types.ALL[self.name].model.objects.filter(id__in=ids):
            item_writes.save(actor, item, Change.WITHDRAWN)

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        """Undo what the batch did to the item, or return why that can't be done."""
        raise NotImplementedError


class ItemReverter(Reverter):
    """For a type with versions. What came from the root leaves, and its edits of the rest go."""

    # What goes back besides the words, and what may not have changed when that is put back.
    restores: tuple[str, ...] = ()
    also_compared: tuple[str, ...] = ()
    # What says who answers for those words.
    vouching: tuple[str, ...] = ("trust", "trust_reason")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.of = item_types.ALL[name]

    @property
    def content(self) -> tuple[str, ...]:
        return (*self.of.worded, *self.restores)

    def first_edits(self, family: Family) -> list[Version]:
        """Return each older item's first version that one of the family's sessions wrote."""
        versions = all_versions(self.of.model)
        theirs = versions.filter(session_id__in=family["session"], change=Change.EDITED).order_by()
        first = theirs.exclude(id__in=family[self.name]).values_list("id").annotate(Min("version"))
        return [versions.get(id=id_, version=version) for id_, version in first]

    def reverts(self, actor: Actor, reach: Reach) -> list[Any]:
        edits = [*self.first_edits(reach.family), *reach.ticked_edits[self.name]]
        found = {}
        for bad in sorted(edits, key=lambda edit: -edit.version):
            item = self.of.model.objects.select_related("agent").get(id=bad.id)
            if bad.id not in reach.family[self.name] and not self.of.is_withdrawn(item):
                found[bad.id] = (item, self.last_sound(item, before=bad.version))
        apply_late_marks([sound for _, sound in found.values()])
        return list(found.values())

    def last_sound(self, item: Any, *, before: int) -> Version:
        """Return the version to go back to, which is never a withdrawn session's edit."""
        withdrawn = Session.objects.filter(company=item.company_id, withdrawn=True).values("id")
        spoiled = item.history.filter(session_id__in=withdrawn, version__gt=1).values("version")
        return (
            item.history.filter(version__lt=before).exclude(version__in=spoiled).latest("version")
        )

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        ids = [item.id for item in part.leaving if not self.of.is_withdrawn(item)]
        hiding.hide(self.of, ids)
        for item, earlier in part.reverts:
            self.return_to(actor, item, earlier, Change.RESTORED, WENT_BACK.format(earlier.version))
            list_reverted(batch, item, item.version)
        return ids

    def return_to(self, actor: Actor, item: Any, version: Version, how: Change, reason: str) -> str:
        """Give the item a version's content and trust. Return any reason that it isn't served."""
        vars(item).update(
            {name: getattr(version, name) for name in (*self.content, *self.vouching)}
        )
        item_writes.save(actor, item, how, reason=reason)
        return ""

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        now = self.of.model.objects.get(id=item.item_id)
        if item.step == Undoing.WITHDRAWN:
            return self.bring_back(actor, now)
        why = reverted_items.obstacle(item, now, (*self.content, *self.also_compared))
        return why or self.return_to(
            actor, now, reverted_items.before(item, now), Change.PUT_BACK, ""
        )

    def bring_back(self, actor: Actor, item: Any) -> str:
        setattr(item, self.of.live.column, self.of.live.live)
        item_writes.save(actor, item, Change.PUT_BACK)
        return ""


def list_withdrawn(batch: Batch, rows: Sequence[Any]) -> None:
    """Add the rows to the batch in SQL, as the ORM takes seconds over an import's."""
    sql.rows(
        """INSERT INTO governance_batchitem
               (company_id, batch_id, step, left_because, item_type, item_id)
           SELECT %s, %s, 'withdrawn', '', * FROM unnest(%s::text[], %s::uuid[])""",
        [
            batch.company_id,
            batch.id,
            sql.array_literal(row.type_name for row in rows),
            sql.array_literal(row.id for row in rows),
        ],
    )


def list_reverted(batch: Batch, item: Any, version: int | None) -> None:
    """Add an item that stays to the batch, with the version that reverting made, if it did."""
    about = {"item_type": item.type_name, "item_id": item.id, "version": version}
    batch.items.create(company_id=batch.company_id, step=Undoing.REVERTED, **about)
