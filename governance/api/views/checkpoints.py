from typing import Any
from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.actions.extraction import checkpoints
from governance.actions.items import reading, sessions
from governance.api.base import Call, Route, route, shown
from governance.api.fields import OPTIONAL, Batch, Input, Output, Text
from governance.api.serializers.notes import NoteSerializer
from governance.api.serializers.sessions import SessionSerializer
from governance.api.views.notes import KIND_OR_TASK, DerivedNote
from memory.trust import Trust


class CheckpointNote(DerivedNote):
    # Not a choice, so that a kind which a model made up costs only its own note.
    kind = Text(f"One of: {', '.join(KIND_OR_TASK)}.")  # type: ignore[assignment]


class NewCheckpoint(Input):
    summary = Text("What happened, in up to 10,000 characters.", required=True)
    notes = Batch(CheckpointNote(), checkpoints.MOST_NOTES, **OPTIONAL)


class Ending(Input):
    summary = Text("Saved as a checkpoint's is.")


class NoteOutcomeSerializer(Output):
    outcome = s.ChoiceField(["created", "updated", "duplicate", "refused"])
    id = s.UUIDField(allow_null=True)
    type = s.ChoiceField(["note", "task"], allow_null=True)
    trust = s.ChoiceField(Trust.values, allow_null=True)
    marked = s.BooleanField(allow_null=True)
    code = s.CharField(allow_null=True, help_text="Why it was refused, as in a problem document.")
    detail = s.CharField(allow_null=True)


class SummarySerializer(NoteSerializer):
    outcome = s.ChoiceField(["created", "duplicate"])


class CheckpointSerializer(Output):
    summary = SummarySerializer(help_text="The episodic note. Its own `summary` is the headline.")
    results = NoteOutcomeSerializer(many=True, help_text="One for each note, in order.")


class Checkpoint(Route):
    @route("checkpoint", body=NewCheckpoint, gives={201: CheckpointSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Save a summary and up to 50 notes. Sending it again saves nothing twice."""
        saved, results = checkpoints.save(
            actor=call.actor,
            session_id=id,
            summary=call.data["summary"],
            entries=call.data.get("notes", ()),
        )
        if saved.outcome == "duplicate":
            reading.hand_over(sessions.inside(call.actor, id)[0], [saved.note])
        summary = shown(NoteSerializer, saved.note) | {"outcome": saved.outcome}
        return Response({"summary": summary, "results": [*map(_outcome, results)]}, status=201)


class EndSession(Route):
    @route("end_session", body=Ending, gives={200: SessionSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """End a session. It takes no more writes, and the two passes read its transcript."""
        session = checkpoints.end(actor=call.actor, session_id=id, **call.data)
        return Response(shown(SessionSerializer, session))


def _outcome(result: checkpoints.Result) -> dict[str, Any]:
    item, refusal = result.item, result.refusal
    return {
        "outcome": result.outcome,
        "id": item and item.id,
        "type": item and item.type_name,
        "trust": item and item.trust,
        "marked": item and item.marked,
        "code": refusal and refusal.code,
        "detail": refusal and refusal.message,
    }
