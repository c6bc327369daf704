"""Importing and exporting. Checking what came in, and withdrawing it, are for the browser."""

from typing import Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.importing import runs
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import Count, File, Input, Many, Text
from governance.api.parsing import WITH_FILES
from governance.api.serializers.sources import ImportLineSerializer, ImportSerializer
from governance.models import Import, LineOutcome
from governance.reports import downloads
from memory.models import Agent


class NewImport(Input):
    file = File("A file, or a zip of a folder, sent as multipart/form-data.", required=True)
    agent = Text("Whose memory it becomes. By default the owners that it names, or the company's.")


class LineFilters(Input):
    outcome = Many(s.ChoiceField(LineOutcome.values))
    limit = Count(500, required=False, default=50)
    cursor = Count(required=False)


class ExportRequest(Input):
    format = s.ChoiceField(list(downloads.FORMATS), default="markdown")
    agent = Text("By default, the whole company.")


_EXPORTS = {
    (200, "application/zip"): OpenApiTypes.BINARY,
    (200, "application/json"): OpenApiTypes.OBJECT,
}


class Imports(Route):
    parser_classes = WITH_FILES

    @route("list_imports", query=Paging, gives={200: list_of(ImportSerializer)})
    def get(self, call: Call) -> Response:
        """For admins and auditors, newest first."""
        return call.paged(ImportSerializer, lookups.imports(call.actor))

    @route("upload_import", body=NewImport, gives={202: ImportSerializer})
    def post(self, call: Call) -> Response:
        """Needs an admin's key with `decide`. It is read into a preview, which changes nothing."""
        call.actor.require(Can.IMPORT)
        name, content = call.data["file"]
        run = runs.upload(actor=call.actor, name=name, content=content, agent=_agent(call))
        return Response(shown(ImportSerializer, run), status=202)


class OneImport(Route):
    @route("get_import", gives={200: ImportSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """Its progress, and its records by outcome."""
        return Response(shown(ImportSerializer, _run(call, id)))

    @route("discard_import", gives={204: None})
    def delete(self, call: Call, id: UUID) -> Response:
        """Drop one that hasn't been confirmed."""
        runs.discard(actor=call.actor, import_id=id)
        return Response(status=204)


class Lines(Route):
    @route("list_import_lines", query=LineFilters, gives={200: list_of(ImportLineSerializer)})
    def get(self, call: Call, id: UUID) -> Response:
        """What became, or would become, of each record."""
        rows = _run(call, id).lines.filter(number__gte=call.data.get("cursor", 1)).defer("entry")
        limit = call.data["limit"]
        found = list(call.matching(rows, outcome="outcome__in").order_by("number")[: limit + 1])
        onward = str(found[limit].number) if len(found) > limit else None
        return call.listing(ImportLineSerializer, found[:limit], onward)


class Confirm(Route):
    @route("confirm_import", gives={202: ImportSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Carry out a preview. New and changed words are `unchecked`, or `outside`."""
        run = runs.confirm(actor=call.actor, import_id=id)
        return Response(shown(ImportSerializer, run), status=202)


class Export(Route):
    @route("export_memory", query=ExportRequest, gives=_EXPORTS)
    def get(self, call: Call) -> Any:
        """Needs an admin's key with `read` and `decide`. A zip of Markdown, or the archive."""
        call.actor.require(Can.EXPORT)
        return downloads.export(call.actor, _agent(call), call.data["format"])


def _run(call: Call, import_id: UUID) -> Import:
    return lookups.one(lookups.imports(call.actor), "import", id=import_id)


def _agent(call: Call) -> Agent | None:
    return lookups.agent(call.actor, call.data["agent"]) if call.data.get("agent") else None
