"""Minutebook for the OpenAI Agents SDK."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from agents import Agent, Handoff, RunContextWrapper, RunHooks, Tool, function_tool
from agents.items import ModelResponse, TResponseInputItem
from agents.run import CallModelData, ModelInputData
from pydantic import BaseModel

from minutebook_client import watching
from minutebook_client.blocking import Session
from minutebook_client.errors import MinutebookError, Unavailable, warn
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


def final_output(output: Any) -> str:
    return output.model_dump_json() if isinstance(output, BaseModel) else str(output or "")


class Memory:
    """One session's part in a run. Give the run both `filter` and `hooks`.

    Every tool reads outside content, apart from `tools` and those named in `inside`.
    `summarise` turns the final output into the checkpoint's summary, and None saves no checkpoint.
    """

    def __init__(
        self,
        session: AsyncSession | Session,
        *,
        inside: Iterable[str] = (),
        user_is_outside: bool | None = None,
        summarise: Callable[[Any], str] | None = final_output,
    ) -> None:
        self.session = session.core if isinstance(session, Session) else session
        own = Tools(lambda: self.session).all()
        self.tools: list[Tool] = [function_tool(tool) for tool in own]
        self.hooks: RunHooks[Any] = _Hooks(self)
        self._inside = watching.tool_names(inside)
        self._user_is_outside = user_is_outside
        self._summarise = summarise
        self._harmless_calls: set[tuple[str, str]] = set()
        self._calls: set[str] = set()

    async def filter(self, data: CallModelData[Any]) -> ModelInputData:
        """For `RunConfig.call_model_input_filter`."""
        context = await self.session.load_context()
        items = list(data.model_data.input)
        # The input may be an earlier run's history, whose tools this session never saw called.
        read = self._outside(data.agent, items)
        if watching.user_is_outside(self.session, self._user_is_outside):
            read.append(watching.USER)
        await watching.report_unless_known(self.session, read)
        if context.information:
            items.insert(0, {"role": "user", "content": context.information})
        parts = filter(None, [data.model_data.instructions, context.instructions])
        return ModelInputData(input=items, instructions="\n\n".join(parts) or None)

    async def _watch(self, agent: Agent[Any], response: ModelResponse) -> None:
        await watching.report(self.session, self._outside(agent, response.to_input_items()))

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
                self._calls.add(call_id)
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
        await self._memory._watch(agent, response)

    async def on_agent_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        await self._memory._checkpoint(output)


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
