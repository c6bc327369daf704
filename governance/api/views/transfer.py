"""Importing and exporting. Checking what came in, and withdrawing it, are for the browser."""

from typing import Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.importing import runs
from governance.api.base import Call, Hands, Paging, Reply, Route, route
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


_TO_SEE = (Can.IMPORT, Can.OVERSEE)
_EXPORTS = {
    (200, "application/zip"): OpenApiTypes.BINARY,
    (200, "application/json"): OpenApiTypes.OBJECT,
}


class Imports(Route):
    parser_classes = WITH_FILES

    @route("list_imports", _TO_SEE, Hands.NOTHING, query=Paging)
    def get(self, call: Call) -> Reply[list[ImportSerializer]]:
        """For admins and auditors, newest first."""
        return call.paged(lookups.imports(call.actor))

    @route("upload_import", Can.IMPORT, Hands.NOTHING, body=NewImport, status=202)
    def post(self, call: Call) -> Reply[ImportSerializer]:
        """Needs an admin's key with `decide`. It is read into a preview, which changes nothing."""
        name, content = call.data["file"]
        return Reply(runs.upload(actor=call.actor, name=name, content=content, agent=_agent(call)))


class OneImport(Route):
    @route("get_import", _TO_SEE, Hands.NOTHING)
    def get(self, call: Call, id: UUID) -> Reply[ImportSerializer]:
        """Its progress, and its records by outcome."""
        return Reply(_run(call, id))

    @route("discard_import", Can.IMPORT, Hands.NOTHING, status=204)
    def delete(self, call: Call, id: UUID) -> Reply[None]:
        """Drop one that hasn't been confirmed."""
        runs.discard(actor=call.actor, import_id=id)
        return Reply()


class Lines(Route):
    @route("list_import_lines", _TO_SEE, Hands.NOTHING, query=LineFilters)
    def get(self, call: Call, id: UUID) -> Reply[list[ImportLineSerializer]]:
        """What became, or would become, of each record."""
        rows = _run(call, id).lines.filter(number__gte=call.data.get("cursor", 1)).defer("entry")
        limit = call.data["limit"]
        found = list(call.matching(rows, "outcome").order_by("number")[: limit + 1])
        onward = str(found[limit].number) if len(found) > limit else None
        return call.listing(found[:limit], onward)


class Confirm(Route):
    @route("confirm_import", Can.IMPORT, Hands.NOTHING, status=202)
    def post(self, call: Call, id: UUID) -> Reply[ImportSerializer]:
        """Carry out a preview. New and changed words are `unchecked`, or `outside`."""
        return Reply(runs.confirm(actor=call.actor, import_id=id))


class Export(Route):
    @route("export_memory", Can.EXPORT, Hands.NOTHING, query=ExportRequest, gives=_EXPORTS)
    def get(self, call: Call) -> Any:
        """Needs an admin's key with `read` and `decide`. A zip of Markdown, or the archive."""
        return downloads.export(call.actor, _agent(call), call.data["format"])


def _run(call: Call, import_id: UUID) -> Import:
    return lookups.one(lookups.imports(call.actor), "import", id=import_id)


def _agent(call: Call) -> Agent | None:
    return lookups.agent(call.actor, call.data["agent"]) if call.data.get("agent") else None
