from uuid import UUID

from rest_framework import serializers as s

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.items.notes import SaveResult
from governance.actions.review import feedback, lessons
from governance.api.base import Call, Hands, Needs, Paging, Reply, Route, route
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
    project = Text("Its lesson is for this project. By default, the session's or the task's.")
    subject = Text("The customer whom the work was for. It is exported and erased with them.")
    url = Text("Where it was said, such as a review or a ticket. Only `http` and `https`.")
    author = Text("Who said it, as your app names them. It is shown, and earns no trust.")


class FeedbackFilters(Paging):
    agent = Text()
    event = Many(s.ChoiceField(Event.values))
    task = s.UUIDField(required=False)
    task_ref = Text()


class OwnLesson(Input):
    text = Text(required=True)
    every_project = s.BooleanField(help_text="Not only the feedback's project.", **OPTIONAL)


def _unread(call: Call) -> dict[str, None] | None:
    """Keep a subject from those who read no memory. It may be a task's or a session's."""
    return None if call.actor.can(Can.READ) and not call.actor.agent else {"subject": None}


class AllFeedback(Route):
    @route("list_feedback", Can.READ_MANAGED_FEEDBACK, Hands.NOTHING, query=FeedbackFilters)
    def get(self, call: Call) -> Reply[list[FeedbackSerializer]]:
        """For people: the feedback that they may read, newest first."""
        call.scope()
        rows = lookups.feedback(call.actor)
        rows = call.matching(rows, "agent", "event", "task", "task_ref")
        return call.paged(rows)

    @route("give_feedback", Can.GIVE_FEEDBACK, Hands.NOTHING, body=NewFeedback, status=201)
    def post(self, call: Call) -> Reply[FeedbackSerializer]:
        """Give feedback on an agent's work. The key decides how far it is trusted."""
        given = feedback.give(
            actor=call.actor,
            agent=lookups.agent(call.actor, call.data["agent"]),
            task_id=call.data.get("task"),
            session_id=call.data.get("session"),
            **call.pick("event", "text", "task_ref", "task_from_outside"),
            **call.pick("project", "subject", "url", "author"),
        )
        return Reply(given, more=None if call.data.get("subject") else _unread(call))


class OneFeedback(Route):
    @route("get_feedback", Needs.ANY_KEY, Hands.NOTHING)
    def get(self, call: Call, id: UUID) -> Reply[FeedbackSerializer]:
        """What became of a piece of feedback. Its author may ask too."""
        found = lookups.one(lookups.feedback(call.actor), "feedback", id=id)
        # An agent's own words, but perhaps from a marked session or another subject's.
        withheld = {"text": "", "subject": None, "url": None, "author": None}
        return Reply(found, more=withheld if call.actor.agent else _unread(call))


class SaveAsLesson(Route):
    @route(
        "save_as_lesson", Can.DECIDE_ANY_LESSON, Hands.NOTHING, body=OwnLesson, status=(201, 200)
    )
    def post(self, call: Call, id: UUID) -> Reply[NoteSerializer]:
        """Write the lesson yourself, with no review. It is marked if it repeats the feedback."""
        note, outcome = lessons.save_as_lesson(actor=call.actor, feedback_id=id, **call.data)
        return Reply(note, 201 if outcome == SaveResult.CREATED else 200)


class Redraft(Route):
    @route("redraft_lesson", Can.DECIDE_MANAGED_LESSONS, Hands.NOTHING, status=202)
    def post(self, call: Call, id: UUID) -> Reply[FeedbackSerializer]:
        """Ask for a draft again."""
        return Reply(feedback.redraft(actor=call.actor, feedback_id=id))
