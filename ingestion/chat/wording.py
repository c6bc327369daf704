"""The bot's replies. A link's label is always our own, so memory can't put words on one."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.urls import reverse

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.items.asking import Answer
from governance.admin.core import items
from governance.chat_services.base import Span
from governance.models import (
    Effect,
    FindingKind,
    Reflection,
    ReflectionStatus,
    SourceAudit,
    WorkStatus,
)
from memory import values
from memory.models import Note, Source
from memory.text.hidden import without_hidden
from memory.trust import Trust

GET_A_CODE = "Get a code in Minutebook, under Your account, and send me “link CODE” privately."
HOW_TO_LINK = f"Link your account first. {GET_A_CODE}"
MARKED = "Take care: this rests on words that nobody has checked."
ATTACHMENT_UNREAD = "What was attached wasn't read. For a file, use “Add a source” in the browser."
ADDRESSES_UNREAD = "The addresses in it weren't opened. To add a page, send its address alone."
NEAREST_SHOWN = 5
_QUOTE_LENGTH = 200

_COMMANDS = (
    (Can.SEND_SOURCES, "ingest, then a web address or some text: add a source"),
    (Can.EDIT_COMPANY_MEMORY, "audit: compare the latest source with memory"),
    (Can.MANAGE_AGENTS, "reflect, then an agent or nothing for all: learn from new outcomes"),
)


def commands(actor: Actor, prefix: str) -> str:
    if not actor.can(Can.READ):
        return "Your role can do nothing from here."
    theirs = [prefix + line for right, line in _COMMANDS if actor.can(right)]
    return "\n".join(["Ask me a question, and I'll answer from memory.", *theirs])


def answer(actor: Actor, found: Answer) -> list[Span]:
    paragraphs = [MARKED if found.marked else "", without_hidden(found.text or ""), found.notice]
    spans = [Span("\n\n".join(filter(None, paragraphs)) + "\n")]
    zone = ZoneInfo(actor.company.time_zone)
    for number, result in enumerate(found.citations or found.hits[:NEAREST_SHOWN], 1):
        trust = "" if result.trust == Trust.TRUSTED else Trust(result.trust).label
        when = values.timing(result.item, zone) if isinstance(result.item, Note) else ""
        mark = f" ({', '.join(filter(None, [trust, when]))})" if trust or when else ""
        spans += [
            Span(f"\n[{number}] "),
            _link(actor, result.hit.type.capitalize(), items.address(result.item)),
            Span(f"{mark}: {_one_line(result.snippet)}"),
        ]
    return spans


def titled(source: Source) -> str:
    return f"“{_one_line(source.title)}”"


def ingested(actor: Actor, source: Source, remarks: list[str], *, is_new: bool) -> list[Span]:
    said = (
        f"I've added {titled(source)} as outside content. Its facts need a person's approval."
        if is_new
        else f"Memory already has that, as {titled(source)}."
    )
    words = " ".join(
        filter(None, [said, source.remark, *(one for one in remarks if one not in source.remark)])
    )
    return [Span(f"{words}\n"), _link(actor, "Open the source", items.address(source))]


def results(actor: Actor, ids: Sequence[UUID]) -> list[Span] | None:
    """None while any is still under way."""
    actor.require(Can.READ)
    audits = SourceAudit.objects.filter(id__in=ids, source__in=lookups.sources(actor))
    audits = audits.select_related("job", "source").defer("source__text")
    reflections = lookups.reflections(actor).filter(id__in=ids).order_by("agent__slug")
    if any(one.status == WorkStatus.QUEUED for one in audits):
        return None
    if any(one.status == ReflectionStatus.QUEUED for one in reflections):
        return None
    spans = [span for one in audits for span in _audited(actor, one)]
    spans += [span for one in reflections for span in _reflected(actor, one)]
    return spans or [Span("What you asked me to work on has been removed since.")]


def _audited(actor: Actor, work: SourceAudit) -> list[Span]:
    if not work.source.served:
        return []
    verdict = work.get_verdict_display() or "There is no verdict"
    counts = Counter(work.findings.values_list("kind", flat=True))
    lines = [
        f"The audit of {titled(work.source)}: {verdict}.",
        *(f"{kind.label}: {counts[kind]}" for kind in FindingKind if counts[kind]),
        work.error,
        "The local model did this. It reads English only, and finds no gaps." * work.by_local_model,
    ]
    page = reverse("admin:source_audit", args=[work.source_id])
    return [Span("\n".join(filter(None, lines)) + "\n"), _link(actor, "Open the audit", page)]


def _reflected(actor: Actor, reflection: Reflection) -> list[Span]:
    counts = Counter(one.effect for one in reflection.conclusions.all())
    if reflection.status == ReflectionStatus.DONE:
        changed = counts.total() - counts[Effect.ADDED]
        said = f"Notes added: {counts[Effect.ADDED]}. Notes changed: {changed}."
    else:
        said = f"{reflection.status.label}. {reflection.error}".strip()
    page = items.address(reflection)
    heading = f"The reflection for {reflection.agent.name}: {said} "
    return [Span(heading), _link(actor, "Open the reflection", page), Span("\n")]


def _link(actor: Actor, label: str, path: str) -> Span:
    return Span(label, f"{settings.MINUTEBOOK_URL}{path}?company={actor.company.slug}")


def _one_line(words: str) -> str:
    line = " ".join(without_hidden(words).split())
    return line if len(line) <= _QUOTE_LENGTH else f"{line[:_QUOTE_LENGTH]}…"
