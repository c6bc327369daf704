"""What an agent's own user has said, which keeps its standing whatever else the session read."""

import re
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Q

from memory import item_types
from memory.context.rendering import without_contexts
from memory.models import Kind, Message, MessageRole, Note, Paragraph
from memory.text.verbatim import is_sentences_of, without_sentences_of
from memory.text.wording import statements
from memory.trust import Trust

# Among messages, those of the agent's own user. A customer's are outside.
OF_THE_USER = Q(role=MessageRole.USER, outside=False)


def is_the_users(message: Message) -> bool:
    return message.role == MessageRole.USER and not message.outside


def make_up_note(session_id: UUID, text: str, *other_fields: Any) -> bool:
    """Say whether a note is only whole sentences of one such message, and labels for them.

    Prose in another field is the agent's, so a note with any isn't the user's.
    """
    if any(" " in said or not said.isascii() for said in statements(None, other_fields)):
        return False
    telling = max(re.findall(r"\w+", text), key=len, default="")
    messages = Message.objects.filter(
        OF_THE_USER, session=session_id, trust=Trust.OWN, content__icontains=telling
    )
    return any(
        is_sentences_of(text, without_contexts(content))
        for content in messages.order_by("-position").values_list("content", flat=True)
    )


def has_agents_labels(note: Any) -> bool:
    """Say whether a note, or a version, is filed under anything that could bend its meaning."""
    return note.kind == Kind.ANTI_PATTERN or any(
        getattr(note, name) for name in item_types.NOTE.labels
    )


def not_said_before(content: str, repeated_ids: Collection[UUID]) -> str:
    """Return a user's message, less what the user had told the sessions that wrote these items.

    A marked note that quotes the user mustn't mark the user for saying it again.
    """
    writers = {
        *Note.objects.filter(id__in=repeated_ids).values_list("origin_id", flat=True),
        *Paragraph.objects.filter(id__in=repeated_ids).values_list("session_id", flat=True),
    }
    earlier = Message.objects.filter(OF_THE_USER, session__in=writers, trust=Trust.OWN)
    said = map(without_contexts, earlier.values_list("content", flat=True))
    return without_sentences_of(content, said)
