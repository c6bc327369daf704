"""A LangGraph store whose items are the agent's notes."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)
from langgraph.store.memory import InMemoryStore

from minutebook_client.blocking import Calls, Minutebook, Session
from minutebook_client.errors import NotFound, Unavailable, warn
from minutebook_client.langgraph import items, running
from minutebook_client.langgraph.items import Namespace, StoredItem
from minutebook_client.replies import Note

_MOST_HITS = 100
_LONGEST_QUERY = 2000


class MinutebookStore(BaseStore):
    """Given a client, it works in the session of the middleware's run, or else in none.

    Given a session, it always works in that one. `hide_marked` leaves marked items out of reads.
    """

    def __init__(self, memory: Minutebook | Session, *, hide_marked: bool = False) -> None:
        if not isinstance(memory, Minutebook | Session):
            raise TypeError("Give the store a Minutebook or a Session, also for async graphs.")
        self._memory = memory
        self._hide_marked = hide_marked

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in `InMemoryStore`, a batch's reads don't see its writes."""
        ops, memory = list(ops), self._for_this_run()
        for op in ops:
            validate_op_namespace(op)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        notes = [(op, _as_note(op)) for op in puts.values()]
        results = [self._read(memory, op) for op in ops]
        for op, note in notes:
            if note:
                _save(memory, note)
            else:
                _delete(memory, op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _for_this_run(self) -> Calls:
        session = running.current.get()
        if session and isinstance(self._memory, Minutebook):
            return session if self._memory.core.has_key_of(session.core) else self._memory
        return self._memory

    def _read(self, memory: Calls, op: Op) -> Result:
        try:
            match op:
                case PutOp():
                    return None
                case GetOp():
                    note = _find(memory, op.namespace, op.key)
                    return StoredItem(note) if note and self._shows(note) else None
                case SearchOp():
                    return self._search(memory, op)
                case ListNamespacesOp():
                    return self._namespaces(memory, op)
        except Unavailable as error:
            if not memory.fail_open:
                raise
            warn(f"{error} Going on with nothing from the store.")
            return None if isinstance(op, GetOp) else []
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _search(self, memory: Calls, op: SearchOp) -> list[SearchItem]:
        if min(op.limit, op.offset) < 0:
            raise ValueError("A search's limit and offset can't be negative.")
        wanted = (op.filter or {}).items()
        found = (
            item
            for item in self._candidates(memory, op)
            if all(items.matches(item.value.get(name), value) for name, value in wanted)
        )
        return list(islice(found, op.offset, op.offset + op.limit))

    def _candidates(self, memory: Calls, op: SearchOp) -> Iterator[StoredItem]:
        """Give the items that match the query, best first, and then the rest, oldest first."""
        prefix, hits = op.namespace_prefix, list[Note]()
        page = 500 if op.filter else min(500, max(20, op.offset + op.limit))
        rest: Iterable[Note] = _under(memory, prefix, page)
        if op.query and op.query.strip():
            hits = _hits(memory, prefix, op.query)
        if _is_scoped(memory):
            rest = _narrowest(rest)
            ids = {note.id for note in rest}
            hits = [hit for hit in hits if hit.id in ids]
        yield from (StoredItem(hit, hit["score"]) for hit in hits if self._shows(hit))
        ranked = {hit.id for hit in hits}
        yield from (StoredItem(n) for n in rest if n.id not in ranked and self._shows(n))

    def _namespaces(self, memory: Calls, op: ListNamespacesOp) -> Result:
        # Wildcards, depth and order are then LangGraph's own.
        names = {items.place_of(note)[0] for note in _under(memory, (), 500) if self._shows(note)}
        scratch = InMemoryStore()
        scratch.batch([PutOp(namespace, "", {}) for namespace in names])
        return scratch.batch([op])[0]

    def _shows(self, note: Note) -> bool:
        return not (note.marked and self._hide_marked)


def _as_note(op: PutOp) -> dict[str, Any] | None:
    if op.value is None:
        return None
    if not op.namespace:
        raise InvalidNamespaceError("Namespace cannot be empty.")
    return items.as_note(op.namespace, op.key, op.value, indexed=op.index is not False)


def _save(memory: Calls, note: dict[str, Any]) -> None:
    saved = memory.save_note(**note)
    if saved.outcome != "created" and saved.text != note["text"]:
        # To the server, words that differ only in white space are the same. To a program, not.
        memory.edit_note(saved.id, text=note["text"], version=saved.version)


def _delete(memory: Calls, op: PutOp) -> None:
    if note := _find(memory, op.namespace, op.key):
        with suppress(NotFound):  # Another run got there first.
            memory.delete_note(note.id)


def _find(memory: Calls, namespace: Namespace, key: str) -> Note | None:
    note_key = items.key_for(namespace, key)
    if len(note_key) > items.LONGEST_KEY:
        return None
    notes = map(Note, memory.rows("notes", key=note_key))
    return next(iter(_narrowest(filter(items.is_item, notes))), None)


def _under(memory: Calls, prefix: Namespace, page: int) -> Iterator[Note]:
    rows = memory.rows("notes", tag=items.tag_for(prefix), oldest_first=True, limit=page)
    return (note for note in map(Note, rows) if _is_under(note, prefix))


def _hits(memory: Calls, prefix: Namespace, query: str) -> list[Note]:
    asked = {"types": ["note"], "tag": [items.tag_for(prefix)], "limit": _MOST_HITS}
    found = memory.request("POST", "search", {"query": query[:_LONGEST_QUERY], **asked})
    hits = map(Note, found["results"])
    return [hit for hit in hits if _is_under(hit, prefix) and items.UNINDEXED not in hit.tags]


def _is_under(note: Note, prefix: Namespace) -> bool:
    return items.is_item(note) and items.place_of(note)[0][: len(prefix)] == tuple(prefix)


def _is_scoped(memory: Calls) -> bool:
    if not isinstance(memory, Session):
        return False
    state = memory.state or memory.refresh()
    return bool(state.project or state.subject)


def _narrowest(notes: Iterable[Note]) -> list[Note]:
    """A subject's or a project's item hides the general one with its key."""
    by_key: dict[str | None, Note] = {}
    for note in notes:
        rivals = (by_key.get(note.key, note), note)
        by_key[note.key] = max(rivals, key=lambda one: (bool(one.subject), bool(one.project)))
    return list(by_key.values())
