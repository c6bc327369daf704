"""Loads a context's part of the agent's own record: past actions, and what still waits."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from memory import figures, sql
from memory.context.items import Item, Section
from memory.models import Priority
from memory.models.action import FOLLOW_UP_AFTER, STALE_AFTER, Urgency, told, urgency_of
from memory.scope import Scope

MOST_WAITING = 10
MOST_RECENT = 5

_ACTION = """id::text, version, trust, created_at, title, decision_reason, status::text,
             priority::text
             FROM memory_action r WHERE agent_id = %s AND NOT withdrawn AND {in_scope}"""
_EPISODE = """id::text, version, trust, created_at, summary, outcome, metrics_before::text,
              metrics_after::text
              FROM memory_episode r WHERE agent_id = %s AND NOT withdrawn AND {in_scope}"""
_LISTS = f"""
(SELECT 'stale', {_ACTION} AND status = 'pending' AND created_at <= %s
 ORDER BY array_position(ARRAY{Priority.values}, priority::text) DESC, created_at, id
 LIMIT {MOST_WAITING})
UNION ALL (SELECT 'due', {_EPISODE} AND measured_at IS NULL AND created_at <= %s
           ORDER BY created_at LIMIT {MOST_WAITING})
UNION ALL (SELECT 'episode', {_EPISODE} ORDER BY created_at DESC, id DESC LIMIT {MOST_RECENT})
UNION ALL (SELECT 'decided', {_ACTION} AND status IN ('approved', 'rejected')
           ORDER BY decided_at DESC LIMIT {MOST_RECENT})
"""


class Record(NamedTuple):
    waiting: list[Item]
    episodes: list[Item]
    decided: list[Item]


def recent(scope: Scope) -> Record:
    record = Record([], [], [])
    in_scope, scope_params = scope.where("r")
    own, now = [scope.agent_id, *scope_params], timezone.now()
    params = [*own, now - STALE_AFTER, *own, now - FOLLOW_UP_AFTER, *own, *own]
    for name, *row in sql.prepared(_LISTS.format(in_scope=in_scope), params):
        if name == "stale":
            record.waiting.append(_stale(*row))
        elif name == "due":
            record.waiting.append(_due(*row))
        elif name == "episode":
            record.episodes.append(_episode(*row))
        else:
            record.decided.append(_decided(*row))
    return record


def episodes(scope: Scope, ids: Sequence[UUID]) -> list[Item]:
    if not ids:
        return []
    in_scope, params = scope.where("r")
    found = sql.prepared(
        f"""SELECT {_EPISODE.format(in_scope=in_scope)} AND id = ANY(%s::uuid[])
            ORDER BY array_position(%s::uuid[], id)""",
        [scope.agent_id, *params, *[sql.array_literal(ids)] * 2],
    )
    return [_episode(*row) for row in found]


def _stale(id_: str, version: int, trust: str, at: datetime, title: str, *rest: str) -> Item:
    priority, days = rest[-1], (timezone.now() - at).days
    urgent = urgency_of(priority, at) == Urgency.URGENT
    key = f"{'URGENT' if urgent else 'Reminder'}, undecided for {days} days ({priority} priority)"
    order = at.timestamp() - (2**40 if urgent else 0)
    return Item(id_, version, trust, "action", key, title, order, "action", place=Section.WAITING)


def _decided(id_: str, version: int, trust: str, at: datetime, title: str, *rest: str) -> Item:
    reason, status, _ = rest
    key = "Rejected" if status == "rejected" else "Approved, and not yet applied"
    text = f"{title}\nWhy: {reason}" if reason else title
    place = Section.OUTCOMES
    return Item(id_, version, trust, "action", key, text, at.timestamp(), "action", place=place)


def _episode(id_: str, version: int, trust: str, at: datetime, summary: str, *rest: Any) -> Item:
    outcome, before, after = rest
    title, shifts = (
        summary.partition("\n")[0],
        figures.shifts(json.loads(before), json.loads(after)),
    )
    measured = outcome or after != "{}"
    caption = f"Applied {at:%Y-%m-%d}" + ("" if measured else ", no outcome yet")
    key = caption if measured else f"{caption} (episode {id_})"
    text, place = told(title, outcome, shifts), Section.OUTCOMES
    item = Item(id_, version, trust, "episode", key, text, at.timestamp(), "episode", place=place)
    return item._replace(caption=caption)


def _due(*row: Any) -> Item:
    item = _episode(*row)
    key = f"Outcome due. Measure it, and record it for episode {item.id}, applied {row[3]:%Y-%m-%d}"
    return item._replace(key=key, place=Section.FOLLOW_UPS)
