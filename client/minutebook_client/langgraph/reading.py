"""What LangChain's messages show that a model has read."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from minutebook_client import watching

# Any other type of block counts as outside content, so a new one needs no release here.
_READS_NOTHING = frozenset(
    "text reasoning thinking redacted_thinking reasoning_content refusal compaction fallback "
    "container_upload image audio video invalid_tool_call tool_call_chunk".split()
)
# What providers put beside a message's content, and the tool that each stands for.
_BESIDE = {
    "grounding_metadata": "web_search",
    "search_results": "web_search",
    "url_context_metadata": "url_context",
}


def tools_in(messages: Iterable[BaseMessage]) -> Iterator[str]:
    """Name the tools that these called or drew on, the provider's own included."""
    calls = set()
    for message in messages:
        if isinstance(message, ToolMessage):
            if message.name or message.tool_call_id not in calls:
                yield message.name or "unknown"
        elif isinstance(message, AIMessage):
            calls.update({call["id"] for call in message.tool_calls})
            calls.update({call["id"] for call in message.invalid_tool_calls})
            yield from (call["name"] for call in message.tool_calls)
            yield from _in_content(message)
            yield from _beside_content(message.response_metadata)
            yield from _beside_content(message.additional_kwargs)


def _in_content(message: AIMessage) -> Iterator[str]:
    blocks = [_unwrapped(block) for block in message.content_blocks]
    # Not every provider gives a result the id of its call.
    has_call = any(block.get("type") == "server_tool_call" for block in blocks)
    for block in blocks:
        kind = block.get("type", "unknown")
        notes = [_as_provided(note) for note in block.get("annotations") or ()]
        yield from watching.cited({**block, "annotations": notes})
        if kind not in _READS_NOTHING and not (kind == "server_tool_result" and has_call):
            kind = (block.get("extras") or {}).get("block_type", kind)
            yield block.get("name") or kind.removesuffix("_call").removesuffix("_tool_result")


def _beside_content(fields: Mapping[str, Any]) -> Iterator[str]:
    yield from watching.cited(fields)
    for key, tool in _BESIDE.items():
        found = fields.get(key)
        # Gemini sends the empty form when it was free to search and didn't.
        if any(found.values()) if isinstance(found, Mapping) else found:
            yield tool


def _unwrapped(block: Any) -> Mapping[str, Any]:
    return block["value"] if block.get("type", "").startswith("non_standard") else block


def _as_provided(note: Any) -> Mapping[str, Any]:
    """Undo LangChain's giving one type to citations of every kind."""
    if note.get("type") != "citation":
        return _unwrapped(note)
    if "file_id" in (note.get("extras") or {}):
        return {"type": "file_citation"}
    return {"type": "url_citation"} if note.get("url") else note
