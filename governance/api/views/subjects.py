from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access.roles import Can
from governance.actions.oversight import erasing, exporting
from governance.api.base import Call, Hands, Reply, Route, route
from governance.api.fields import Input, Many, Text
from memory.text.cleaning import clean

_CHOICES: dict[str, erasing.Choice] = {
    "repeating": lambda plan: plan.suggested,
    "all": lambda plan: [one.item.id for one in plan.related if one.is_theirs],
    "none": lambda plan: [],
}


class Terms(Input):
    term = Many(
        Text(required=True),
        help_text="More words that stand for them, such as a name. Repeat it for each.",
    )


class Erasing(Terms):
    derived = s.ChoiceField(
        list(_CHOICES),
        default="repeating",
        help_text="What goes besides the rows that are tagged with the subject. By default, "
        "whatever holds their id, a term or their own words. `all` adds all that came from "
        "serving them. Another subject's rows never go.",
    )


class OneSubject(Route):
    @route("erase_subject", Can.ERASE, Hands.NOTHING, query=Erasing, gives={204: None})
    def delete(self, call: Call, id: str) -> Response:
        """Needs an admin's key with the `erase` scope. It can't be undone.

        `Minutebook-Erased` counts the rows that went, `Minutebook-Edited` those that lost words,
        and `Minutebook-Left` those that the page would offer and that stayed. Of a large
        erasure, `Minutebook-Deleting` counts the messages that nobody can read any more, and that
        a job has yet to delete. They have gone once `pending_erasures` is 0 in `GET status`.
        """
        result = erasing.erase_subject(
            actor=call.actor,
            subject=id,
            terms=call.data.get("term") or (),
            also=_CHOICES[call.data["derived"]],
        )
        counts = {"Erased": result.erased, "Edited": result.edited, "Left": result.left}
        counts["Deleting"] = result.takedown.total if result.takedown else 0
        headers = {f"Minutebook-{name}": str(count) for name, count in counts.items()}
        return Response(status=204, headers=headers)


class SubjectExport(Route):
    @route(
        "export_subject", Can.ERASE, Hands.NOTHING, query=Terms, gives={200: OpenApiTypes.OBJECT}
    )
    def get(self, call: Call, id: str) -> Reply:
        """Needs an admin's key with the `erase` scope. All that is held on the subject."""
        terms = call.data.get("term") or ()
        return Reply(exporting.subject(actor=call.actor, subject=clean(id), terms=terms))
