"""Loads the candidates for a context, and little more of them than the budget could hold."""

from itertools import chain, zip_longest

from django.utils import timezone

from memory import sql
from memory.context.items import MOST_CHARS_A_TOKEN, Item, Pool, Size
from memory.models.note import LESSON_KINDS, RULE_KINDS, USEFUL_STEP
from memory.scope import Scope
from memory.search.candidates import Filters
from memory.search.query import Query

DECAY_DAYS = 60
MATCHES = 40

# One pass over the scope gives each list as ids. A list ends once it alone would fill the budget.
_LISTS = f"""
WITH useful AS (
    SELECT note_id, count(*) AS reports, max(at) AS at
    FROM memory_usefulreport WHERE agent_id = %s GROUP BY note_id
), readable AS MATERIALIZED (
    SELECT n.id, n.updated_at, n.subject <> '' AS of_subject, length(n.text) AS size,
           n.kind IN {LESSON_KINDS} AS is_lesson,
           n.kind IN {RULE_KINDS} AND n.trust = 'trusted' AS is_always,
           least(1, n.importance + {USEFUL_STEP}::float * coalesce(useful.reports, 0))
           * n.confidence * CASE WHEN n.kind IN {RULE_KINDS} THEN 2 ELSE 1 END
           * exp(-least(20000, greatest(0, date_part('day',
                 %s::timestamptz - greatest(n.updated_at, useful.at)))) / {DECAY_DAYS}) AS score
    FROM memory_note n LEFT JOIN useful ON useful.note_id = n.id
    WHERE n.status = 'active' AND (n.expires_at IS NULL OR n.expires_at > %s) AND {{in_scope}}
), scale AS (
    SELECT count(*) AS total, coalesce(sum(size) FILTER (WHERE is_lesson), 0) AS lesson_size,
           %s::int / (avg(size)::int + 3) + 20 AS rows
    FROM readable
)
SELECT total, rows, lesson_size,
    ARRAY(SELECT id::text FROM readable WHERE is_always),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE is_lesson
                                ORDER BY score DESC, updated_at DESC, id LIMIT %s) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE of_subject AND NOT is_always
                                ORDER BY score DESC, updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT is_always
                                ORDER BY updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT is_always
                                ORDER BY score DESC, updated_at DESC, id LIMIT rows) listed)
FROM scale
"""
# The shortest line that an item can take, such as "- a" and its line break.
_SHORTEST_ENTRY = 4


def load(scope: Scope, work: Query | None, budget: Size) -> tuple[Pool, int]:
    """The pool, and how many items the scope holds in all."""
    room = int(min(budget.chars, budget.tokens * MOST_CHARS_A_TOKEN))
    in_scope, scope_params = scope.where("n")
    now = timezone.now()
    [(total, rows, lesson_size, always, lessons, of_subject, newest, best)] = sql.rows(
        _LISTS.format(in_scope=in_scope),
        [scope.agent_id, now, now, *scope_params, room, room // 2 // _SHORTEST_ENTRY],
    )
    if not total:
        return Pool([], [], []), 0
    if lesson_size > room / 2:
        lessons = lessons[: rows // 2]
    if lessons:
        matching = _matches(scope, work, Filters(kinds=LESSON_KINDS))
        lessons = matching + lessons
    in_turn = [of_subject, _matches(scope, work, Filters()), newest, best]
    turns = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*in_turn))))
    items = _items({*always, *lessons, *list(turns)[:rows]})

    def loaded(ids: list[str]) -> list[Item]:
        return [items[item_id] for item_id in ids if item_id in items]

    return Pool(loaded(always), loaded(lessons), [loaded(ids) for ids in in_turn]), total


def _matches(scope: Scope, work: Query | None, filters: Filters) -> list[str]:
    hits = work.run(scope, filters, related_only=True, depth=MATCHES) if work else []
    return [hit.id_text for hit in hits]


def _items(ids: set[str]) -> dict[str, Item]:
    found = sql.rows(
        """SELECT id::text, version, trust, kind, key, text, date_part('epoch', created_at)
           FROM memory_note WHERE id = ANY(%s::uuid[]) AND status = 'active'""",
        [sql.array_literal(ids)],
    )
    return {row[0]: Item(*row) for row in found}
