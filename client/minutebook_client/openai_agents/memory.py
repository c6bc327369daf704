"""The filter, hooks and tools that give a run its memory."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import uuid4

from agents import Agent, Handoff, RunContextWrapper, RunHooks, Tool, function_tool
from agents.items import ModelResponse, TResponseInputItem
from agents.memory import Session as Store
from agents.run import CallModelData, ModelInputData
from pydantic import BaseModel

from minutebook_client import blocks, turns, watching
from minutebook_client.blocking import Session
from minutebook_client.errors import MinutebookError, Unavailable, warn
from minutebook_client.openai_agents import running, steps
from minutebook_client.openai_agents.items import as_turns
from minutebook_client.session import AsyncSession
from minutebook_client.tools import Tools

_LONGEST_SUMMARY = 10_000
# Any other type of item counts as outside content, so a new hosted tool needs no release here.
_READS_NOTHING = frozenset(
    "message reasoning reasoning_deadline compaction current_time_reminder clock_call "
    "configuration_update program program_output tool_search_call tool_search_output "
    "mcp_approval_response".split()
)
_PLAIN_PARTS = frozenset("output_text input_text text refusal output_audio audio".split())


class _Occasion(NamedTuple):
    """Tells a model call from earlier ones whose input ended in the same words."""

    last: str
    times_before: int

    def named(self, turn: turns.Turn) -> turns.Turn:
        """Return the turn with a key that no earlier message of the transcript has."""
        is_said_again = turn.key == self.last and self.times_before
        if is_said_again or turn.role == "assistant":
            return turn._replace(key=turns.digest(turn.key, *self))
        return turn


class _Call(NamedTuple):
    """A model call, as the filter leaves it for the hook that gets the response."""

    memory: "Memory"
    run: running.Run
    items: list[TResponseInputItem]
    follows: str
    holding: list[str]
    occasion: _Occasion


_call: ContextVar[_Call | None] = ContextVar("minutebook_call", default=None)


def final_output(output: Any) -> str:
    return output.model_dump_json() if isinstance(output, BaseModel) else str(output or "")


class Memory:
    """One session's part in a run. Give the run both `filter` and `hooks`.

    Every tool reads outside content, apart from `tools` and those named in `inside`.
    `summarise` turns the final output into the checkpoint's summary, and None saves no checkpoint.
    `store` is an SDK session of its own, in which other processes find what the model was given.
    """

    def __init__(
        self,
        session: AsyncSession | Session,
        *,
        inside: Iterable[str] = (),
        user_is_outside: bool | None = None,
        summarise: Callable[[Any], str] | None = final_output,
        transcript: bool = True,
        store: Store | None = None,
    ) -> None:
        self.session = session.core if isinstance(session, Session) else session
        own = Tools(lambda: self.session).all()
        self.tools: list[Tool] = [function_tool(tool) for tool in own]
        self.hooks: RunHooks[Any] = _Hooks(self)
        self._inside = watching.tool_names(inside)
        self._user_is_outside = user_is_outside
        self._summarise = summarise
        self._harmless_calls: set[tuple[str, str]] = set()
        self._calls: dict[str, str] = {}
        self._transcript = transcript
        self._last_words: str | None = None
        self._steps = steps.Steps(self.session, store)

    async def filter(self, data: CallModelData[Any]) -> ModelInputData:
        """For `RunConfig.call_model_input_filter`."""
        run, items = running.current(), list(data.model_data.input)
        earlier = await self._steps.all()
        given = await blocks.of_session(self.session, steps.blocks_of(earlier))
        if not given:
            await self.session.load_context()
        if not earlier:
            self._warn_if_begun_elsewhere(run, items)
        continued = steps.continued_by(run, earlier)
        follows = self._follows(run, continued)
        # The input may be an earlier run's history, whose tools this session never saw called.
        read = self._outside(data.agent, items)
        if watching.user_is_outside(self.session, self._user_is_outside):
            read.append(watching.USER)
        await watching.report_unless_known(self.session, read)

        said = self._as_turns(items, follows)
        unseen, occasion = _news(said, earlier)
        with_provider = [one for one in given if one["id"] in continued.get("holding", ())]
        to_send = [one for one in blocks.standing(given, said) if one not in with_provider]
        added = await blocks.additions(self.session, [*with_provider, *to_send], unseen)
        if added or unseen:
            asked = unseen[-1].key if unseen and unseen[-1].role == "user" else None
            seen = said[-1].key if said else ""
            words = turns.digest(unseen[-1].text) if asked else ""
            await self._steps.add({"added": added, "seen": seen, "asked": asked, "words": words})
            # A failed run may have left its input in the history, which gives a retry a new key.
            if words == steps.unanswered(earlier):
                unseen = unseen[:-1]
        # The model's own messages were sent as it gave them.
        self._send(run, [turn for turn in unseen if turn.role != "assistant"], occasion)

        held = [*with_provider, *to_send, *added]
        _call.set(_Call(self, run, items, follows, [block["id"] for block in held], occasion))
        parts = filter(None, [data.model_data.instructions, blocks.instructions(held)])
        return ModelInputData(
            input=blocks.placed([*to_send, *added], items, said, _user_message),
            instructions="\n\n".join(parts) or None,
        )

    def _warn_if_begun_elsewhere(self, run: running.Run, items: Sequence[Any]) -> None:
        was_answered = any(item.get("role") == "assistant" for item in items)
        has_history = was_answered or run.conversation_id or run.previous_response_id
        if has_history and self.session.state and self.session.state.message_count:
            warn(
                "This conversation began in another process, so its context is being sent afresh. "
                "Give `Memory` a `store` that the processes share."
            )

    def _follows(self, run: running.Run, continued: steps.Step) -> str:
        """Name the history that the provider holds, to tell one "Yes" from the next."""
        if not run.conversation_id:
            return run.previous_response_id or ""
        count = self.session.state.message_count if self.session.state else uuid4()
        return continued.get("response_id") or f"{run.conversation_id} {count}"

    async def _after_model(self, agent: Agent[Any], response: ModelResponse) -> None:
        output = response.to_input_items()
        await watching.report(self.session, self._outside(agent, output))
        if (call := _call.get()) is None or call.memory is not self:
            return
        said = self._as_turns([*call.items, *output], call.follows)
        self._send(call.run, said[len(call.items) :], call.occasion)
        self._last_words = _last_words(said[len(call.items) :])
        if response.response_id or call.run.conversation_id:
            await self._steps.add(
                {
                    "response_id": response.response_id or str(uuid4()),
                    "conversation_id": call.run.conversation_id,
                    "holding": call.holding,
                }
            )

    def _send(self, run: running.Run, said: Sequence[turns.Turn], occasion: _Occasion) -> None:
        if self._transcript and not run.is_a_tool:
            turns.send(self.session, map(occasion.named, said))

    def _as_turns(self, items: Sequence[Any], follows: str) -> list[turns.Turn]:
        return list(as_turns(items, follows, self._user_is_outside, self._as_result))

    def _as_result(self, item: Mapping[str, Any], turn: turns.Turn) -> turns.Turn:
        """Name a result's tool. Memory's own results and handoffs aren't part of what was said."""
        call_id = item.get("call_id") or ""
        name = self._calls.get(call_id) or _called(item)
        if (call_id, name) in self._harmless_calls or item["type"] in _READS_NOTHING:
            return turn._replace(text="")
        return turn._replace(name=name, outside=name not in self._inside)

    async def _after_run(self, output: Any) -> None:
        await self._steps.add({"answer": self._last_words or turns.digest("")})
        await self._checkpoint(output)

    async def _checkpoint(self, output: Any) -> None:
        summary = self._summarise(output).strip() if self._summarise else ""
        if not summary:
            return
        try:
            await self.session.checkpoint(summary[:_LONGEST_SUMMARY])
        except MinutebookError as error:
            if isinstance(error, Unavailable) and not self.session.fail_open:
                raise
            # Raising would cost the caller an answer that is already paid for.
            warn(f"The run's checkpoint wasn't saved. {error}")

    def _outside(self, agent: Agent[Any], items: Sequence[TResponseInputItem]) -> list[str]:
        return watching.described(self._outside_tools(agent, items))

    def _outside_tools(self, agent: Agent[Any], items: Sequence[Any]) -> Iterator[str]:
        harmless = self._own_names(agent) | {_name_of(handoff) for handoff in agent.handoffs}
        handed_off = {item.get("call_id") for item in items if _is_handoff_output(item)}
        for item in items:
            kind = item.get("type") or "message"
            call_id = item.get("call_id") or item.get("id") or ""
            if item.get("role") == "assistant":
                yield from (name for name in _shown_in(item) if name not in self._inside)
            if not kind.endswith("_output"):
                self._calls[call_id] = _called({**item, "type": kind})
            elif call_id and call_id in self._calls:
                continue  # It was judged by its call.
            if kind in _READS_NOTHING:
                continue
            name = _called(item)
            was_handoff = call_id in handed_off and name.startswith("transfer_to_")
            if kind == "function_call" and (name in harmless or was_handoff):
                # The agent that takes over has other tools and handoffs, but the same history.
                self._harmless_calls.add((call_id, name))
            if name not in self._inside and (call_id, name) not in self._harmless_calls:
                yield name

    def _own_names(self, agent: Agent[Any]) -> set[str]:
        """Another tool may have one of our names, as may any tool of an MCP server."""
        ours = {tool.name for tool in agent.tools if any(tool is own for own in self.tools)}
        if agent.mcp_servers:
            return ours
        others = {tool.name for tool in agent.tools} - ours
        return {tool.name for tool in self.tools} - others


class _Hooks(RunHooks[Any]):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        # Not `on_tool_start`: hosted tools never reach it, and a parallel tool could write first.
        await self._memory._after_model(agent, response)

    async def on_agent_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        await self._memory._after_run(output)


def _news(
    said: Sequence[turns.Turn], earlier: list[steps.Step]
) -> tuple[Sequence[turns.Turn], _Occasion]:
    """Return the turns that no earlier call had, and this call's occasion.

    In a short history, a second "Yes" can have the key of the first. It is new all the same if the
    user has said something else in between, or if the first was answered. A history that ends in
    some other answer has been wound back, so then the run is being tried again.
    """
    seen = {step["seen"] for step in earlier if "seen" in step}
    last, asked = said[-1].key if said else "", steps.asked_in(earlier)
    answer = steps.last_answer(earlier)
    follows_answer = answer and _last_words(said) in (answer, None)
    is_tried_again = asked[-1:] == [last] and not follows_answer
    if last in asked and not is_tried_again:
        seen.discard(last)
    return turns.unseen(said, seen), _Occasion(last, asked.count(last) - is_tried_again)


def _last_words(said: Sequence[turns.Turn]) -> str | None:
    """Return the digest of what the model last said in these turns, if anything."""
    spoken = [turn.text for turn in said if turn.role == "assistant" and turn.text]
    return turns.digest(spoken[-1]) if spoken else None


def _user_message(text: str) -> TResponseInputItem:
    return {"role": "user", "content": text}


def _shown_in(message: Mapping[str, Any]) -> Iterator[str]:
    """Name what the model's own message shows it to have read."""
    content = message.get("content")
    for part in content if isinstance(content, list) else ():
        yield from watching.cited(part)
        if part.get("type") not in _PLAIN_PARTS:
            yield str(part.get("type"))


def _called(item: Mapping[str, Any]) -> str:
    if not item.get("name"):
        kind = item["type"].removesuffix("_output").removesuffix("_call")
        return str(item.get("server_label") or kind)
    group = item.get("namespace") or item.get("server_label")
    return f"{group}.{item['name']}" if group and group != item["name"] else str(item["name"])


def _name_of(handoff: Agent[Any] | Handoff[Any, Any]) -> str:
    return handoff.tool_name if isinstance(handoff, Handoff) else Handoff.default_tool_name(handoff)


def _is_handoff_output(item: Mapping[str, Any]) -> bool:
    output = item.get("output")
    if not (isinstance(output, str) and output.startswith('{"assistant"')):
        return False
    try:
        return list(json.loads(output)) == ["assistant"]
    except ValueError:
        return False
