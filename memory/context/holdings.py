"""What a session's prompt holds, by its receipts, and which of that memory no longer bears out."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from uuid import UUID

from django.utils import timezone

from memory import item_types, sql
from memory.context.items import Item
from memory.item_types import ItemType
from memory.models.document import ALWAYS_READ, MEMORY
from memory.models.note import IS_A_RULE, IS_ALWAYS_SERVED
from memory.scope import Scope

# In place of a version, for a note that was given only as what was once so.
AS_OUTDATED = 0

_RECEIPTS = """
SELECT item_ids::text[], versions, retracted_ids::text[], passage_ids,
       ARRAY(SELECT item_id::text FROM memory_passage WHERE id = ANY(passage_ids))
FROM memory_receipt
WHERE session_id = %s AND (%s OR id = ANY(%s::uuid[]) OR reading NOT IN ('context', 'recall')
    AND (created_at < (SELECT min(created_at) FROM memory_receipt WHERE id = ANY(%s::uuid[])))
        IS NOT TRUE)
ORDER BY created_at"""
_IN_ITS_TIME = "(i.expires_at <= %s OR i.valid_until <= %s) IS NOT TRUE"
_STANDING_PATHS = f"""i.status = 'active' AND i.text <> ''
    AND CASE WHEN i.agent_id IS NULL THEN i.path IN {ALWAYS_READ} ELSE i.path = '{MEMORY}' END"""


@dataclass
class Holdings:
    # The latest version of each item that it has, and hasn't been told is gone.
    versions: dict[str, int] = field(default_factory=dict)
    # The outdated values that it has, by note and version.
    outdated: set[tuple[str, int]] = field(default_factory=set)
    # The documents that it has only passages of, with those.
    passages: dict[str, set[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, session_id: UUID, receipts: Collection[UUID] | None) -> "Holdings":
        """Go by these contexts and recalls, and its searches since the first, or else by all."""
        held = cls()
        asked = [session_id, receipts is None, *[sql.array_literal(receipts or ())] * 2]
        for ids, versions, retracted, passage_ids, in_part in sql.prepared(_RECEIPTS, asked):
            held.forget(set(retracted) - set(ids))
            for id_, version in zip(ids, versions, strict=True):
                if id_ in retracted:
                    held.outdated.add((id_, version))
                    held.versions.setdefault(id_, AS_OUTDATED)
                    continue
                if id_ not in in_part:
                    held.passages.pop(id_, None)
                elif id_ in held.passages or held.versions.get(id_, 0) < version:
                    held.passages.setdefault(id_, set()).update(passage_ids)
                held.versions[id_] = max(version, held.versions.get(id_, 0))
        return held

    def forget(self, ids: Collection[str]) -> None:
        for id_ in ids:
            self.versions.pop(id_, None)
            self.passages.pop(id_, None)

    def has(self, item: Item) -> bool:
        if item.outdated:
            return (item.id, item.version) in self.outdated
        if item.id in self.passages:
            return item.passage_id in self.passages[item.id]
        return bool(self.versions.get(item.id))

    def news(self, scope: Scope) -> tuple[dict[str, str | None], set[str]]:
        """Return the items that may have changed, and what every context holds and it lacks.

        Each of the first has its type, or None if nothing of it is left.
        """
        now, (in_scope, of_scope) = timezone.now(), scope.where("i")
        standing = [
            *(
                (
                    f"""memory_note i WHERE {shelf} AND status = 'active' AND {always}
                        AND {_IN_ITS_TIME} AND (i.valid_from > %s) IS NOT TRUE""",
                    [*of_shelf, now, now, now],
                )
                for shelf, of_shelf in scope.every_shelf("i")
                for always in (IS_A_RULE, IS_ALWAYS_SERVED)
            ),
            (f"memory_profile i WHERE {in_scope}", of_scope),
            (f"memory_document i WHERE {in_scope} AND {_STANDING_PATHS}", of_scope),
        ]
        query = " UNION ALL ".join(f"SELECT id::text, '' FROM {rows}" for rows, _ in standing)
        params = [value for _, values in standing for value in values]
        held = [sql.array_literal(self.versions), sql.array_literal(self.versions.values())]
        found = sql.prepared(f"{_stale()} UNION ALL {query}", [now, now, *held, *params])
        lacking = {id_ for id_, name in found if name == "" and not self.versions.get(id_)}
        return {id_: name for id_, name in found if name != ""}, lacking


@cache
def _stale() -> str:
    """Return a query for the type of each given item that isn't as it was given."""
    likeliest = sorted(item_types.ALL.values(), key=lambda of: of.name not in ("note", "message"))
    states = ", ".join(
        f"""(SELECT CASE WHEN {_stands(of)} THEN '' ELSE '{of.name}' END
             FROM {of.table} i WHERE i.id = given.id)"""
        for of in likeliest
    )
    return f"""SELECT * FROM (
        SELECT id::text, coalesce({states}) AS type
        FROM unnest(%s::uuid[], %s::int[]) AS given (id, version) OFFSET 0
    ) states WHERE type IS DISTINCT FROM ''"""


def _stands(of: ItemType) -> str:
    stands = of.live.condition.format("i")
    if of.name in item_types.KEPT:
        stands += " AND i.version = given.version"
    if of is not item_types.NOTE:
        return stands
    return f"""CASE given.version
        WHEN {AS_OUTDATED} THEN EXISTS (SELECT FROM memory_passage WHERE item_id = i.id)
        ELSE {stands} AND {_IN_ITS_TIME} END"""
