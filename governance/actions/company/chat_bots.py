"""Connecting a company's Slack app or Telegram bot."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit
from governance.chat_services import base, services
from governance.chat_services.base import Identity, ServiceError
from governance.chat_services.slack import Slack
from governance.chat_services.telegram import Telegram
from governance.errors import Conflict, Invalid
from governance.lib import encryption, locks, validation
from governance.models import ChatBot, ChatService


def bots(actor: Actor) -> QuerySet[ChatBot]:
    actor.require(Can.READ)
    return ChatBot.objects.filter(company=actor.company).order_by("service")


def connect_slack(*, actor: Actor, token: str, signing_secret: str) -> ChatBot:
    actor.require(Can.MANAGE_COMPANY)
    token = _secret(token, "token", r"xoxb-[\w-]+", "A Slack bot token starts with xoxb-.")
    secret = _secret(
        signing_secret, "signing_secret", r"\w+", "A signing secret has only letters and digits."
    )
    actor.require_in_person("connect a chat bot", "token")
    with _asking_the_service():
        identity = Slack(token).identify()
    return _save(actor, ChatService.SLACK, identity, token, secret)


def connect_telegram(*, actor: Actor, token: str) -> ChatBot:
    actor.require(Can.MANAGE_COMPANY)
    shape = "A Telegram bot token is a number, a colon and a long code."
    token, secret = _secret(token, "token", r"\d+:[\w-]+", shape), secrets.token_urlsafe(32)
    actor.require_in_person("connect a chat bot", "token")
    telegram = Telegram(token)
    with _asking_the_service():
        identity = telegram.identify()
        # Telegram is told last, so that a refusal on either side leaves both as they were.
        with transaction.atomic():
            bot = _save(actor, ChatService.TELEGRAM, identity, token, secret)
            telegram.send_updates_to(base.address(bot.service, actor.company.id), secret)
    return bot


def disconnect(*, actor: Actor, service: str) -> str:
    """Remove a bot with its links and messages. Return why Telegram wasn't told, if it wasn't."""
    actor.require(Can.MANAGE_COMPANY)
    with transaction.atomic():
        locks.named(f"chat/{actor.company.id}")
        bot = lookups.one(bots(actor), "connected bot", service=service)
        _remove(actor, bot)
    try:
        if service == ChatService.TELEGRAM:
            Telegram(services.token_of(bot)).stop_updates()
    except ServiceError as error:
        return str(error)
    return ""


@transaction.atomic
def _save(actor: Actor, service: str, identity: Identity, token: str, secret: str) -> ChatBot:
    """A new token for the same bot keeps people's links, and another bot ends them."""
    locks.named(f"chat/{actor.company.id}")
    locks.named(f"chat/{service}/{identity.workspace_id}/{identity.user_id}")
    same = {"service": service, "workspace_id": identity.workspace_id, "user_id": identity.user_id}
    if ChatBot.objects.filter(**same).exclude(company=actor.company).exists():
        said = "This bot is connected to another company. Each company needs its own."
        raise Conflict(said, field="token", code="duplicate")
    for earlier in bots(actor).filter(service=service).exclude(**same):
        _remove(actor, earlier)
    bot, _ = ChatBot.objects.update_or_create(
        company=actor.company,
        service=service,
        defaults={
            **asdict(identity),
            "encrypted_token": encryption.encrypt(token),
            "encrypted_secret": encryption.encrypt(secret),
            "heard_at": None,
        },
    )
    audit.record(actor, "chat.connected", bot, service=service)
    return bot


def _remove(actor: Actor, bot: ChatBot) -> None:
    # Waits for a message that is being stored, which would otherwise be left with no bot.
    ChatBot.objects.select_for_update().get(id=bot.id)
    audit.record(actor, "chat.disconnected", bot, service=bot.service, links=bot.links.count())
    bot.delete()


def _secret(value: str, field: str, pattern: str, shape: str) -> str:
    secret = validation.text(value, field, validation.REASON_LENGTH, required=True)
    if not re.fullmatch(pattern, secret, re.ASCII):
        raise Invalid(shape, field=field)
    return secret


@contextmanager
def _asking_the_service() -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        raise Invalid(str(error), field="token", code="service_refused") from error
