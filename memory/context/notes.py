"""Lists a scope's notes for a context. Only the top of each list is read, however long it is."""

from collections.abc import Collection
from typing import NamedTuple

from django.utils import timezone

from memory import sql
from memory.context.items import Item
from memory.models.note import LESSON_KINDS, RULE_KINDS, USEFUL_STEP
from memory.scope import Scope

DECAY_DAYS = 60
SUMMARIES = 3
# A job's last summary is looked for among this many.
_RECENT_SUMMARIES = 200
# Lines average no fewer characters than these, labels included.
_SHORT_NOTE, _SHORT_LESSON = 50, 12

# Being withdrawn and put back doesn't make a note new.
_DATED = "coalesce(dated_at, updated_at)"
_WEIGHT = f"CASE WHEN kind IN {RULE_KINDS} THEN 2 ELSE 1 END"
# All scores decay alike, so their order needs no clock, and an index can hold it. The migration
# that makes `note_best` and `note_best_lesson` has this same expression.
_STANDING = f"""ln(greatest(importance * confidence, 1e-9) * {_WEIGHT})
    + date_part('epoch', {_DATED} - '2000-01-01 00:00+00'::timestamptz) / {DECAY_DAYS * 86400}"""
_SERVED = "status = 'active' AND (expires_at IS NULL OR expires_at > %s)"
_COLUMNS = f"""id, {_DATED} AS updated_at, subject, length(text) AS size, kind, trust, importance,
              confidence, origin_id"""

# A list ends once it alone would fill the budget.
_LISTS = f"""
WITH useful AS (
    SELECT note_id, count(*) AS reports, max(at) AS at
    FROM memory_usefulreport WHERE agent_id = %s GROUP BY note_id
), readable AS MATERIALIZED (
    SELECT n.id, n.updated_at, n.subject <> '' AS of_subject, size, n.origin_id,
           kind IN {LESSON_KINDS} AS is_lesson, kind = 'episodic' AS is_summary,
           kind IN {RULE_KINDS} AND trust = 'trusted' AS is_rule,
           least(1, importance + {USEFUL_STEP}::float * coalesce(useful.reports, 0))
           * confidence * {_WEIGHT}
           * exp(-least(20000, greatest(0, date_part('day',
                 %s::timestamptz - greatest(n.updated_at, useful.at)))) / {DECAY_DAYS}) AS score
    FROM (SELECT DISTINCT ON (id) * FROM ({{tops}}) tops) n
    LEFT JOIN useful ON useful.note_id = n.id
), scale AS (
    SELECT coalesce(sum(size) FILTER (WHERE is_lesson), 0) AS lesson_size,
           coalesce(%s::int / (avg(size) FILTER (WHERE NOT is_summary) + 20)::int, 0) + 20 AS rows
    FROM readable
)
SELECT (SELECT count(*) FROM memory_note n WHERE {_SERVED} AND {{in_scope}}), rows, lesson_size,
    ARRAY(SELECT id::text FROM readable WHERE is_rule),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE is_lesson
                                ORDER BY score DESC, updated_at DESC, id) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE of_subject AND NOT is_rule
                                ORDER BY score DESC, updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT (is_rule OR is_summary)
                                ORDER BY updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM (SELECT id FROM readable WHERE NOT (is_rule OR is_summary)
                                ORDER BY score DESC, updated_at DESC, id LIMIT rows) listed),
    ARRAY(SELECT id::text FROM readable r
          WHERE is_summary AND (SELECT job FROM memory_session WHERE id = r.origin_id) = %s
          ORDER BY updated_at DESC, id LIMIT 1)
    || ARRAY(SELECT id::text FROM readable WHERE is_summary
             ORDER BY updated_at DESC, id LIMIT {SUMMARIES})
FROM scale
"""


class Lists(NamedTuple):
    total: int
    # About as many notes as the budget could hold.
    most: int
    lesson_length: int
    # Ids, each list with its best first.
    rules: list[str]
    lessons: list[str]
    of_subject: list[str]
    newest: list[str]
    best: list[str]
    summaries: list[str]


def lists(scope: Scope, room: int, job: str) -> Lists:
    """`room` is the most characters that the budget could hold."""
    now, most = timezone.now(), room // _SHORT_NOTE + 20
    in_scope, scope_params = scope.where("n")
    lessons, summaries = room // _SHORT_LESSON // 2 + 1, _RECENT_SUMMARIES if job else SUMMARIES
    tops = [
        f"kind <> 'episodic' ORDER BY {_DATED} DESC, id LIMIT {most}",
        f"kind <> 'episodic' ORDER BY {_STANDING} DESC, id LIMIT {most}",
        f"kind IN {LESSON_KINDS} ORDER BY {_STANDING} DESC, id LIMIT {lessons}",
        f"kind = 'episodic' ORDER BY {_DATED} DESC, id LIMIT {summaries}",
    ]
    own = scope.shelves("n", scope.agent_id)
    parts = [(f"{shelf} AND {top}", params) for shelf, params in own for top in tops]
    parts += [
        # Company memory is small by rule.
        *scope.shelves("n", None),
        (f"{in_scope} AND kind IN {RULE_KINDS} AND trust = 'trusted'", scope_params),
    ]
    query = " UNION ALL ".join(
        f"(SELECT {_COLUMNS} FROM memory_note n WHERE {_SERVED} AND {part})" for part, _ in parts
    )
    query += f""" UNION ALL SELECT {_COLUMNS} FROM useful, LATERAL (
        SELECT * FROM memory_note WHERE id = note_id OFFSET 0) n WHERE {_SERVED} AND {in_scope}"""
    params = [value for _, values in (*parts, ("", scope_params)) for value in (now, *values)]
    [found] = sql.rows_by_index(
        _LISTS.format(tops=query, in_scope=in_scope),
        [scope.agent_id, now, *params, room, now, *scope_params, job or None],
    )
    return Lists(*found)


def items(ids: Collection[str]) -> dict[str, Item]:
    if not ids:
        return {}
    found = sql.rows(
        f"""SELECT id::text, version, trust,
                  CASE WHEN fields_marked AND kind = 'anti_pattern' THEN 'correction' ELSE kind END,
                  CASE WHEN fields_marked THEN '' ELSE key END,
                  text,
                  date_part('epoch', CASE kind WHEN 'episodic' THEN {_DATED} ELSE created_at END),
                  CASE kind WHEN 'episodic' THEN summary ELSE '' END
           FROM (SELECT * FROM memory_note WHERE id = ANY(%s::uuid[]) OFFSET 0) n
           WHERE status = 'active'""",
        [sql.array_literal(ids)],
    )
    return {row[0]: Item(*row)._replace(brief=headline) for *row, headline in found}
