"""Middleware that gives a `create_agent` run its session, its context and its reports."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import uuid4

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
)
from langchain.agents.structured_output import AutoStrategy, ToolStrategy
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.types import Command

from minutebook_client import blocks, inputs, turns, watching, wording
from minutebook_client.blocking import Minutebook, Session, finish
from minutebook_client.errors import Conflict, Invalid, Unavailable, warn
from minutebook_client.langgraph import reading, running
from minutebook_client.langgraph.messages import as_turns
from minutebook_client.session import AsyncSession
from minutebook_client.tools import Tools

_SECONDS_TO_SEND = 0.3
_LONGEST_ID = 200


class _Progress(TypedDict):
    """Where the transcript has got to."""

    seen: str
    """The id of the last message that was dealt with."""
    answered_at: str | None
    unsaid: list[str]
    """The tools whose results are memory, or only carry a structured answer."""


class State(AgentState[Any]):
    minutebook_run: NotRequired[Annotated[str, PrivateStateAttr]]  # type: ignore[valid-type, unused-ignore]
    """Names the session of a run that has no thread."""
    minutebook_blocks: NotRequired[Annotated[list[blocks.Block], PrivateStateAttr]]  # type: ignore[valid-type, unused-ignore]
    minutebook_progress: NotRequired[Annotated[_Progress, PrivateStateAttr]]  # type: ignore[valid-type, unused-ignore]


class MinutebookMiddleware(AgentMiddleware[State, Any]):
    """Every tool reads outside content, apart from Minutebook's own and those in `inside`.

    `opening` holds what `open_session` takes, or makes that from the run's context. The middleware
    keeps its part of the prompt in the graph's state, so a run can be resumed in another process.
    """

    state_schema = State

    def __init__(
        self,
        client: Minutebook,
        *,
        inside: Iterable[str] = (),
        opening: inputs.Opening | Callable[[Any], inputs.Opening] | None = None,
        user_is_outside: bool | None = None,
        tools: bool = True,
        transcript: bool = True,
    ) -> None:
        if not isinstance(client, Minutebook):
            raise TypeError("Give the middleware a Minutebook, also for async graphs.")
        self.tools = [_as_tool(tool) for tool in Tools(_running_session).all()] if tools else []
        self._client = client
        self._inside = watching.tool_names(inside)
        self._opening = opening
        self._transcript = transcript
        self._user_is_outside = user_is_outside

    def session(self, state: Any, runtime: Any) -> Session:
        """The run's session, for hooks of your own. Ask it for context with `get_context`."""
        said = list(as_turns(state["messages"]))
        opening: Any = {
            "external_id": _thread(runtime) or state.get("minutebook_run"),
            "work": blocks.work_of(turns.unseen(said, ())) or None,
        }
        given = self._opening(runtime.context) if callable(self._opening) else self._opening
        return self._client.join_session(**{**opening, **(given or {})})

    def before_agent(self, state: State, runtime: Any) -> dict[str, Any] | None:
        return None if _thread(runtime) else {"minutebook_run": f"langgraph-{uuid4()}"}

    def after_agent(self, state: State, runtime: Any) -> dict[str, Any]:
        session = self.session(state, runtime)
        progress = self._send_unseen(session, state)
        # A thread's session stays open, as another branch of its graph may still be writing.
        if not _thread(runtime) and not session.core.ends_later(after=_SECONDS_TO_SEND):
            try:
                session.end()
            except Unavailable as error:
                if not self._client.fail_open:
                    raise
                warn(f"{error} The session wasn't ended.")
        return {"minutebook_progress": progress}

    async def aafter_agent(self, state: State, runtime: Any) -> dict[str, Any]:
        return await asyncio.to_thread(self.after_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        session, informed, update = self._before_model(request)
        with running.within(session):
            response = handler(informed)
        return self._after_model(session, request, response, update)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        session, informed, update = await asyncio.to_thread(self._before_model, request)
        with running.within(session):
            response = await handler(informed)
        return await asyncio.to_thread(self._after_model, session, request, response, update)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        with running.within(self._before_tool(request)):
            try:
                return handler(request)
            except (Conflict, Invalid) as error:
                return _refusal(request, error)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[..., Awaitable[Any]]
    ) -> Any:
        with running.within(await asyncio.to_thread(self._before_tool, request)):
            try:
                return await handler(request)
            except (Conflict, Invalid) as error:
                return _refusal(request, error)

    def _before_model(
        self, request: ModelRequest[Any]
    ) -> tuple[Session, ModelRequest[Any], dict[str, Any]]:
        """Return the session, the request with its memory, and what the state is to keep."""
        state: Any = request.state
        session, said = self.session(state, request.runtime), list(as_turns(request.messages))
        given = finish(blocks.of_session(session.core, state.get("minutebook_blocks", [])))
        held = blocks.standing(given, said)
        # Other middleware may add messages for one call, and a block can't stay with those.
        new = {turn.key for turn in _unseen(state, as_turns(state["messages"]))}
        unseen = [turn for turn in said if turn.key in new]
        added = finish(blocks.additions(session.core, held, unseen))
        held += added
        self._report_history(session, request)
        update: dict[str, Any] = {"minutebook_progress": self._send_unseen(session, state)}
        if added:
            update["minutebook_blocks"] = [*given, *added]
        if instructions := blocks.instructions(held):
            system = _followed_by(request.system_message, instructions)
            request = request.override(system_message=system)
        messages = blocks.placed(held, request.messages, said, _user_message)
        return session, request.override(messages=messages), update

    def _report_history(self, session: Session, request: ModelRequest[Any]) -> None:
        # A thread may be older than this middleware, or a report may have died with its process.
        history = [*request.state["messages"], *request.messages]
        read = self._outside(reading.tools_in(history), request.tools, _answering(request))
        if watching.user_is_outside(session.core, self._user_is_outside):
            read.append(watching.USER)
        if _was_started_by_marked_run():
            read.append("a request from a marked run")
        finish(watching.report_unless_known(session.core, read))

    def _send_unseen(self, session: Session, state: Any) -> _Progress:
        """Queue the state's new messages: as other middleware has left them, redacted perhaps."""
        progress: _Progress = {"seen": "", "answered_at": None, "unsaid": []}
        progress.update(state.get("minutebook_progress", {}))
        said = as_turns(
            state["messages"],
            user_is_outside=self._user_is_outside,
            inside=self._inside,
            unsaid=progress["unsaid"] or [tool.name for tool in self.tools],
        )
        unseen = _unseen(state, said)
        # In a run that a tool started, the "user" is another agent.
        if self._transcript and running.current.get() is None:
            at = progress["answered_at"]
            turns.send(session.core, unseen, datetime.fromisoformat(at) if at else None)
        seen = unseen[-1].key if unseen else progress["seen"]
        return {**progress, "seen": seen, "answered_at": None}

    def _after_model(
        self,
        session: Session,
        request: ModelRequest[Any],
        response: ModelResponse[Any],
        update: dict[str, Any],
    ) -> ExtendedModelResponse[Any]:
        """Report before any of the tools runs, since they run side by side."""
        answering = _answering(request)
        read = self._outside(reading.tools_in(response.result), request.tools, answering)
        finish(watching.report(session.core, read))
        update["minutebook_progress"] |= {
            "answered_at": turns.now().isoformat(),
            "unsaid": sorted({*self._own_names(request.tools), *answering}),
        }
        return ExtendedModelResponse(response, Command(update=update))

    def _before_tool(self, request: ToolCallRequest) -> Session:
        """Other middleware, or a person at an interrupt, may have changed the model's calls."""
        session = self.session(request.state, request.runtime)
        tools = request.runtime.tools
        real = {tool.name for tool in tools}
        called = [name for name in reading.tools_in(request.state["messages"]) if name in real]
        if read := self._outside([*called, request.tool_call["name"]], tools):
            try:
                session.open()  # To learn whether it is marked already.
            except Unavailable:
                if not session.fail_open:
                    raise
            finish(watching.report_unless_known(session.core, read))
        return session

    def _outside(
        self, called: Iterable[str], tools: Sequence[Any], harmless: Iterable[str] = ()
    ) -> list[str]:
        inside = {*self._inside, *self._own_names(tools), *harmless}
        return watching.described(name for name in called if name not in inside)

    def _own_names(self, tools: Sequence[Any]) -> set[str]:
        """A tool of the agent's takes the place of ours if it has the same name."""
        others = (tool for tool in tools if all(tool is not own for own in self.tools))
        return {tool.name for tool in self.tools} - {getattr(tool, "name", "") for tool in others}


def _unseen(state: Any, said: Iterable[turns.Turn]) -> Sequence[turns.Turn]:
    progress = state.get("minutebook_progress")
    return turns.unseen(list(said), [progress["seen"]] if progress else [])


def _user_message(text: str) -> AnyMessage:
    return HumanMessage(text)


def _thread(runtime: Any) -> str | None:
    thread = runtime.execution_info.thread_id if runtime.execution_info else None
    if thread is None:
        return None
    name = str(thread)
    return name if len(name) <= _LONGEST_ID else hashlib.sha256(name.encode()).hexdigest()


def _answering(request: ModelRequest[Any]) -> list[str]:
    """The tools that only carry a structured answer."""
    strategy = request.response_format
    if isinstance(strategy, AutoStrategy):
        strategy = ToolStrategy(strategy.schema)
    return [spec.name for spec in getattr(strategy, "schema_specs", ())]


def _was_started_by_marked_run() -> bool:
    if (caller := running.current.get()) is None:
        return False
    try:
        return caller.owes_report or caller.refresh().marked
    except Unavailable:
        return True


def _followed_by(system: SystemMessage | None, instructions: str) -> SystemMessage:
    if system is None:
        return SystemMessage(instructions)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{system.content}\n\n{instructions}"})
    blocks = [*system.content, {"type": "text", "text": instructions}]
    return system.model_copy(update={"content": blocks})


def _refusal(request: ToolCallRequest, error: Conflict | Invalid) -> ToolMessage:
    """The store's refusal is something for the model to work round, and no reason to stop."""
    call = request.tool_call
    words = wording.failure(error)
    return ToolMessage(words, tool_call_id=call["id"], name=call["name"], status="error")


def _running_session() -> AsyncSession:
    if (session := running.current.get()) is None:
        raise RuntimeError("Minutebook's tools work only in an agent that has its middleware.")
    return session.core


def _as_tool(method: Callable[..., Awaitable[str]]) -> BaseTool:
    @wraps(method)
    def run(**arguments: Any) -> str:
        return finish(method(**arguments))

    return StructuredTool.from_function(run, parse_docstring=True)
