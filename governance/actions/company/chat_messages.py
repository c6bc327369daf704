"""Keeps a message to a bot for as long as it takes to answer it."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance import jobs
from governance.chat_services.base import Incoming
from governance.models import ChatBot, ChatCode, ChatMessage, Job, JobKind
from memory.models import Company
from memory.text.cleaning import clean
from memory.text.redaction import redact

# Anyone can write to a Telegram bot, and each message costs a job.
MOST_UNLINKED_A_MINUTE = 5
WORDS_KEPT = timedelta(hours=1)
# Longer than either service goes on redelivering, which is a day.
IDS_KEPT = timedelta(days=2)


def heard_from(bot: ChatBot) -> None:
    now = timezone.now()
    if bot.heard_at is None or now - bot.heard_at > timedelta(minutes=1):
        ChatBot.objects.filter(id=bot.id).update(heard_at=now)


def receive(bot: ChatBot, incoming: Incoming) -> None:
    # A bare mention asks for help. So a stored message is empty only once its words have gone.
    text = redact(clean(incoming.text)).strip() or "help"
    with transaction.atomic():
        # The lock puts two deliveries of one message in a row, and holds off disconnecting.
        connected = ChatBot.objects.select_for_update().filter(id=bot.id).exists()
        if not connected or bot.messages.filter(key=incoming.key).exists():
            return
        if _is_flooding(bot, incoming.sender_id):
            return
        message = ChatMessage(
            company_id=bot.company_id,
            bot=bot,
            key=incoming.key,
            sender_id=incoming.sender_id,
            channel_id=incoming.channel_id,
            thread_id=incoming.thread_id,
            text=text,
        )
        message.job = jobs.enqueue(JobKind.ANSWER_CHAT, bot.company_id, target_id=message.id)
        message.save(force_insert=True)


def of(job: Job) -> ChatMessage | None:
    return ChatMessage.objects.select_related("bot__company").filter(job=job).first()


def answered(message: ChatMessage, *, awaited: Sequence[UUID] = ()) -> None:
    _change(message, text="", answered=True, awaited=list(awaited))


def channel_told(message: ChatMessage) -> None:
    _change(message, channel_id="", thread_id="")


def forget_words(message: ChatMessage) -> None:
    _change(message, text="")


def clean_up(company: Company) -> None:
    """Also catches the words that a killed worker left behind."""
    now, messages = timezone.now(), ChatMessage.objects.filter(company=company)
    messages.filter(created_at__lt=now - IDS_KEPT).delete()
    messages.filter(created_at__lt=now - WORDS_KEPT).exclude(text="").update(text="")
    ChatCode.objects.filter(company=company, expires_at__lt=now).delete()


def _change(message: ChatMessage, **fields: object) -> None:
    """Not `save`, which would bring back a message whose bot has just been disconnected."""
    ChatMessage.objects.filter(id=message.id).update(**fields)
    for name, value in fields.items():
        setattr(message, name, value)


def _is_flooding(bot: ChatBot, sender_id: str) -> bool:
    if bot.links.filter(sender_id=sender_id).exists():
        return False
    since = timezone.now() - timedelta(minutes=1)
    recent = bot.messages.filter(sender_id=sender_id, created_at__gt=since)
    return recent.count() >= MOST_UNLINKED_A_MINUTE
