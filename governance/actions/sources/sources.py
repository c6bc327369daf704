"""Adding and deleting sources. Their text is kept at once, whether or not a model is there."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.db import transaction
from django.utils import timezone

from governance import ingestion_ports
from governance.access import verbs
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.actions.core import audit, item_writes, notifications
from governance.actions.sources import distilling, source_work
from governance.errors import Conflict, Forbidden, Invalid
from governance.ingestion_ports import NotionPage, Text
from governance.lib import encryption, validation
from governance.models import ProposalStatus
from governance.rules import uploads
from memory.models import Company, Medium, Source, Status
from memory.scope import Scope
from memory.store import sources as store
from memory.text.chunking import headline
from memory.text.cleaning import clean, source_fingerprint
from memory.text.redaction import redact, redact_quoting

URL_LENGTH = 2000


@dataclass(frozen=True)
class Obtained:
    medium: Medium
    text: Text


class Added(NamedTuple):
    source: Source
    is_new: bool


def obtain(
    *,
    actor: Actor,
    url: str | None = None,
    text: str | None = None,
    file: tuple[str, bytes] | None = None,
    notion_page: str | None = None,
) -> Obtained:
    """Fetch or read it, outside any transaction. A `url` with its `text` is a clipped page."""
    actor.require(Can.SEND_SOURCES)
    if sum(map(bool, (url or text is not None, file, notion_page))) != 1:
        raise Invalid("Send one of these: `url`, `text`, a file or a Notion page.", field="text")
    if file:
        name, content = file
        uploads.require_fitting(content)
        read = ingestion_ports.sources.file(name, content)
        return Obtained(Medium.FILE, Text(uploads.name(name), read.text, remark=read.remark))
    if notion_page:
        page = validation.text(notion_page, "page", URL_LENGTH, required=True)
        return Obtained(
            Medium.NOTION, ingestion_ports.sources.notion_page(_notion_token(actor), page)
        )
    if text is not None:
        return Obtained(Medium.CLIP if url else Medium.TEXT, Text("", text, url or ""))
    address = validation.text(url, "url", URL_LENGTH, required=True)
    companies.require_allowed_url(address, "url")
    return Obtained(Medium.URL, ingestion_ports.sources.url(address))


def add(
    *, actor: Actor, scope: Scope, obtained: Obtained, title: str | None = None, distil: bool = True
) -> Added:
    """The same text again, in the same place, changes nothing."""
    actor.require(Can.SEND_SOURCES)
    if actor.agent and scope.agent_id != actor.agent.id:
        raise Forbidden("An agent adds sources only for itself.")
    read = obtained.text
    source = Source(
        **scope.as_owner,
        **actor.as_author,
        # Before the lock, because redacting a long text takes a while.
        **cleaned(
            validation.name(title, "title", required=False) or read.title, read.text, read.url
        ),
        medium=obtained.medium,
        remark=redact_quoting(clean(read.remark), read.text)[: validation.NOTE_LENGTH],
        session_id=actor.session_id,
    )
    with transaction.atomic():
        item_writes.begin(actor, scope.agent_id)
        if known := with_same_text(source):
            return Added(known, False)
        store.add(source)
        audit.record(actor, "source.added", source, medium=source.medium, length=source.length)
        if distil:
            distilling.begin(source)
        item_writes.embed_soon(source.company_id)
    return Added(source, True)


def cleaned(title: str | None, text: str, url: str | None) -> dict[str, Any]:
    text = text.removeprefix("\ufeff")
    text = redact(validation.text(text, "text", ingestion_ports.SOURCE_LENGTH, required=True))
    named = " ".join(redact(clean(title or "")).split())[: validation.NAME_LENGTH]
    return {
        "title": named or headline(text[: validation.NOTE_LENGTH]),
        "text": text,
        "url": _address(url),
        "fingerprint": source_fingerprint(text),
    }


def with_same_text(source: Source) -> Source | None:
    same = Source.objects.filter(**source.scope.as_owner, fingerprint=source.fingerprint)
    return same.exclude(status=Status.DELETED).defer("text").first()


@transaction.atomic
def delete(*, actor: Actor, source: Source) -> None:
    """Take a source out of search, with its waiting proposals. Approved notes stay."""
    actor.require(Can.SAVE_OWN_MEMORY if actor.agent else Can.EDIT_COMPANY_MEMORY)
    if not verbs.may_delete_source(actor, source):
        raise Forbidden("An agent deletes only the sources that it added, for the same subject.")
    item_writes.begin(actor, None, source.agent_id)
    source_work.require_active(source)
    actor.require_confirmed()
    waiting = source.proposals.filter(status=ProposalStatus.PENDING)
    notifications.settle(*waiting.values_list("id", flat=True))
    dropped = waiting.count()
    waiting.delete()
    take_out(actor, source, Status.DELETED)
    audit.record(actor, "source.deleted", source, proposals=dropped)


def take_out(actor: Actor, source: Source, status: Status) -> None:
    """The caller holds the lock."""
    store.set_status(source, status)
    source_work.stop(source)
    unsettled = source.signals.filter(settled_at=None)
    notifications.settle(*unsettled.values_list("id", flat=True))
    unsettled.update(settled_at=timezone.now(), settled_by_name=actor.name)


def put_back(source: Source) -> None:
    store.set_status(source, Status.ACTIVE)
    item_writes.embed_soon(source.company_id)


def notion_pages(
    *, actor: Actor, query: str | None, cursor: str | None
) -> tuple[list[NotionPage], str | None]:
    wanted = validation.text(query, "query", validation.NAME_LENGTH)
    onward = validation.text(cursor, "cursor", validation.NAME_LENGTH) or None
    return ingestion_ports.sources.notion_pages(_notion_token(actor), wanted, onward)


@transaction.atomic
def connect_notion(*, actor: Actor, token: str | None) -> None:
    """With no token, disconnect."""
    actor.require(Can.MANAGE_COMPANY)
    token = validation.text(token, "token", validation.REASON_LENGTH)
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise Invalid("The token holds characters that no token has.", field="token")
    actor.company.encrypted_notion_token = stored = encryption.encrypt(token)
    Company.objects.filter(id=actor.company.id).update(encrypted_notion_token=stored)
    audit.record(actor, "notion.connected" if token else "notion.disconnected", actor.company)


def _notion_token(actor: Actor) -> str:
    """The token opens every page that is shared with it, so no agent or app gets to use it."""
    actor.require(Can.EDIT_COMPANY_MEMORY)
    try:
        token = encryption.decrypt(actor.company.encrypted_notion_token)
    except encryption.Undecryptable as error:
        raise Conflict(str(error), code="needs_notion") from error
    if not token:
        said = "Notion isn't connected. An admin can connect it under Settings."
        raise Conflict(said, code="needs_notion")
    return token


def _address(url: str | None) -> str:
    """Return a source's address, checked. It is only ever shown, as a link."""
    address = validation.text(url, "url", 4 * URL_LENGTH)
    try:
        is_web = urlsplit(address).scheme in ("http", "https")
    except ValueError:
        is_web = False
    if address and not is_web:
        raise Invalid("Enter an address that starts with http:// or https://.", field="url")
    return redact(address)
