"""Linking a person to their user in Slack or Telegram, by a code that they carry across."""

import secrets
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import chat_bots
from governance.actions.core import audit
from governance.errors import Conflict, Forbidden
from governance.lib import encryption, locks
from governance.models import Channel, ChatBot, ChatCode, ChatLink

CODE_MINUTES = 10
# Twelve of these make 60 bits, too many to guess, and none is easily taken for another.
_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def links(actor: Actor) -> QuerySet[ChatLink]:
    return ChatLink.objects.filter(company=actor.company, membership=actor.membership)


@transaction.atomic
def issue_code(*, actor: Actor) -> str:
    """Return a new code for linking, which takes the place of any earlier one."""
    actor.require(Can.READ)
    if actor.channel != Channel.PAGE or actor.membership is None:
        raise Forbidden("Only a person in the browser can get a code.")
    if not chat_bots.bots(actor).exists():
        raise Conflict("Neither Slack nor Telegram is connected. An admin can do it in Settings.")
    actor.require_confirmed()
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))
    issued, _ = ChatCode.objects.update_or_create(
        company=actor.company,
        membership=actor.membership,
        defaults={
            "code_hash": _hash(code),
            "expires_at": timezone.now() + timedelta(minutes=CODE_MINUTES),
        },
    )
    audit.record(actor, "chat.code_issued", issued)
    return code


@transaction.atomic
def redeem(*, bot: ChatBot, sender_id: str, code: str) -> ChatLink | None:
    """Link the sender to the code's person, in place of any earlier link of either to this bot."""
    locks.named(f"chat/{bot.company_id}")
    live = _with_code(bot, code).select_for_update().filter(expires_at__gt=timezone.now())
    if (issued := live.first()) is None:
        return None
    membership, actor = issued.membership, actor_of(issued)
    issued.delete()
    for earlier in bot.links.filter(Q(sender_id=sender_id) | Q(membership=membership)):
        _end(actor, earlier)
    link = bot.links.create(company=actor.company, membership=membership, sender_id=sender_id)
    audit.record(actor, "chat.linked", link, service=bot.service, sender=sender_id)
    return link


def spoil(*, bot: ChatBot, code: str) -> None:
    """For a code that others may have seen."""
    _with_code(bot, code).delete()


@transaction.atomic
def remove(*, actor: Actor, link_id: UUID) -> None:
    locks.named(f"chat/{actor.company.id}")
    _end(actor, lookups.one(links(actor), "link", id=link_id))


def link_of(bot: ChatBot, sender_id: str) -> ChatLink | None:
    rows = bot.links.select_related("membership__company", "membership__user")
    return rows.filter(sender_id=sender_id).first()


def actor_of(link: ChatLink | ChatCode) -> Actor:
    return replace(Actor.in_browser(link.membership, confirmed=False), channel=Channel.CHAT)


def _end(actor: Actor, link: ChatLink) -> None:
    audit.record(actor, "chat.unlinked", link, service=link.bot.service, sender=link.sender_id)
    link.delete()


def _with_code(bot: ChatBot, code: str) -> QuerySet[ChatCode]:
    return ChatCode.objects.filter(company_id=bot.company_id, code_hash=_hash(code))


def _hash(code: str) -> str:
    """Copying can bring along formatting, and typing can change the case."""
    return encryption.digest("".join(filter(str.isalnum, code.upper())))
