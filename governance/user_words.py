"""What an agent's own user has said, which keeps its standing whatever else the session read."""

from typing import Any
from uuid import UUID

from django.db.models import Q

from memory.context.rendering import without_contexts
from memory.models import Message, MessageRole
from memory.text.sentences import is_sentences_of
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
    telling = max(text.split(), key=len, default="").strip(".")
    messages = Message.objects.filter(
        OF_THE_USER, session=session_id, trust=Trust.OWN, content__icontains=telling
    )
    return any(
        is_sentences_of(text, without_contexts(content))
        for content in messages.order_by("-position").values_list("content", flat=True)
    )
