"""The job that answers one message from Slack or Telegram.

A reply is never stored. One that couldn't be sent is made again, from memory and the person's
rights as they are by then.
"""

import logging
import time
from collections.abc import Sequence

from django.db import OperationalError
from django.utils import timezone

from governance.actions.company import chat_links, chat_messages
from governance.chat_services import services
from governance.chat_services.base import Service, ServiceError, SlowDown, Span, Unwelcome
from governance.errors import Refusal
from governance.jobs.runner import DEFAULT_RETRY_SECONDS, Failed, NotYet
from governance.lib import locks
from governance.models import ChatMessage, Job
from ingestion.chat import commands, wording

logger = logging.getLogger(__name__)

ANSWERED = "I've answered you privately."
WRITE_FIRST = "Write to me privately first."
# Sitting out a short limit saves asking the model again, and sending earlier parts twice.
LONGEST_PAUSE = 3


def answer(job: Job) -> None:
    if (message := chat_messages.of(job)) is None:
        return
    last_try = job.attempts > len(DEFAULT_RETRY_SECONDS)
    try:
        _handle(message)
    except SlowDown as limit:
        last_try = False
        raise NotYet(limit.seconds) from None
    except ServiceError as error:
        last_try |= not error.passing
        raise Failed(str(error), retry=error.passing) from None
    except OperationalError as error:
        last_try &= not locks.timed_out(error)
        raise
    finally:
        if last_try:
            chat_messages.forget_words(message)


def _handle(message: ChatMessage) -> None:
    service = services.SERVICES[message.bot.service](services.token_of(message.bot))
    reached = True
    if not message.answered:
        reply = commands.reply_to(message)
        if reply.awaited:
            # The work has begun, and mustn't begin again if saying so fails.
            chat_messages.answered(message, awaited=reply.awaited)
        reached = _tell(service, message, reply.spans)
        chat_messages.answered(message, awaited=reply.awaited)
    if message.channel_id:
        _tell_channel(service, message, ANSWERED if reached else WRITE_FIRST)
        chat_messages.channel_told(message)
    if message.awaited:
        _report(service, message)
        chat_messages.answered(message)


def _tell_channel(service: Service, message: ChatMessage, words: str) -> None:
    """A channel may be closed to the bot, which mustn't hold up a result that is still to come."""
    try:
        service.say_in(message.channel_id, message.thread_id, words)
    except ServiceError as error:
        if error.passing:
            raise
        logger.warning("The channel of chat message %s took no reply. %s", message.id, error)


def _report(service: Service, message: ChatMessage) -> None:
    if (link := chat_links.link_of(message.bot, message.sender_id)) is None:
        return
    try:
        spans = wording.results(chat_links.actor_of(link), message.awaited)
    except Refusal as refusal:
        spans = [Span(refusal.message)]
    if spans is None:
        waited = (timezone.now() - message.created_at).total_seconds()
        raise NotYet(min(max(waited / 10, 3), 60))
    _tell(service, message, spans)


def _tell(service: Service, message: ChatMessage, spans: Sequence[Span]) -> bool:
    """False if the sender takes no messages from the bot, which no admin can put right."""
    try:
        for part in service.parts(spans):
            try:
                service.tell(message.sender_id, part)
            except SlowDown as limit:
                if limit.seconds > LONGEST_PAUSE:
                    raise
                time.sleep(limit.seconds)
                service.tell(message.sender_id, part)
    except Unwelcome as refusal:
        logger.warning("The answer to chat message %s wasn't taken. %s", message.id, refusal)
        return False
    return True
