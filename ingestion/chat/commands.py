"""What each message does. They call the actions that pages call, as the linked person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import chat_links
from governance.actions.items import asking
from governance.actions.outcomes import reflecting
from governance.actions.sources import source_audits, sources
from governance.chat_services.base import ATTACHED, Span, command_in
from governance.chat_services.services import SERVICES
from governance.errors import Conflict, Invalid, Refusal
from governance.models import ChatMessage
from ingestion.chat import wording
from memory.models import Status
from memory.text.redaction import REDACTED

_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
# These two need no prefix. Pasting a code can bring formatting marks along.
_BARE = re.compile(r"[`*_\s]*(?:(help)|(link)\s+([\w`*-]+))[`*_\s]*", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    spans: Sequence[Span]
    awaited: Sequence[UUID] = ()


def reply_to(message: ChatMessage) -> Reply:
    prefix = SERVICES[message.bot.service].prefix
    name, rest = _parse(message.text, prefix)
    if name == "link":
        return _link(message, rest)
    if (link := chat_links.link_of(message.bot, message.sender_id)) is None:
        return _plain(wording.HOW_TO_LINK)
    if not message.text:
        return _plain("I couldn't answer an earlier message of yours. Please send it again.")
    actor = chat_links.actor_of(link)
    try:
        match name:
            case "ingest":
                return _ingest(actor, message, rest)
            case "audit":
                return _audit(actor, rest)
            case "reflect":
                return _reflect(actor, rest)
            case "help" | "start":
                return _plain(wording.commands(actor, prefix))
        answer = asking.ask(actor=actor, scope=lookups.scope(actor), question=message.text)
        return Reply(wording.answer(actor, answer))
    except Refusal as refusal:
        return _plain(refusal.message)


def _parse(text: str, prefix: str) -> tuple[str, str]:
    if len(text) < 100 and (bare := _BARE.fullmatch(text)):
        return (bare[1] or bare[2]).lower(), bare[3] or ""
    return command_in(text, prefix) or ("", text)


def _link(message: ChatMessage, code: str) -> Reply:
    bot, sender_id = message.bot, message.sender_id
    if message.channel_id:
        chat_links.spoil(bot=bot, code=code)
        return _plain("Others could read that code, so it no longer works. Send a new one here.")
    chat_links.redeem(bot=bot, sender_id=sender_id, code=code)
    # It may have been redeemed by an earlier try at this same message.
    link = chat_links.link_of(bot, sender_id)
    if link is None or link.created_at < message.created_at:
        return _plain(f"That code is wrong, used or too old. {wording.GET_A_CODE}")
    actor = chat_links.actor_of(link)
    linked = f"You're linked as {link.membership.user.email} at {actor.company}."
    return _plain(f"{linked}\n\n{wording.commands(actor, SERVICES[bot.service].prefix)}")


def _ingest(actor: Actor, message: ChatMessage, given: str) -> Reply:
    actor.require(Can.SEND_SOURCES)
    remarks = [wording.ATTACHMENT_UNREAD] if given.endswith(ATTACHED) else []
    if not (given := given.removesuffix(ATTACHED).strip()):
        raise Invalid(
            "Put an address or some text after it. For a file, use “Add a source” in the browser."
        )
    # An address that is set as code isn't made a link.
    address = given.strip("`\n")
    if not _ADDRESS.fullmatch(address):
        obtained = sources.obtain(actor=actor, text=given)
        remarks += [wording.ADDRESSES_UNREAD] if _ADDRESS.search(given) else []
    elif REDACTED in given:
        raise Invalid("That address seems to hold a credential. Save the page and add the file.")
    else:
        obtained = sources.obtain(actor=actor, url=address)
    remark = " ".join(filter(None, [obtained.text.remark, *remarks]))
    obtained = replace(obtained, text=replace(obtained.text, remark=remark))
    source, is_new = sources.add(actor=actor, scope=lookups.scope(actor), obtained=obtained)
    by_an_earlier_try = source.author_id == actor.id and source.created_at > message.created_at
    return Reply(wording.ingested(actor, source, remarks, is_new=is_new or by_an_earlier_try))


def _audit(actor: Actor, given: str) -> Reply:
    actor.require(Can.EDIT_COMPANY_MEMORY)
    if given:
        raise Invalid("Send it by itself to audit the latest source. For another, use its page.")
    source = lookups.sources(actor).filter(status=Status.ACTIVE).order_by("-created_at").first()
    if source is None:
        raise Conflict("There is no source to audit. Ingest one first.")
    work = source_audits.start(actor=actor, source=source)
    return Reply([Span(f"I'm auditing {wording.titled(source)}, and will report here.")], [work.id])


def _reflect(actor: Actor, named: str) -> Reply:
    actor.require(Can.MANAGE_AGENTS)
    agents = list(lookups.agents(actor).order_by("slug"))
    if named:
        by_slug = [agent for agent in agents if agent.slug == named.lower()]
        chosen = by_slug or [agent for agent in agents if agent.name.lower() == named.lower()]
        if not chosen:
            slugs = ", ".join(agent.slug for agent in agents) or "none yet"
            raise Invalid(f"There is no such agent. The agents are: {slugs}.")
        agents = chosen
    begun = [one for agent in agents if (one := reflecting.start(actor=actor, agent=agent))]
    if not begun:
        return _plain("There are no new outcomes to reflect on.")
    names = ", ".join(one.agent.name for one in begun)
    said = f"I'm reflecting on new outcomes for {names}, and will report here."
    return Reply([Span(said)], [one.id for one in begun])


def _plain(words: str) -> Reply:
    return Reply([Span(words)])
