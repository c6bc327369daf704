"""Erasing's part in what sources and imports leave behind them."""

import re
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from governance import validation
from governance.actions.importing import runs
from governance.erasure import Erasure
from governance.lineage import Family
from governance.models import (
    AuditFinding,
    Import,
    ImportLine,
    Outcome,
    ProfileDrafting,
    Proposal,
)
from governance.quoting import ERASED, quoting, without
from memory.models import Company, Source
from memory.store import sources
from memory.text.chunking import headline

_STOPPED = (
    "Something was erased before this file had been read, and the file may have held it. "
    "Upload it again."
)


def scrub_sources(company: Company, doomed: Family, quotes: set[str]) -> None:
    """Runs while the proposals are still there, as they say which words gave a note."""
    approvals = Proposal.objects.filter(note__in=doomed["note"], source__isnull=False)
    given = approvals.exclude(source__in=doomed["source"]).exclude(quote="")
    # With no quotes it is a subject, a session or a source that goes, and not these words as such.
    for source_id, quote in set(given.values_list("source", "quote")) if quotes else ():
        _cut_quote(Source.objects.get(id=source_id), quote)
    AuditFinding.objects.filter(quoting(quotes, "quote", "text", "why"), company=company).delete()
    for source in Source.objects.filter(quoting(quotes, *Source.WORDED), company=company):
        _rewrite(source, {name: without(quotes, getattr(source, name)) for name in Source.WORDED})
    _forget_links(company, {str(id_) for id_ in doomed["source"]})


def forget_imported(company: Company, ids: set[UUID], plan: Erasure) -> None:
    """A line's place may be a file that was named after the words. One that waits holds them."""
    # A file that hasn't been read yet may be a zip, so there is no looking into it.
    for run in Import.objects.filter(company=company, upload__isnull=False):
        runs.give_up(run, _STOPPED, name=ERASED)
    lines = ImportLine.objects.filter(run__company=company)
    blank = {"place": ERASED, "digest": "", "identity": "", "item_id": None, "foreign_id": None}
    theirs = quoting(plan.quotes, "entry") | Q(item_id__in=ids)
    if plan.subject:
        theirs |= Q(entry__subject=plan.subject)
    # A preview from before the item was made has no id for it, but stands for the same one.
    theirs |= Q(identity__in=set(lines.filter(theirs).values_list("identity", flat=True)) - {""})
    touched = set(lines.filter(theirs).values_list("run", flat=True))
    lines.filter(theirs, entry__isnull=True).update(remark="", **blank)
    waiting = lines.filter(theirs, entry__isnull=False)
    waiting.update(entry=None, outcome=Outcome.SKIPPED, remark="It was erased meanwhile.", **blank)
    for run in Import.objects.filter(id__in=touched):
        run.recount()
        run.save(update_fields=["counts"])
    others = ImportLine.objects.filter(run=OuterRef("id")).exclude(identity="")
    Import.objects.filter(~Exists(others), id__in=touched).update(name=ERASED)


def _cut_quote(source: Source, quote: str) -> None:
    """From its own source alone, as a few words may stand anywhere else by chance."""
    wrapped = re.compile(r"\s+".join(map(re.escape, quote.split())), re.IGNORECASE)
    _rewrite(source, {name: wrapped.sub(ERASED, getattr(source, name)) for name in Source.WORDED})
    AuditFinding.objects.filter(quoting([quote], "quote"), audit__source=source).delete()
    source.proposals.filter(quoting([quote], "quote")).update(quote="")


def _rewrite(source: Source, words: dict[str, str]) -> None:
    # A title made from the first words may hold only a piece of what is erased.
    if source.title == headline(source.text[: validation.NOTE_LENGTH]):
        words["title"] = headline(words["text"][: validation.NOTE_LENGTH])
    vars(source).update(words)
    sources.rewrite(source)


def _forget_links(company: Company, source_ids: set[str]) -> None:
    gone = {"url": ERASED, "error": "Its page was erased."}
    for work in ProfileDrafting.objects.filter(company=company) if source_ids else ():
        work.links = [
            {"kind": link["kind"], **gone} if link.get("source") in source_ids else link
            for link in work.links
        ]
        work.save(update_fields=["links"])
