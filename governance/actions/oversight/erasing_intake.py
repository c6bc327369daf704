"""Erasing's part in what sources and imports leave behind them."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.actions.importing import runs
from governance.models import Import, ImportLine, LineOutcome, ProfileDrafting
from governance.rules.erasure.changes import ERASED, Cut
from memory.models import Company

_STOPPED = (
    "Something was erased before this file had been read, and the file may have held it. "
    "Upload it again."
)


def unread_uploads(company: Company) -> QuerySet[Import]:
    """Return the imports that any erasure stops. A file may be a zip, so it isn't searched."""
    return Import.objects.filter(company=company, upload__isnull=False)


def forget_imported(company: Company, ids: set[UUID], cuts: Sequence[Cut]) -> list[int]:
    """Empty the lines of these items, and return their ids.

    A line's place may be a file that was named after the words. One that waits holds them.
    """
    for run in unread_uploads(company):
        runs.give_up(run, _STOPPED, name=ERASED)
    lines = ImportLine.objects.filter(run__company=company)
    blank = {"place": ERASED, "digest": "", "identity": "", "item_id": None, "foreign_id": None}
    theirs = Q(id__in=[cut.row for cut in cuts if cut.place == "importline"]) | Q(
        item_id__among=ids
    )
    # A preview from before the item was made has no id for it, but stands for the same one.
    theirs |= Q(identity__in=set(lines.filter(theirs).values_list("identity", flat=True)) - {""})
    run_of = dict(lines.filter(theirs).values_list("id", "run"))
    touched = set(run_of.values())
    lines.filter(theirs, entry__isnull=True).update(remark="", **blank)
    waiting = lines.filter(theirs, entry__isnull=False)
    waiting.update(
        entry=None, outcome=LineOutcome.SKIPPED, remark="It was erased meanwhile.", **blank
    )
    for run in Import.objects.filter(id__in=touched):
        run.recount()
        run.save(update_fields=["counts"])
    others = ImportLine.objects.filter(run=OuterRef("id")).exclude(identity="")
    Import.objects.filter(~Exists(others), id__in=touched).update(name=ERASED)
    return list(run_of)


def forget_links(company: Company, sources: set[UUID]) -> None:
    source_ids = set(map(str, sources))
    gone = {"url": ERASED, "error": "Its page was erased."}
    for work in ProfileDrafting.objects.filter(company=company) if source_ids else ():
        work.links = [
            {"kind": link["kind"], **gone} if link.get("source") in source_ids else link
            for link in work.links
        ]
        work.save(update_fields=["links"])
