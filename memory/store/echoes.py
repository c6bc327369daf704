"""Records on each message which words of memory it says too, as `Message.echoes` describes."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from memory import sql
from memory.models import Message, MessageRole, Note
from memory.text.echoing import Sentence, stems
from memory.text.repeats import repeats
from memory.text.sentences import sentences

# A context checks every echo of every message that it weighs, so one keeps only the closest.
MOST = 40
# How far back in a session to look: in receipts, in texts and in messages.
_RECEIPTS, _TEXTS, _MESSAGES = 200, 1000, 20
_COMPARED = 10_000

# What was given may have gone before the message is stored, so passages alone won't do.
_OF_A_SESSION = f"""
WITH receipts AS (
    SELECT * FROM (SELECT * FROM memory_receipt WHERE session_id = %(session)s OFFSET 0) r
    WHERE %(given)s ORDER BY reading = 'context' DESC, created_at DESC LIMIT {_RECEIPTS}
), given AS (
    SELECT id, version FROM (
        SELECT item.*, created_at FROM receipts, unnest(item_ids, versions) AS item (id, version)
    ) each GROUP BY 1, 2 ORDER BY max(created_at) DESC LIMIT {_TEXTS}
)
(SELECT id, text, true, NULL::text[] FROM (
    SELECT * FROM memory_historicalnote WHERE session_id = %(session)s OFFSET 0) h
 WHERE kind <> 'episodic' AND status = 'active' ORDER BY updated_at DESC LIMIT {_MESSAGES * 5})
UNION ALL
SELECT given.id, left(words.text, {_COMPARED}), false, echoes FROM given, LATERAL (
    SELECT text, NULL::text[] AS echoes FROM memory_historicalnote
    WHERE id = given.id AND version = given.version
    UNION ALL SELECT content, echoes FROM memory_message WHERE id = given.id
    UNION ALL (SELECT text, NULL FROM memory_passage
               WHERE item_id = given.id AND item_type NOT IN ('note', 'message')
               ORDER BY id IN (SELECT unnest(passage_ids) FROM receipts) DESC, position
               LIMIT {_MESSAGES})
    UNION ALL (SELECT p.text, NULL FROM memory_document d, memory_paragraph p
               WHERE d.id = given.id AND p.document_id = d.id AND p.version <= given.version
                 AND d.version > given.version AND (p.withdrawn OR d.status <> 'active')
               LIMIT {_MESSAGES * 5})
) words"""


class _Source(NamedTuple):
    echo: str
    sentence: Sentence
    is_written: bool = True
    # For a message: its words, and what it echoes in turn.
    text: str = ""
    echoes: Sequence[str] | None = None

    def is_in(self, said: set[str]) -> bool:
        # Every greeting has the customer's name, so names alone don't tie one message to another.
        by_names = self.echoes is None and self.sentence.is_named_in(said)
        return by_names or self.sentence.is_reworded_in(said)


def find(session_id: UUID, unsaved: Sequence[Message]) -> None:
    """Set what new messages echo: their session's notes, and for the agent's what it was given."""
    spoken = [one for one in unsaved if one.role in (MessageRole.USER, MessageRole.ASSISTANT)]
    if not spoken:
        return
    asked = {"session": session_id, "given": any(m.role == MessageRole.ASSISTANT for m in spoken)}
    every = [source for row in sql.rows(_OF_A_SESSION, asked) for source in _sources(*row)]
    written = [source for source in every if source.is_written]
    for message in spoken:
        sources = every if message.role == MessageRole.ASSISTANT else written
        message.echoes = _echoes(message.content, sources)


def find_of_note(session_id: UUID, note: Note) -> None:
    """Tie a note to the messages that say the same, around the one it cites or else the latest."""
    near = sql.prepared(
        f"""SELECT id, left(content, {_COMPARED}) FROM (
                SELECT * FROM memory_message WHERE session_id = %s AND position < coalesce(
                    (SELECT position FROM memory_message WHERE id = %s) + {_MESSAGES // 2},
                    1e9::int)
                ORDER BY position DESC LIMIT {_MESSAGES}) m
            WHERE role IN ('user', 'assistant') AND cardinality(echoes) < {MOST}""",
        [session_id, note.message_id],
    )
    sources = [*_sources(note.id, note.text)] if near else []
    if saying := [id_ for id_, content in near if _echoes(content, sources)]:
        tie(saying, note.id, note.text)


def tie(message_ids: Iterable[UUID], item_id: UUID, text: str) -> None:
    """Record that these messages say what this text of a note or a document does."""
    sql.rows(
        """UPDATE memory_message SET echoes = ARRAY(SELECT DISTINCT unnest(echoes || %s::text[]))
           WHERE id = ANY(%s::uuid[])""",
        [[_echo(item_id, line) for line in _lines(text)[:MOST]], sql.array_literal(message_ids)],
    )


def _sources(
    item_id: UUID, text: str, is_written: bool = True, echoes: Sequence[str] | None = None
) -> Iterator[_Source]:
    for line in _lines(text):
        echo = _echo(item_id, line) if echoes is None else str(item_id)
        for sentence in sentences(line):
            yield _Source(echo, Sentence(sentence), is_written, sentence, echoes)


def _echoes(content: str, sources: Sequence[_Source]) -> list[str]:
    said = stems(content) if sources else set()
    found = [source for source in sources if source.is_in(said)]
    found.sort(key=lambda source: -source.sentence.share_in(said))
    echoes = []
    for source in found[:MOST]:
        echoes.append(source.echo)
        if source.echoes and repeats(content, source.text):
            echoes += source.echoes
    return [*dict.fromkeys(echoes)][:MOST]


def _lines(text: str) -> list[str]:
    return [line.strip(" ") for line in text.split("\n") if line.strip()]


def _echo(item_id: UUID, line: str) -> str:
    return f"{item_id}{hashlib.sha256(line.encode()).hexdigest()[:8]}"
