"""Loads the candidates for a context, and little more of them than the budget could hold."""

from django.utils import timezone

from memory import sql
from memory.context import working
from memory.context.items import MOST_CHARS_A_TOKEN, Item, Pool, Size, interleaved
from memory.models.note import LESSON_KINDS, RULE_KINDS, USEFUL_STEP
from memory.scope import Scope
from memory.search.filters import Filters
from memory.search.query import Hit, Query

DECAY_DAYS = 60
MATCHES = 40
SUMMARIES = 3

# One pass over the scope gives each list as ids. A list ends once it alone would fill the budget.
_LISTS = f"""
WITH useful AS (
    SELECT note_id, count(*) AS reports, max(at) AS at
    FROM memory_usefulreport WHERE agent_id = %s GROUP BY note_id
), readable AS MATERIALIZED (
    SELECT n.id, n.updated_at, n.subject <> '' AS of_subject, length(n.text) AS size,
           n.kind IN {LESSON_KINDS} AS is_lesson, n.kind = 'episodic' AS is_summary, n.origin_id,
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
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT (is_always OR is_summary)
                                ORDER BY updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT (is_always OR is_summary)
                                ORDER BY score DESC, updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM readable r
          WHERE is_summary AND (SELECT job FROM memory_session WHERE id = r.origin_id) = %s
          ORDER BY updated_at DESC, id LIMIT 1)
    || ARRAY(SELECT id::text FROM readable WHERE is_summary
             ORDER BY updated_at DESC, id LIMIT {SUMMARIES})
FROM scale
"""
# The shortest line that an item can take, such as "- a" and its line break.
_SHORTEST_ENTRY = 4


def load(scope: Scope, assignment: working.Assignment, budget: Size) -> tuple[Pool, int]:
    """The pool, and how many items there were to choose from."""
    work = Query(assignment.work) if assignment.work.strip() else None
    room = int(min(budget.chars, budget.tokens * MOST_CHARS_A_TOKEN))
    in_scope, scope_params = scope.where("n")
    now, most_lessons = timezone.now(), room // 2 // _SHORTEST_ENTRY
    [(total, rows, lesson_size, rules, lessons, of_subject, newest, best, summaries)] = sql.rows(
        _LISTS.format(in_scope=in_scope),
        [scope.agent_id, now, now, *scope_params, room, most_lessons, assignment.job or None],
    )
    standing, logs = working.standing_documents(scope, assignment.job)
    standing = working.profiles(scope) + standing
    tasks, open_tasks = working.open_tasks(scope, assignment.task_id)

    if lesson_size > room / 2:
        lessons = lessons[: rows // 2]
    if lessons:
        lessons = _ids(_matches(scope, work, Filters(kinds=LESSON_KINDS))) + lessons
    matches = _matches(scope, work, Filters(types=("note", "document")))
    offered = {item.id for item in standing + logs}
    passages = working.passages(
        [
            hit.passage_id
            for hit in matches
            if hit.type == "document" and str(hit.item_id) not in offered
        ]
    )
    note_lists = [of_subject, summaries, _ids(matches), newest, best]
    turns = list(dict.fromkeys(interleaved(note_lists)))
    notes = _items({*rules, *lessons, *turns[:rows]})

    def loaded(ids: list[str]) -> list[Item]:
        return [notes[note_id] for note_id in ids if note_id in notes]

    pool = Pool(
        always=[item for item in standing if not item.marked] + loaded(rules),
        lessons=loaded(lessons),
        # Marked parts compete for room, or a stranger's words could fill every context.
        in_turn=[
            tasks,
            [item for item in standing if item.marked],
            *map(loaded, note_lists),
            logs,
            passages,
        ],
    )
    return pool, total + open_tasks + len(standing) + len(logs) + len(passages)


def _matches(scope: Scope, work: Query | None, filters: Filters) -> list[Hit]:
    return work.run(scope, filters, MATCHES, related_only=True) if work else []


def _ids(hits: list[Hit]) -> list[str]:
    return [str(hit.item_id) for hit in hits if hit.type == "note"]


def _items(ids: set[str]) -> dict[str, Item]:
    found = sql.rows(
        """SELECT id::text, version, trust, kind, key, text, date_part('epoch', created_at)
           FROM memory_note WHERE id = ANY(%s::uuid[]) AND status = 'active'""",
        [sql.array_literal(ids)],
    )
    return {row[0]: Item(*row) for row in found}
