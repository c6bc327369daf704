from types import SimpleNamespace
from uuid import UUID

from rest_framework import serializers as s

from governance.access.roles import Can
from governance.actions.extraction import checkpoints
from governance.actions.items import sessions
from governance.api.base import Call, Hands, Needs, Reply, Route, route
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
    id = s.UUIDField(source="item.id", allow_null=True)
    type = s.ChoiceField(["note", "task"], source="item.type_name", allow_null=True)
    trust = s.ChoiceField(Trust.values, source="item.trust", allow_null=True)
    marked = s.BooleanField(source="item.marked", allow_null=True)
    code = s.CharField(
        source="refusal.code",
        allow_null=True,
        help_text="Why it was refused, as in a problem document.",
    )
    detail = s.CharField(source="refusal.message", allow_null=True)


class SummarySerializer(NoteSerializer):
    outcome = s.ChoiceField(["created", "duplicate"])


class CheckpointSerializer(Output):
    summary = SummarySerializer(help_text="The episodic note. Its own `summary` is the headline.")
    results = NoteOutcomeSerializer(many=True, help_text="One for each note, in order.")


class Checkpoint(Route):
    @route("checkpoint", Can.SAVE_OWN_MEMORY, Hands.ITEMS, body=NewCheckpoint, status=201)
    def post(self, call: Call, id: UUID) -> Reply[CheckpointSerializer]:
        """Save a summary and up to 50 notes. Sending it again saves nothing twice."""
        saved, results = checkpoints.save(
            actor=call.actor,
            session_id=id,
            summary=call.data["summary"],
            entries=call.data.get("notes", ()),
        )
        vars(saved.note)["outcome"] = saved.outcome
        checkpoint = SimpleNamespace(summary=saved.note, results=results)
        if saved.outcome != "duplicate":
            return Reply(checkpoint, handed=[])
        return Reply(checkpoint, handed=[saved.note], reader=sessions.inside(call.actor, id)[0])


class EndSession(Route):
    @route("end_session", Needs.IN_ACTION, Hands.NOTHING, body=Ending)
    def post(self, call: Call, id: UUID) -> Reply[SessionSerializer]:
        """End a session. It takes no more writes, and the two passes read its transcript."""
        return Reply(checkpoints.end(actor=call.actor, session_id=id, **call.data))
