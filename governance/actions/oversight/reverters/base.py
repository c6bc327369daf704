"""The protocol that withdrawing follows for every type, and what a declared type gets unasked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Min

from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.core import item_writes
from governance.actions.oversight.reverters.undone_edits import CHANGED, HELD, Past, differing
from governance.models import Batch, BatchItem, Undoing
from governance.rules.lineage import Family
from memory import item_types, sql
from memory.models import Change
from memory.store import hiding
from memory.versions import Version, all_versions

# An item's id, and one of its versions.
Edit = tuple[UUID, int]


class Reach(NamedTuple):
    """All that came from a withdrawal's root, or from a tick."""

    family: Family
    # By type, the versions of older items that were ticked or that came from the family.
    edits: dict[str, set[Edit]]


class Part(NamedTuple):
    """One type's share of a plan."""

    leaving: list[Any]
    # The older items that stay and change. Most types give each with the version to go back to.
    reverts: list[Any]
    # An unsaved row for each older item whose edits are undone, even if that changes nothing now.
    undoing: Sequence[BatchItem] = ()


class Reverter:
    def __init__(self, name: str) -> None:
        self.name = name

    def plan(self, actor: Actor, reach: Reach) -> Part:
        ids = reach.family[self.name]
        return Part(list(self.leaving(actor, ids)) if ids else [], [])

    def leaving(self, actor: Actor, ids: Collection[UUID]) -> Any:
        return lookups.of_type(actor, self.name).filter(id__among=ids).order_by("created_at")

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

    def past(self, item: Any) -> Past:
        return Past(item, (*self.content, *self.also_compared))

    def plan(self, actor: Actor, reach: Reach) -> Part:
        spoiled = defaultdict(set)
        for id_, version in self.edits(reach):
            spoiled[id_].add(version)
        reverts, undoing = [], []
        for item in self.older(actor, spoiled, reach.family):
            past = self.past(item)
            sound = self.without(past, past.undone(adding=spoiled[item.id]))
            if changes := self.would_change(item, sound):
                reverts.append((item, sound))
            row = reverted(item, item.version + 1 if changes else None)
            row.base_version, row.undoes = past.base.version, sorted(spoiled[item.id])
            undoing.append(row)
        return Part(super().plan(actor, reach).leaving, reverts, undoing)

    def edits(self, reach: Reach) -> Iterable[Edit]:
        return reach.edits[self.name]

    def older(self, actor: Actor, ids: Collection[UUID], family: Family) -> Iterable[Any]:
        """Return those of these items that the family didn't make, and so stay."""
        staying = set(ids) - family[self.name]
        return self.leaving(actor, staying) if staying else ()

    def without(self, past: Past, undone: set[int]) -> Version:
        """Return the item from before these versions. Later edits built on them, and go too."""
        if not (undone := undone - past.left_behind()):
            return past.base
        return past.versions[max(min(past.with_buried(undone)) - 1, 1)]

    def would_change(self, item: Any, sound: Version) -> bool:
        changed = differing(item, sound, (*self.content, "trust"))
        return bool(changed) and not self.of.is_withdrawn(item)

    def apply(self, actor: Actor, batch: Batch, part: Part) -> Collection[UUID]:
        ids = [item.id for item in part.leaving if not self.of.is_withdrawn(item)]
        hiding.hide(self.of, ids)
        for item, earlier in part.reverts:
            self.go_back(actor, item, earlier)
        list_reverted(batch, part.undoing)
        return ids

    def go_back(self, actor: Actor, item: Any, earlier: Version) -> None:
        reason = f"Went back to version {earlier.version}, from before what was withdrawn."
        self.return_to(actor, item, earlier, Change.RESTORED, reason)

    def return_to(self, actor: Actor, item: Any, version: Version, how: Change, reason: str) -> str:
        """Give the item a version's content and trust. Return any reason that it isn't served."""
        vars(item).update(
            {name: getattr(version, name) for name in (*self.content, *self.vouching)}
        )
        item_writes.save(actor, item, how, reason=reason)
        return ""

    def put_back(self, actor: Actor, item: BatchItem) -> str:
        now = self.of.model.objects.get(id=item.item_id)
        past = self.past(now)
        if item.step == Undoing.WITHDRAWN:
            return self.bring_back(actor, now, self.without(past, past.undone()))
        if past.written_since(item.base_version):
            return CHANGED
        past.base = past.versions[item.base_version]
        sound = self.without(past, undone := past.undone())
        if self.would_change(now, sound):
            return self.return_to(actor, now, sound, Change.PUT_BACK, "")
        if undone or self.of.is_withdrawn(now):
            return HELD
        return CHANGED if past.left_behind().intersection(item.undoes) else ""

    def bring_back(self, actor: Actor, item: Any, sound: Version) -> str:
        """Return an item to memory, without any edit that was withdrawn while it was out."""
        setattr(item, self.of.live.column, getattr(sound, self.of.live.column))
        if self.would_change(item, sound):
            return self.return_to(actor, item, sound, Change.PUT_BACK, "")
        return self.return_to(actor, item, item, Change.PUT_BACK, "")


def first_edits(name: str, family: Family) -> list[Version]:
    """Return each older item's first version that one of the family's sessions wrote."""
    versions = all_versions(item_types.ALL[name].model)
    theirs = versions.filter(session_id__in=family["session"], change=Change.EDITED).order_by()
    first = theirs.exclude(id__in=family[name]).values_list("id").annotate(Min("version"))
    return [versions.get(id=id_, version=version) for id_, version in first]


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


def reverted(item: Any, version: int | None) -> BatchItem:
    """Return an unsaved row for an item that stays, with the version that reverting makes."""
    about = {"item_type": item.type_name, "item_id": item.id, "version": version}
    return BatchItem(company_id=item.company_id, step=Undoing.REVERTED, **about)


def list_reverted(batch: Batch, rows: Sequence[BatchItem]) -> None:
    for row in rows:
        row.batch = batch
    BatchItem.objects.bulk_create(rows)
