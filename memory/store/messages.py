"""Writes that keep a transcript and its passages in step."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import islice
from uuid import UUID

from django.db.models import QuerySet

from memory import sql
from memory.models import Message, Note, Paragraph, Passage, Session
from memory.store import bulk, passages
from memory.versions import all_versions

_BATCH = 500


def add(messages: Sequence[Message]) -> None:
    if not messages:
        return
    rows, values = bulk.as_table(messages)
    sql.rows(f"INSERT INTO memory_message SELECT * FROM {rows}", values)
    passages.add(*messages)


def end_sitting(session: Session, if_before: datetime) -> None:
    """End a sitting with the session's last message, if that was stored before this time."""
    if session.message_count:
        last = session.messages.filter(position=session.message_count - 1)
        last.filter(created_at__lte=if_before).update(ends_sitting=True)


def lower(ids: Collection[UUID], trust: str, reason: str) -> None:
    Message.objects.filter(id__in=ids).update(trust=trust, trust_reason=reason)
    Passage.objects.filter(item_id__in=ids).update(trust=trust)


def rewrite(message: Message) -> None:
    """Only erasing changes a message."""
    message.save(force_update=True)
    if Passage.objects.filter(item_id=message.id).delete()[0]:
        passages.add(message)


def put_in_search(session: Session) -> None:
    Passage.objects.filter(session_id=session.id).delete()
    waiting = session.messages.order_by("position").iterator(_BATCH)
    while batch := list(islice(waiting, _BATCH)):
        passages.add(*batch)


def delete(messages: QuerySet[Message]) -> int:
    forget(messages)
    return messages.delete()[0]


def forget(messages: QuerySet[Message]) -> None:
    """Remove the words of these messages from search, and from the items that cite them."""
    ids = messages.values("id")
    Passage.objects.filter(item_id__in=ids).delete()
    for citing in (Paragraph.objects.all(), Note.objects.all(), all_versions()):
        citing.filter(message_id__in=ids).update(quote="", message_id=None)
