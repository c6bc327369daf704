import json
from collections.abc import Iterator
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponseBase, StreamingHttpResponse
from django.urls import reverse
from django.utils import timezone

from governance import audit, paging, spreadsheets
from governance.access import lookups
from governance.access.roles import Can
from governance.actions import exporting
from governance.admin import items
from governance.admin.forms.oversight import AuditFilters
from governance.admin.visit import Visit, page
from governance.models import AuditEvent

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
    form = AuditFilters(visit.request.GET, actor=visit.actor)
    events = lookups.audit_events(visit.actor)
    if not form.is_valid():
        return visit.render("audit_log", nav="audit_log", form=form, filtered=True)
    wanted = {
        lookups.AUDIT_FILTERS[name]: value for name, value in form.cleaned_data.items() if value
    }
    events = events.filter(**wanted)
    if visit.posted:
        exporting.begin_audit_export(actor=visit.actor)
        name = f"audit-log-{timezone.localdate()}.csv"
        return StreamingHttpResponse(
            _in_chunks(spreadsheets.csv_lines(("time", *_COLUMNS, "details"), _rows(events))),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )
    shown = visit.page(events)
    targets = items.by_id(visit.actor, [event.target_id for event in shown.rows])
    return visit.render(
        "audit_log",
        nav="audit_log",
        form=form,
        filtered=bool(wanted),
        rows=[
            (event, audit.in_plain_words(event.action), _link(event, targets))
            for event in shown.rows
        ],
        next_cursor=shown.next_cursor,
    )


def _link(event: AuditEvent, targets: dict[UUID, Any]) -> str | None:
    """What has since been erased has no page."""
    if event.target_type == "batch":
        return reverse("admin:batch", args=[event.target_id])
    target = targets.get(event.target_id)
    return items.address(target) if target else None


def _rows(events: QuerySet[AuditEvent]) -> Iterator[list[Any]]:
    """A page at a time, so that a log of any size fits in memory."""
    cursor = None
    while True:
        part = paging.page(events, cursor, 2000)
        for event in part.rows:
            cells = [getattr(event, column) for column in _COLUMNS]
            yield [event.created_at.isoformat(), *cells, json.dumps(event.details)]
        if not (cursor := part.next_cursor):
            return


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(islice(lines, 500)):
        yield chunk
