"""A shortlist of the nearest vectors in a large memory, from one bit for each dimension.

An exact scan grows with the memory, and one approximate index over all owners serves small ones
badly. So each process keeps a sketch of the owners that it has searched, about 80 bytes a passage.
It only narrows: the database scores the shortlist exactly and applies the filters, so a stale or
lost sketch can't show anything that isn't there.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID
from zlib import crc32

import numpy as np

from memory import sql
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.rows import Numbers

# This many are picked by differing bits, and then this many by the query's whole vector.
_ROUGH, SHORTLIST = 3000, 400
_CENTRED_ON = 1000
_MOST_KEPT = 2_000_000
_LOADED_AT_ONCE = 50_000

Key = tuple[UUID, UUID | None, str, int]


@dataclass(frozen=True)
class _Sketch:
    # Bits are taken about the mean, or what all of a model's vectors share would drown the rest.
    mean: Numbers
    ids: Numbers
    # A column for each passage and a row for each 64 bits, which is the quickest to compare.
    bits: Numbers
    # Four rows: each passage's type, project, subject, and whether it is an outside message.
    labels: Numbers
    # The last embedding that it holds. An owner's vectors are committed in order of id.
    seen: int = 0


_sketches: OrderedDict[Key, _Sketch] = OrderedDict()
_lock = threading.Lock()


def shortlist(
    scope: Scope, filters: Filters, owners: Sequence[UUID | None], model: str, vector: Numbers
) -> Numbers:
    """Passage ids. It keeps to the scope and the types, and knows nothing of other filters."""
    found = [np.zeros(0, np.int64)]
    for owner in owners:
        sketch = _up_to_date((scope.company_id, owner, model, len(vector)))
        found.append(_nearest(sketch, _readable(sketch.labels, scope, filters, owner), vector))
    return np.concatenate(found)


def discard(company_id: UUID) -> None:
    with _lock:
        for key in [key for key in _sketches if key[0] == company_id]:
            del _sketches[key]


def _readable(labels: Numbers, scope: Scope, filters: Filters, owner: UUID | None) -> Numbers:
    kinds, projects, subjects, outside = labels
    allowed = _among(kinds, [_code(name) for name in filters.types])
    if filters.transcripts_of is not None and owner not in filters.transcripts_of:
        allowed &= kinds != _code("message")
    for column, only, own, is_open in (
        (projects, filters.project_id, scope.project_id, scope.any_project),
        (subjects, filters.subject, scope.subject, scope.any_subject),
    ):
        if only or own or not is_open:
            allowed &= _among(column, [_code(only)] if only else [0, _code(own)])
    return allowed & (outside == 0) if filters.without_outside else allowed


def _among(column: Numbers, values: Sequence[int]) -> Numbers:
    return np.logical_or.reduce([column == value for value in set(values)])


def _nearest(sketch: _Sketch, allowed: Numbers, vector: Numbers) -> Numbers:
    if np.count_nonzero(allowed) <= SHORTLIST:
        return sketch.ids[allowed]
    wanted = np.packbits(vector > sketch.mean)
    wanted = np.pad(wanted, (0, -len(wanted) % 8)).view(np.uint64)
    distances = np.zeros(len(allowed), np.uint16)
    for theirs, ours in zip(sketch.bits, wanted, strict=True):
        distances += np.bitwise_count(theirs ^ ours)
    beyond = len(vector) + 1
    distances[~allowed] = beyond
    within = int(np.searchsorted(np.cumsum(np.bincount(distances)), _ROUGH))
    rough = np.flatnonzero(distances <= min(within, beyond - 1))
    rough = rough[np.argsort(distances[rough], kind="stable")[:_ROUGH]]
    packed = np.ascontiguousarray(sketch.bits[:, rough].T).view(np.uint8)
    signs = np.unpackbits(packed, axis=1, count=len(vector))
    # Not `@`, which would wake a pool of threads.
    scores = np.einsum("ij,j->i", signs.astype(np.float32), vector - sketch.mean / 2)
    return sketch.ids[rough[np.argsort(-scores, kind="stable")[:SHORTLIST]]]


def _up_to_date(key: Key) -> _Sketch:
    with _lock:
        sketch = _sketches.get(key)
        if sketch:
            _sketches.move_to_end(key)
    if sketch and not _has_news(key, sketch):
        return sketch
    if sketch is None or len(sketch.ids) < _CENTRED_ON:
        sketch = _empty(key)
    held = len(sketch.ids)
    sketch = _filled(key, sketch)
    # Passages that have been embedded afresh.
    if held and np.isin(sketch.ids[held:], sketch.ids[:held]).any():
        sketch = _filled(key, _empty(key))
    with _lock:
        _sketches[key] = sketch
        while len(_sketches) > 1 and sum(len(s.ids) + 100 for s in _sketches.values()) > _MOST_KEPT:
            _sketches.popitem(last=False)
    return sketch


def _following(key: Key, seen: int, most: int) -> tuple[str, list[Any]]:
    company_id, owner, model, width = key
    # With plain equality the order would come down to `id`, and the planner might walk the
    # primary key through every owner's rows.
    return (
        f"""SELECT * FROM memory_embedding
            WHERE company_id = %s AND agent_id {"= %s" if owner else "IS NULL"}
              AND model = ANY(ARRAY[%s]) AND id > %s AND vector_dims(vector) = %s
            ORDER BY model, agent_id, id LIMIT {most}""",
        [company_id, *([owner] if owner else []), model, seen, width],
    )


def _has_news(key: Key, sketch: _Sketch) -> bool:
    following, params = _following(key, sketch.seen, 1)
    return bool(sql.prepared(f"SELECT id FROM ({following}) e", params, by_index=True))


def _empty(key: Key) -> _Sketch:
    width = key[3]
    first, params = _following(key, 0, _CENTRED_ON)
    [(mean,)] = sql.rows(f"SELECT avg(vector)::real[] FROM ({first}) e", params)
    return _Sketch(
        mean=np.array(mean or [0] * width, np.float32),
        ids=np.zeros(0, np.int64),
        bits=np.zeros((-(-width // 64), 0), np.uint64),
        labels=np.zeros((4, 0), np.uint32),
    )


def _filled(key: Key, sketch: _Sketch) -> _Sketch:
    while (extended := _extended(key, sketch)) is not sketch:
        sketch = extended
    return sketch


def _extended(key: Key, sketch: _Sketch) -> _Sketch:
    following, params = _following(key, sketch.seen, _LOADED_AT_ONCE)
    groups = sql.rows(
        f"""SELECT p.item_type, p.project_id, p.subject, p.outside, max(e.id),
                   string_agg(int8send(p.id)
                              || bit_send(binary_quantize(e.vector - %s::halfvec)), '')
            FROM ({following}) e,
                 LATERAL (SELECT * FROM memory_passage WHERE id = e.passage_id OFFSET 0) p
            GROUP BY 1, 2, 3, 4""",
        [sql.vector_literal(sketch.mean), *params],
    )
    if not groups:
        return sketch
    size = -(-key[3] // 8)
    layout = np.dtype([("id", ">i8"), ("count", "V4"), ("bits", np.uint8, (size,))])
    rows = np.frombuffer(b"".join(group[5] for group in groups), layout)
    codes = [
        (_code(kind), _code(project), _code(subject), out)
        for kind, project, subject, out, *_ in groups
    ]
    counts = [len(group[5]) // layout.itemsize for group in groups]
    labels = np.repeat(np.array(codes, np.uint32), counts, axis=0)
    bits = np.pad(rows["bits"], ((0, 0), (0, -size % 8))).view(np.uint64)
    # In one order whatever the database's, so that every process breaks ties alike.
    order = np.argsort(rows["id"])
    return _Sketch(
        sketch.mean,
        np.concatenate([sketch.ids, rows["id"][order]]),
        np.ascontiguousarray(np.concatenate([sketch.bits, bits[order].T], axis=1)),
        np.ascontiguousarray(np.concatenate([sketch.labels, labels[order].T], axis=1)),
        seen=max(group[4] for group in groups),
    )


def _code(value: UUID | str | None) -> int:
    """Two that collide only share a shortlist, which the database then narrows."""
    return crc32(str(value).encode()) if value else 0
