from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items.notes import SaveResult
from governance.actions.review import feedback, lessons
from governance.api.base import Call, Paging, Route, list_of, route, shown
from governance.api.fields import OPTIONAL, Input, Many, Text
from governance.api.serializers.notes import NoteSerializer
from governance.api.serializers.review import FeedbackSerializer
from governance.models import Event


class NewFeedback(Input):
    agent = Text("Whose work this is about.", required=True)
    event = s.ChoiceField(Event.values)
    text = Text("Up to 10,000 characters.")
    task = s.UUIDField(help_text="The task here that the work was for.", **OPTIONAL)
    task_ref = Text("The id of the task in another system.")
    task_from_outside = s.BooleanField(help_text="The task began outside the company.", **OPTIONAL)
    session = s.UUIDField(help_text="The session that did the work.", **OPTIONAL)


class FeedbackFilters(Paging):
    agent = Text()
    event = Many(s.ChoiceField(Event.values))
    task = s.UUIDField(required=False)
    task_ref = Text()


class OwnLesson(Input):
    text = Text(required=True)


class AllFeedback(Route):
    @route("list_feedback", query=FeedbackFilters, gives={200: list_of(FeedbackSerializer)})
    def get(self, call: Call) -> Response:
        """For people: the feedback that they may read, newest first."""
        call.actor.require(Can.READ_MANAGED_FEEDBACK)
        call.scope()
        rows = lookups.feedback(call.actor)
        rows = call.matching(
            rows, agent="agent__slug", event="event__in", task="task", task_ref="task_ref"
        )
        return call.paged(FeedbackSerializer, rows)

    @route("give_feedback", body=NewFeedback, gives={201: FeedbackSerializer})
    def post(self, call: Call) -> Response:
        """Give feedback on an agent's work. The key decides who the author is."""
        call.actor.require(Can.GIVE_FEEDBACK)
        given = feedback.give(
            actor=call.actor,
            agent=lookups.agent(call.actor, call.data["agent"]),
            task_id=call.data.get("task"),
            session_id=call.data.get("session"),
            **call.pick("event", "text", "task_ref", "task_from_outside"),
        )
        return Response(shown(FeedbackSerializer, given), status=201)


class OneFeedback(Route):
    @route("get_feedback", gives={200: FeedbackSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """What became of a piece of feedback. Its author may ask too."""
        found = lookups.one(lookups.feedback(call.actor), "feedback", id=id)
        answer = shown(FeedbackSerializer, found)
        if call.actor.agent:
            # Its own words, but perhaps from a marked session or another subject's.
            answer["text"] = ""
        return Response(answer)


class SaveAsLesson(Route):
    @route("save_as_lesson", body=OwnLesson, gives={201: NoteSerializer, 200: NoteSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Write the lesson yourself, with no review. It is marked if it repeats the feedback."""
        note, outcome = lessons.save_as_lesson(actor=call.actor, feedback_id=id, **call.data)
        return Response(shown(NoteSerializer, note), 201 if outcome == SaveResult.CREATED else 200)


class Redraft(Route):
    @route("redraft_lesson", gives={202: FeedbackSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Ask for a draft again."""
        asked = feedback.redraft(actor=call.actor, feedback_id=id)
        return Response(shown(FeedbackSerializer, asked), status=202)
