"""Who wrote what Claude Code files under the user's turn.

The server lets a user's words keep their standing in a marked session. So only what the person
typed is sent as theirs, and whatever a program or a model wrote is a tool's message.
"""

import re
from collections.abc import Iterable

from minutebook_client.claude_code.tools import OutsideTools

# Claude Code's labels for a prompt's source, and the values that mean the person.
_PERSONS = {
    "origin": ("human",),
    "promptSource": ("typed", "queued", "sdk"),
    "turnOrigin": ("human", "sdk"),
}
_TAG = re.compile(r"\s*<(channel\b|[a-z]+[-_][\w-]+)")
_LOCAL_TAGS = ("bash-", "command-", "ide_", "local-command-", "task-notification")
_RELAYED_TAGS = ("channel", "cross-session-message", "teammate-message")
_PASTED = re.compile(r"<pasted_content\b([^>]*)>(.*?)(?:</pasted_content\1>|\Z)", re.DOTALL)


class UserTurns:
    """Takes a transcript's user turns in order. `calls` holds the model's tool calls so far."""

    def __init__(self, outside: OutsideTools, calls: Iterable[dict]) -> None:
        self._outside, self._calls = outside, calls
        self._labels_prompts = False
        self._command = ""

    def messages(self, entry: dict, text: str) -> list[dict]:
        labels = _labels(entry)
        self._labels_prompts |= bool(labels)
        is_persons = all(value in _PERSONS[name] for name, value in labels.items())
        text = _as_typed(text)
        if entry.get("scheduledTaskId") or entry.get("wakeupSource"):
            return [_from_program(text, outside=not self._was_scheduled_here(entry, text))]
        if not is_persons and _came_from_elsewhere(entry):
            return [_from_program(text, outside=True)]
        tagged = _TAG.match(_PASTED.sub("", text))
        tag = tagged[1] if tagged else ""
        if tag.startswith(_RELAYED_TAGS):
            return [_from_program(text, outside=True)]
        if entry.get("isMeta"):
            return []
        if tag.startswith("bash-"):
            return [_from_program(text, outside=self._is_fetched(tag, text))]
        if tag:
            is_local = tag.startswith(_LOCAL_TAGS) or (is_persons and bool(labels))
            return [_from_program(text, outside=not is_local)]
        # A version that labels its prompts leaves only its own remarks unlabelled.
        is_remark = (self._labels_prompts and not labels) or text.startswith("[Request interrupted")
        if is_remark or not is_persons or entry.get("planContent"):
            return [_from_program(text, outside=False)]
        return _typed_and_pasted(text)

    def _was_scheduled_here(self, entry: dict, text: str) -> bool:
        """A schedule can outlast its conversation, which may have been marked."""
        if entry.get("wakeupSource") == "loop_wakeup":
            return True
        given = (call.get("input") for call in self._calls)
        return any(
            isinstance(one, dict) and str(one.get("prompt")).strip() == text.strip()
            for one in given
        )

    def _is_fetched(self, tag: str, text: str) -> bool:
        """Judge the output of a command that was run with `!` as the Bash tool's would be."""
        if tag == "bash-input":
            self._command = _within(tag, text)
            return False
        return self._outside.include("Bash", {"command": self._command})


def _origin(entry: dict) -> dict:
    return origin if isinstance(origin := entry.get("origin"), dict) else {"kind": origin}


def _labels(entry: dict) -> dict:
    found = entry | {"origin": _origin(entry).get("kind")}
    return {name: found[name] for name in _PERSONS if found.get(name)}


def _came_from_elsewhere(entry: dict) -> bool:
    """The hooks watched this conversation's own subagents and commands, and nothing else."""
    origin = _origin(entry)
    if origin.get("kind") == "task-notification":
        return bool(origin.get("subkind"))
    if origin.get("kind") == "peer":
        return not origin.get("senderTaskId")
    return origin.get("kind") not in (None, "human", "auto-continuation")


def _as_typed(text: str) -> str:
    """Give a slash command as it was typed, without Claude Code's markup."""
    if not text.startswith(("<command-message>", "<command-name>")):
        return text
    return f"{_within('command-name', text)} {_within('command-args', text)}".strip() or text


def _within(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _typed_and_pasted(text: str) -> list[dict]:
    """A long paste is usually somebody else's words, such as a log or a mail."""
    pasted = [_from_program(found[2].strip(), outside=False) for found in _PASTED.finditer(text)]
    typed = _PASTED.sub("", text).strip() if pasted else text
    return [{"role": "user", "content": typed}, *pasted] if typed else pasted


def _from_program(text: str, *, outside: bool) -> dict:
    return {"role": "tool", "tool": "Claude Code", "content": text, "outside": outside}
