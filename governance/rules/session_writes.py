"""What a session has written, of every type."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from governance.models import Finding, Proposal
from governance.rules import user_words
from memory import item_types
from memory.item_types import BY_VERSION
from memory.models import Change, Message, MessageRole, Note, Paragraph, Task
from memory.text.wording import statements, strings_in
from memory.trust import Trust
from memory.versions import Markable, Version, all_versions


class Taint(NamedTuple):
    """Words that deserve less trust: an item from a version on, or a session from a time on."""

    type: str
    id: UUID
    version: int = 1
    at: datetime | None = None


class Words(NamedTuple):
    taint: Taint
    said: list[str]
    at: datetime
    # A user's message. The passes leave out any other's sentence that repeats memory.
    by_user: bool = False
    # Such as a key, which may be too short to be among `said`.
    labels: tuple[str, ...] = ()


def in_session(session_id: UUID, since: datetime, until: datetime | None = None) -> Iterator[Words]:
    for name, of in BY_VERSION.items():
        made = versions(of.model, session_id, since)
        for version in made.filter(updated_at__lte=until) if until else made:
            taint = Taint(name, version.id, version.version)
            labels = tuple(strings_in([getattr(version, field) for field in of.worded[1:]]))
            yield Words(taint, said_in(version), version.updated_at, labels=labels)
    recent: dict[str, Any] = {"session_id": session_id, "created_at__gte": since}
    recent |= {"created_at__lte": until} if until else {}
    for id_, text, at in Paragraph.objects.filter(**recent).values_list("id", "text", "created_at"):
        yield Words(Taint("paragraph", id_), [text], at)
    turns = Message.objects.filter(**recent).values_list(
        "id", "created_at", "role", "content", "speaker", "tool", "metadata"
    )
    for id_, at, role, *fields in turns.iterator():
        yield Words(Taint("message", id_), statements(*fields), at, role == MessageRole.USER)
    for proposal in Proposal.objects.filter(**recent, feedback_ids=[]):
        said = statements(proposal.text, proposal.tags, proposal.done_when)
        yield Words(Taint("proposal", proposal.id), said, proposal.created_at)


def by_passes(session_id: UUID, since: datetime) -> Iterator[Taint]:
    """What a model made of the session's transcript, and is still there."""
    found = Finding.objects.filter(session_pass__session=session_id, created_at__gte=since)
    ids = found.values("item_id")
    for model in (Paragraph, Proposal):
        for id_ in model._default_manager.filter(id__in=ids).values_list("id", flat=True):
            yield Taint(model.__name__.lower(), id_)
    for version in versions(Note, session_id, since).filter(id__in=ids):
        yield Taint("note", version.id, version.version)


def versions(of: type[Markable], session_id: UUID, since: datetime) -> QuerySet[Version]:
    """Return the session's versions since then that brought in new words."""
    made = all_versions(of).filter(session_id=session_id, updated_at__gte=since)
    return made.filter(change__in=[Change.CREATED, Change.EDITED]).order_by("version")


def in_users_words(session_id: UUID, since: datetime) -> list[Version]:
    """Return the first versions of the session's notes that say only what its user said."""
    if not Message.objects.filter(user_words.OF_THE_USER, session=session_id).exists():
        return []
    return [
        version
        for version in versions(Note, session_id, since).filter(version=1, trust=Trust.OWN)
        if user_words.make_up_note(
            session_id, *(getattr(version, name) for name in item_types.NOTE.worded)
        )
    ]


def said_in(version: Any) -> list[str]:
    """Return what the repeat rule compares in a version."""
    of = item_types.of(version)
    spared = Task.ASSIGNMENT if getattr(version, "assignment_trusted", False) else ()
    said = strings_in([getattr(version, name) for name in of.said if name not in spared])
    return [*filter(None, said), *statements(None, [getattr(version, name) for name in of.labels])]


def by_approval(proposal: Proposal) -> list[Taint]:
    """What approving the proposal wrote."""
    if proposal.note_id and proposal.note_version:
        return [Taint("note", proposal.note_id, proposal.note_version)]
    if proposal.task_id:
        return [Taint("task", proposal.task_id)]
    if not proposal.document_version:
        return []
    added = Paragraph.objects.filter(
        document=proposal.document_id, version=proposal.document_version
    )
    return [Taint("paragraph", id_) for id_ in added.values_list("id", flat=True)]
