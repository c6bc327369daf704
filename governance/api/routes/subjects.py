from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.actions import erasing, exporting
from governance.api.base import Call, Route, route
from governance.api.fields import Input
from memory.text.cleaning import clean


class Erasing(Input):
    derived = s.ChoiceField(
        ["repeating", "all", "none"],
        default="repeating",
        help_text="Which approved notes that came from this subject go too. By default, those "
        "that repeat the subject's words or id.",
    )


class OneSubject(Route):
    @route("erase_subject", query=Erasing, gives={204: None})
    def delete(self, call: Call, id: str) -> Response:
        """Needs an admin's key with the `erase` scope. It can't be undone."""
        also = None
        if call.data["derived"] != "repeating":
            related = erasing.preview_subject(actor=call.actor, subject=id).related
            also = [other.item.id for other in related] if call.data["derived"] == "all" else []
        erasing.erase_subject(actor=call.actor, subject=id, also=also)
        return Response(status=204)


class SubjectExport(Route):
    @route("export_subject", gives={200: OpenApiTypes.OBJECT})
    def get(self, call: Call, id: str) -> Response:
        """Needs an admin's key with the `erase` scope. All that is held on the subject."""
        return Response(exporting.subject(actor=call.actor, subject=clean(id)))
