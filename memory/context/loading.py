"""Loads the candidates for a context, and no more of them than the budget could hold."""

from collections import defaultdict
from uuid import UUID

from django.utils import timezone

from memory import sql
from memory.context.items import MOST_CHARS_A_TOKEN, Item, Pool, Size
from memory.models.note import LESSON_KINDS, RULE_KINDS, USEFUL_STEP
from memory.scope import Scope
from memory.search.candidates import Filters
from memory.search.query import Query

DECAY_DAYS = 60
# Each list runs on a little past the budget, so shorter notes can fill the last gap.
SPARE_ROWS = 20

_LISTS = f"""
WITH useful AS (
    SELECT note_id, count(*) AS reports, max(at) AS at
    FROM memory_usefulreport WHERE agent_id = %s GROUP BY note_id
), readable AS MATERIALIZED (
    SELECT n.id, n.updated_at, n.subject <> '' AS of_subject,
           n.kind IN {LESSON_KINDS} AS is_lesson,
           n.kind IN {RULE_KINDS} AND n.trust = 'trusted' AS is_always,
           length(n.text) + 3 AS chars,
           least(1, n.importance + {USEFUL_STEP} * coalesce(useful.reports, 0)) * n.confidence
           * CASE WHEN n.kind IN {RULE_KINDS} THEN 2 ELSE 1 END
           * exp(-least(20000, greatest(0, date_part('day',
                 %s::timestamptz - greatest(n.updated_at, useful.at)))) / {DECAY_DAYS}) AS score
    FROM memory_note n LEFT JOIN useful ON useful.note_id = n.id
    WHERE n.status = 'active' AND (n.expires_at IS NULL OR n.expires_at > %s) AND {{in_scope}}
), placed AS (
    SELECT 'always' AS list, id, 0 AS place FROM readable WHERE is_always
    UNION ALL
    SELECT 'matching', id, 0 FROM readable WHERE id = ANY(%s::uuid[])
    {{cut_lists}}
)
SELECT (SELECT count(*) FROM readable), lists.names, lists.places,
       n.id, n.version, n.trust, n.kind, n.key, n.text, n.created_at
FROM (SELECT id, array_agg(list) AS names, array_agg(place) AS places FROM placed GROUP BY id) lists
JOIN memory_note n USING (id)
"""
_CUT_LIST = f"""
    UNION ALL
    SELECT '{{name}}', id, place FROM (
        SELECT id, row_number() OVER best AS place,
               sum(chars) OVER (best ROWS BETWEEN UNBOUNDED PRECEDING AND {SPARE_ROWS} PRECEDING)
                   AS chars_before
        FROM readable WHERE {{condition}} AND NOT is_always
        WINDOW best AS (ORDER BY {{order}}updated_at DESC, id)
    ) ranked WHERE coalesce(chars_before, 0) <= %s
"""
_CUT_LISTS = (
    {"name": "lessons", "condition": "is_lesson", "order": "score DESC, "},
    {"name": "newest", "condition": "TRUE", "order": ""},
    {"name": "best", "condition": "TRUE", "order": "score DESC, "},
    {"name": "subject", "condition": "of_subject", "order": "score DESC, "},
)


def load(scope: Scope, work: Query | None, budget: Size) -> tuple[Pool, int]:
    """The pool, and how many items the scope holds in all."""
    matching = _matches(scope, work, Filters())
    matching_lessons = _matches(scope, work, Filters(kinds=LESSON_KINDS))
    room = min(budget.chars, budget.tokens * MOST_CHARS_A_TOKEN)
    in_scope, scope_params = scope.where("n")
    now = timezone.now()
    found = sql.rows(
        _LISTS.format(
            in_scope=in_scope, cut_lists="".join(_CUT_LIST.format(**cut) for cut in _CUT_LISTS)
        ),
        [scope.agent_id, now, now, *scope_params, matching + matching_lessons]
        + [room] * len(_CUT_LISTS),
    )
    items: dict[UUID, Item] = {}
    places: defaultdict[str, list[tuple[int, Item]]] = defaultdict(list)
    for _, names, numbers, *columns in found:
        item = items[columns[0]] = Item(*columns)
        for name, place in zip(names, numbers, strict=True):
            places[name].append((place, item))

    def listed(name: str) -> list[Item]:
        return [item for _, item in sorted(places[name])]

    def known(ids: list[UUID]) -> list[Item]:
        return [items[item_id] for item_id in ids if item_id in items]

    pool = Pool(
        always=listed("always"),
        lessons=known(matching_lessons) + listed("lessons"),
        in_turn=[listed("subject"), known(matching), listed("newest"), listed("best")],
    )
    return pool, found[0][0] if found else 0


def _matches(scope: Scope, work: Query | None, filters: Filters) -> list[UUID]:
    return [hit.item_id for hit in work.run(scope, filters, related_only=True)] if work else []
