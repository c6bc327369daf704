import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils import timezone

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.oversight import exporting
from governance.admin.core.visit import Visit, page
from governance.admin.oversight.audit_log import sentences
from governance.admin.oversight.audit_log.lists import AuditLog
from governance.lib import paging, spreadsheets
from governance.models import AuditEvent
from governance.reports import downloads

_COLUMNS = (
    "action",
    "actor_type",
    "actor_id",
    "actor_name",
    "key_prefix",
    "channel",
    "session_id",
    "target_type",
    "target_id",
)


@page(Can.OVERSEE)
def log(visit: Visit) -> HttpResponseBase:
    """A POST exports what the address's filters show."""
    listed = AuditLog(visit)
    shown = listed.listing()
    if visit.posted and not shown.filters.errors:
        exporting.begin_audit_export(actor=visit.actor)
        name = f"audit-log-{timezone.localdate()}.csv"
        header = ("time", *_COLUMNS, "details", "sentence")
        lines = spreadsheets.csv_lines(header, _rows(visit.actor, shown.queryset))
        return downloads.attachment(name, iter(lambda: "".join(islice(lines, 500)), ""))
    return listed.show("oversight/audit_log.html", list=shown)


def _rows(actor: Actor, events: QuerySet[AuditEvent]) -> Iterator[list[Any]]:
    """Yield a page at a time, so that a log of any size fits in memory.

    Erasing can't reach a file, so its sentences quote no item.
    """
    cursor = None
    while True:
        part = paging.page(events, cursor, 2000)
        for event, parts in zip(
            part.rows, sentences.of(actor, part.rows, quoting=False), strict=True
        ):
            cells = [getattr(event, column) for column in _COLUMNS]
            said = sentences.as_text(event, parts)
            yield [event.created_at.isoformat(), *cells, json.dumps(event.details), said]
        if not (cursor := part.next_cursor):
            return
