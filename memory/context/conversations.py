"""Loads the earlier messages that a context offers: those that match, and a subject's latest."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from django.utils.timezone import now

from memory import sql
from memory.context import rendering
from memory.context.items import Assignment, Item, Section
from memory.models import MessageRole
from memory.scope import Scope
from memory.search.filters import Conversations, Filters
from memory.text.chunking import PASSAGE_LENGTH, shortened
from memory.text.keywords import keywords
from memory.trust import MARKED

# A subject's latest words are looked for among this many of their conversations' messages.
LATEST = 100
# The ending is there to be recognised, and the rest of it is a search away.
_ENDING_LENGTH, _BRIEF_LENGTH = 300, 160

# A thread is reminded of so many of a subject's messages from its own earlier sittings.
OF_THE_THREAD = 10
# What erasing leaves in the place of words.
_ERASED = "[erased]"

# The fact that was extracted from the message `said` has been deleted or put right.
_LOST_ITS_FACT = """EXISTS (
    SELECT FROM memory_note n WHERE n.message_id = said.id AND (
        n.status IN ('deleted', 'withdrawn')
        OR n.status = 'superseded' AND cardinality(n.past_versions) = 0
        OR EXISTS (SELECT FROM memory_historicalnote h WHERE h.id = n.id AND h.message_id = said.id
                   AND h.fingerprint <> n.fingerprint))
    OFFSET 0)"""
# Passages hold just what is in memory, earlier values included, and at today's trust. So this
# follows any way of taking words out or bringing them back. The agent's echo can't outrank them.
_LOST_WHAT_IT_ECHOES = f"""EXISTS (
    SELECT FROM unnest(said.echoes) echo WHERE NOT EXISTS (
        SELECT FROM memory_passage source
        WHERE source.item_id = left(echo, 36)::uuid AND (source.expires_at <= %s) IS NOT TRUE
          AND (said.role = 'user' OR source.trust NOT IN {MARKED}
               OR said.trust IN (source.trust, 'outside'))
          AND (length(echo) = 36 OR EXISTS (
              SELECT FROM unnest(string_to_array(source.text, chr(10))) line
              WHERE left(encode(sha256(convert_to(btrim(line), 'UTF8')), 'hex'), 8)
                    = right(echo, 8)))
        OFFSET 0))"""
# A message stands or falls with the one that it answers, and with those that it echoes.
_RESTS_ON = """
    SELECT m.id, m.role, m.trust, m.echoes
    UNION ALL (SELECT id, role, trust, echoes FROM memory_message
               WHERE m.role = 'assistant' AND session_id = m.session_id AND role = 'user'
                 AND position BETWEEN m.position - 100 AND m.position
               ORDER BY position DESC LIMIT 1)
    UNION ALL SELECT other.* FROM unnest(m.echoes) echo, LATERAL (
        SELECT id, role, trust, echoes FROM memory_message
        WHERE length(echo) = 36 AND id = left(echo, 36)::uuid OFFSET 0) other"""
_MESSAGES = f"""
SELECT p.id, p.position, m.id::text, m.session_id::text, m.position, m.role, m.speaker, m.at,
       m.utc_offset, m.trust, m.outside, p.text,
       CASE WHEN m.content ~ '{rendering.SIGN_OF_A_CONTEXT}' THEN m.content END, p.is_latest
FROM ({{passages}}) p, LATERAL (SELECT * FROM memory_message WHERE id = p.item_id OFFSET 0) m
WHERE (m.role = 'user' OR m.role = 'assistant' AND NOT EXISTS (
    SELECT FROM memory_withheldreplies WHERE session_id = m.session_id AND since <= m.created_at
    OFFSET 0)
) AND NOT EXISTS (
    SELECT FROM ({_RESTS_ON}) said WHERE {_LOST_ITS_FACT} OR {_LOST_WHAT_IT_ECHOES} OFFSET 0)
"""
_COLUMNS = "p.id, p.item_id, p.position, p.text"


class _Row(NamedTuple):
    passage_id: int
    part: int
    id: str
    session_id: str
    turn: int
    role: str
    speaker: str
    at: datetime
    utc_offset: int | None
    trust: str
    outside: bool
    text: str
    # The whole message, if a context was pasted into it.
    with_context: str | None
    is_latest: bool


class Offered(NamedTuple):
    """Each list has its best first."""

    matching: list[Item]
    # The last two messages of the subject's last conversation.
    ending: list[Item]
    latest: list[Item]


def filters(scope: Scope, assignment: Assignment) -> Filters:
    offered = Conversations(scope.subject, assignment.session_id)
    return Filters(types=("message",), conversations=offered, as_of=assignment.as_of)


def load(
    scope: Scope, assignment: Assignment, matching: Sequence[int], *, with_latest: bool
) -> Offered:
    """Return the messages of these passages, and if asked those that the subject had last."""
    shelf, of_shelf = scope.shelf("p", scope.agent_id, scope.subject)
    latest = f"{shelf} ORDER BY p.at DESC, p.turn DESC LIMIT {LATEST}", of_shelf
    rows = _rows(scope, assignment, matching, latest if with_latest else None)
    items = {row.passage_id: _item(row, scope, assignment) for row in rows}
    newest = sorted(
        (row for row in rows if row.is_latest), key=lambda row: (row.at, row.turn), reverse=True
    )
    last = [row.passage_id for row in newest[:2] if row.session_id == newest[0].session_id]
    for passage_id in set(last) - set(matching):
        item = items[passage_id]
        items[passage_id] = item._replace(text=shortened(item.text, _ENDING_LENGTH))
    for passage_id in last[:1]:
        item = items[passage_id]
        items[passage_id] = item._replace(label=f"{item.label}, ending the last conversation")
    return Offered(
        _once_each([items[passage_id] for passage_id in matching if passage_id in items]),
        [items[passage_id] for passage_id in last],
        _once_each([items[row.passage_id] for row in newest if _is_theirs(row)]),
    )


def recalled(scope: Scope, assignment: Assignment, matching: Sequence[int]) -> Offered:
    """Return the messages of these passages, and a subject's last in the thread's own past.

    A thread's context is built once, so nothing else brings those back to a prompt that lost them.
    """
    own = f"p.session_id = %s ORDER BY p.turn DESC LIMIT {OF_THE_THREAD}", [assignment.session_id]
    rows = _rows(scope, assignment, matching, own if scope.subject else None)
    rows.sort(key=lambda row: -row.turn)
    latest = [_item(row, scope, assignment) for row in rows if row.is_latest and _is_theirs(row)]
    found = [_item(row, scope, assignment) for row in rows if not row.is_latest]
    return Offered(_once_each(found), [], _once_each(latest))


def _is_theirs(row: _Row) -> bool:
    return row.role == MessageRole.USER and len(keywords(row.text)) > 1


def _rows(
    scope: Scope,
    assignment: Assignment,
    matching: Sequence[int],
    latest: tuple[str, Sequence[object]] | None,
) -> list[_Row]:
    """`latest` is the end of a query for more passages, with its parameters."""
    if not (matching or latest):
        return []
    passages = f"""SELECT {_COLUMNS}, false AS is_latest FROM memory_passage p
                   WHERE id = ANY(%s::bigint[])"""
    params: list[object] = [sql.array_literal(matching)]
    if latest:
        passing, of_filters = filters(scope, assignment).where()
        passages += f""" UNION ALL (
            SELECT {_COLUMNS}, true FROM memory_passage p
            WHERE p.item_type = 'message' AND {passing} AND p.position = 0 AND {latest[0]})"""
        params += [*of_filters, *latest[1]]
    found = map(_Row._make, sql.prepared(_MESSAGES.format(passages=passages), [*params, now()]))
    return [row for row in map(_own_words, found) if _says_something(row.text)]


def _says_something(text: str) -> bool:
    return bool(keywords(text.replace(_ERASED, " ")) if _ERASED in text else text)


def _own_words(row: _Row) -> _Row:
    """Leave out a pasted context, which may hold words that memory has since lost."""
    if row.with_context is None:
        return row._replace(text=row.text.strip())
    rest = rendering.without_contexts(row.with_context).strip()
    return row._replace(text=shortened(rest, PASSAGE_LENGTH), part=0)


def _item(row: _Row, scope: Scope, assignment: Assignment) -> Item:
    zone = timezone(timedelta(minutes=row.utc_offset)) if row.utc_offset else assignment.zone
    if row.role == MessageRole.ASSISTANT:
        who = f"{row.speaker} (you)" if row.speaker else "you"
    else:
        who = row.speaker or ("customer" if scope.subject else "user")
    brief = shortened(row.text, _BRIEF_LENGTH)
    return Item(
        row.id,
        1,
        row.trust,
        kind="message",
        key="",
        text=row.text,
        # A batch with no times of its own has one time for all.
        order=row.at.timestamp() + row.turn / 1e6,
        type="message",
        part=row.part,
        place=Section.SUBJECT if scope.subject else Section.CONVERSATIONS,
        brief="" if brief == row.text else brief,
        label=f"{row.at.astimezone(zone).date()}, {who}",
        outside=row.outside,
        session_id=row.session_id,
    )


def _once_each(items: list[Item]) -> list[Item]:
    """Keep one place for words that were said many times, and give it to the newest."""
    newest = {item.text: item for item in sorted(items, key=lambda item: item.order)}
    return [newest[text] for text in dict.fromkeys(item.text for item in items)]
