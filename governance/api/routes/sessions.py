from dataclasses import replace
from uuid import UUID

from rest_framework import serializers as s
from rest_framework.response import Response

from governance.access import lookups
from governance.actions import reading, sessions
from governance.api.base import Call, Route, route, shown
from governance.api.fields import OPTIONAL, Input, Text, Time
from governance.api.routes.recall import Starting
from governance.api.shapes import ContextSerializer, OpenedSessionSerializer, SessionSerializer
from memory.context.items import budget

_OPTIONS = ("work", "project", "subject", "task_ref", "job", "external_id", "extract")


class NewSession(Starting):
    task_ref = Text("The id of a task in another system.")
    job = Text("The name of a recurring job.")
    external_id = Text("Your own id for the session. A known one returns or continues it.")
    extract = s.BooleanField(**OPTIONAL)


class OutsideContent(Input):
    description = Text("What was read, such as “an email from a customer”.")
    at = Time(help_text="When it was read. Writes since then are marked too.", **OPTIONAL)


class Sessions(Route):
    @route(
        "open_session",
        body=NewSession,
        gives={201: OpenedSessionSerializer, 200: OpenedSessionSerializer},
        calls_once_itself=True,
    )
    def post(self, call: Call) -> Response:
        """Open a session and get its context. An `external_id` that is still open gives 200."""

        def open_it() -> Response:
            session, was_open = sessions.open_session(actor=call.actor, **call.pick(*_OPTIONS))
            return Response({"id": session.id}, status=200 if was_open else 201)

        # A retry gets the same session, but a stored context could hold words marked since.
        response = call.once(open_it)
        session = sessions.own_session(call.actor, response.data["id"])
        context = reading.context(
            actor=replace(call.actor, session=session),
            scope=session.scope,
            work=call.data.get("work", session.work),
            budget=budget(**call.pick("max_tokens", "max_chars")),
        )
        response.data = shown(SessionSerializer, session)
        response.data["context"] = shown(ContextSerializer, context)
        return response


class OneSession(Route):
    @route("get_session", gives={200: SessionSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        """A session and its present trust."""
        return Response(shown(SessionSerializer, lookups.session(call.actor, id)))


class ReportOutsideContent(Route):
    @route("report_outside_content", body=OutsideContent, gives={200: SessionSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """Say that the session read a stranger's words. Accepted also after the session's end."""
        session = sessions.report_outside_content(actor=call.actor, session_id=id, **call.data)
        return Response(shown(SessionSerializer, session))


class EndSession(Route):
    @route("end_session", gives={200: SessionSerializer})
    def post(self, call: Call, id: UUID) -> Response:
        """End a session. It takes no more writes."""
        return Response(shown(SessionSerializer, sessions.end(actor=call.actor, session_id=id)))
