"""Exports as streamed replies, for the page and the route alike. No copy is kept."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance import ingestion_ports
from governance.access.actor import Actor
from governance.actions.oversight import exporting
from governance.reports import decision_log
from memory.models import Action, Agent

# Each with its media type and ending.
FORMATS = {"markdown": ("application/zip", "zip"), "archive": ("application/json", "json")}


def export(actor: Actor, agent: Agent | None, format: str) -> StreamingHttpResponse:
    exporting.begin_export(actor=actor, agent=agent, format=format)
    media_type, ending = FORMATS[format]
    name = f"{(agent or actor.company).slug}-{actor.company.start_of_today():%Y-%m-%d}.{ending}"
    return attachment(name, ingestion_ports.exports.download(actor, agent, format), media_type)


def decisions(actor: Actor, actions: QuerySet[Action]) -> StreamingHttpResponse:
    exporting.begin_decisions_export(actor=actor)
    return attachment("decisions.csv", decision_log.as_csv(actions))


def attachment(
    name: str, pieces: Iterable[Any], media_type: str = "text/csv; charset=utf-8"
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(pieces, content_type=media_type, headers=headers)
