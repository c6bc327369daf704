"""Reads Claude Code's transcript, a file of JSON lines, as Minutebook's messages."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from minutebook_client.claude_code import context, tools

_LONGEST = 100_000
_LONGEST_RESULT = 20_000
_CUT = "\n[The rest was left out.]"
_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
# Claude Code files these under the user's turn, though a program wrote them.
_OUTPUT = re.compile(r"\s*<(bash-std|local-command-|task-notification|teammate-message)")
_NAMED = re.compile(rf"{context.LABEL}([\w-]{{1,100}})\.", re.ASCII)


def entries(path: str) -> Iterator[dict]:
    """There is no file until the first prompt, and its last line may be half written."""
    if not Path(path).is_file():
        return
    with Path(path).open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line.decode(errors="replace").lstrip("\ufeff"))
            except (ValueError, RecursionError):
                continue
            if isinstance(entry, dict) and entry.get("type") in ("user", "assistant", "attachment"):
                yield entry


def conversations_named(found: Iterable[dict]) -> set[str]:
    """The conversations whose context the SessionStart hook put here."""
    return {
        named[1]
        for entry in found
        if (added := _object(entry.get("attachment"))).get("type") == "hook_additional_context"
        for block in _blocks(added.get("content"))
        if (named := _NAMED.match(_text(block)))
    }


def messages(found: Iterable[dict], outside: tools.OutsideTools) -> Iterator[dict]:
    calls: dict[str, dict] = {}
    for entry in found:
        for place, block in enumerate(_blocks(_object(entry.get("message")).get("content"))):
            if block.get("type") == "tool_use":
                calls[str(block.get("id"))] = block
                continue
            if any(map(entry.get, _NOT_SAID)):
                continue
            if block.get("type") == "tool_result":
                message = _result(block, calls.get(str(block.get("tool_use_id"))), outside)
            else:
                message = _speech(entry["type"], block)
            if message:
                yield message | _time(entry) | {"external_id": f"{_id(entry)}:{place}"}


def _speech(role: str, block: dict) -> dict | None:
    text = _cut(_REMINDER.sub("", _text(block)) if role == "user" else _text(block), _LONGEST)
    if not text.strip() or _NAMED.match(text):
        return None
    if role == "user" and _OUTPUT.match(text):
        return {"role": "tool", "tool": "Claude Code", "content": text, "outside": False}
    return {"role": role, "content": text}


def _result(block: dict, call: dict | None, outside: tools.OutsideTools) -> dict | None:
    name = str(call.get("name")) if call else "unknown"
    if tools.is_ours(name):
        return None
    text = "\n".join(filter(None, map(_text, _blocks(block.get("content")))))
    return {
        "role": "tool",
        "tool": name[:100],
        "content": _cut(_REMINDER.sub("", text), _LONGEST_RESULT),
        # If the call's line was broken, this could be any tool's result.
        "outside": not call or outside.include(name, call.get("input")),
    }


def _id(entry: dict) -> str:
    given = _object(entry.get("forkedFrom")).get("messageUuid") or entry.get("uuid")
    if isinstance(given, str) and re.fullmatch(r"[\w-]{1,100}", given, re.ASCII):
        return given
    return sha256(json.dumps([entry.get("timestamp"), entry["message"]]).encode()).hexdigest()


def _time(entry: dict) -> dict:
    try:
        return {"at": datetime.fromisoformat(entry["timestamp"]).astimezone(UTC).isoformat()}
    except (KeyError, TypeError, ValueError, OverflowError):
        return {}


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - len(_CUT)] + _CUT


def _object(value: object) -> dict:
    return value if isinstance(value, dict) else {}


def _blocks(content: object) -> list[dict]:
    listed = content if isinstance(content, list) else [content]
    return [{"text": one} if isinstance(one, str) else _object(one) for one in listed]


def _text(block: dict) -> str:
    """Thinking and pictures have none."""
    return text if isinstance(text := block.get("text"), str) else ""
