"""Reading what a chat endpoint sent back, trusting nothing about its shape."""

import json
import re
from typing import Any

from governance.lib.json_input import refuse_constant
from memory.search.inference.complaints import Complaint, parsed
from memory.text.cleaning import clean_json

_OBJECT_START = re.compile(r'(?P<list>\[\s*)?\{\s*["}]')
_FENCE = re.compile(r'```(?:json)?\s*(?=\[|\{\s*["}])', re.IGNORECASE)
# Models mark it in different ways, and a server may pass it on with the answer.
_START_OF_THINKING = ("<think", "<thought", "<reasoning", "[THINK]", "◁think▷", "<|channel|>")
_END_OF_THINKING = re.compile(
    r"</(?:think(?:ing)?|thoughts?|reasoning)>|\[/THINK\]|◁/think▷|<\|channel\|>final"
)
# More than any model reads. A larger count is a fault, and would overflow the meter.
_MAX_COUNT = 100_000_000
# Longer than the keys and punctuation that the entries of a sound list have in common.
_LOOP_LENGTH = 150
_LOOP_TURNS = 3


class UnusableReply(Exception):
    """The reply holds no whole JSON object. The message completes "The reply ..."."""


class CutOff(UnusableReply):
    """The model ran out of tokens."""


class NotACompletion(UnusableReply):
    """Something other than a chat endpoint answered."""


class Completion:
    """The body of a Chat Completions response."""

    def __init__(self, body: bytes) -> None:
        self.body = parsed(body.decode("utf-8-sig", "replace"))
        self._choice = _at(self.body, "choices", 0)

    @property
    def text(self) -> str:
        content = _at(self._choice, "message", "content")
        if isinstance(content, list):
            parts = (_at(part, "text") for part in content)
            return "".join(part for part in parts if isinstance(part, str))
        return content if isinstance(content, str) else ""

    @property
    def complaint(self) -> Complaint | None:
        """Return the error that it reports. OpenRouter has sent its 200 before a model fails."""
        error = _at(self._choice, "error") or _at(self.body, "error") or _at(self.body, 0, "error")
        refusal, reason = (
            _at(self._choice, "message", "refusal"),
            _at(self._choice, "finish_reason"),
        )
        if not error and (refusal or str(reason).startswith("content_filter")):
            said = {"code": "content_filter", "message": refusal}
            return Complaint(400, said, is_inside_a_reply=True)
        if not error and reason != "error":
            return None
        code = str(_at(error, "code"))
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502
        return Complaint(status, error, is_inside_a_reply=True)

    @property
    def prompt_tokens(self) -> int | None:
        return self._count("prompt_tokens")

    @property
    def total_tokens(self) -> int | None:
        return self._count("total_tokens")

    @property
    def reply_tokens(self) -> int | None:
        """Return what the reply took with its thinking, which Gemini counts only in the total."""
        beyond_prompt = (self.total_tokens or 0) - (self.prompt_tokens or _MAX_COUNT)
        return max(self._count("completion_tokens") or 0, beyond_prompt) or None

    @property
    def is_cut_off(self) -> bool:
        return bool(_at(self._choice, "finish_reason") == "length")

    @property
    def shows_thinking(self) -> bool:
        return bool(
            self._count("completion_tokens_details", "reasoning_tokens")
            or self.reply_tokens != self._count("completion_tokens")
            or _at(self._choice, "message", "reasoning")
            or _at(self._choice, "message", "reasoning_content")
            or self.text.lstrip().startswith(_START_OF_THINKING)
        )

    def json_object(self) -> dict[str, Any]:
        if not isinstance(_at(self._choice, "message"), dict):
            raise NotACompletion("wasn't a chat completion, so check the base URL")
        if self.is_cut_off:
            if _ends_in_a_loop(self.text):
                raise UnusableReply("repeated itself until it was cut off")
            raise CutOff("was cut off before its end")
        return json_object(self.text)

    def _count(self, *path: str) -> int | None:
        """Return a count from `usage`, if the endpoint gave a believable one."""
        count = _at(self.body, "usage", *path)
        return count if type(count) is int and 0 < count < _MAX_COUNT else None


def json_object(text: str) -> dict[str, Any]:
    """The JSON object in a model's words, whatever thinking, fence or prose surrounds it."""
    text = _after_thinking(text.strip())
    if not text:
        raise UnusableReply("was empty")
    if not text.startswith(("{", "[")) and (fence := _FENCE.search(text)):
        text = text[fence.end() :]
    # Only the first object counts. Looking further would take a part of a broken reply for all.
    start = _OBJECT_START.match(text) if text.startswith("{") else _OBJECT_START.search(text)
    if not start or start["list"]:
        raise UnusableReply("held no JSON object")
    decoder = json.JSONDecoder(strict=False, parse_constant=refuse_constant)
    try:
        return clean_json(decoder.raw_decode(text, start.start())[0])
    except (ValueError, RecursionError):
        raise UnusableReply("wasn't valid JSON") from None


def _ends_in_a_loop(text: str) -> bool:
    """Small models do this at temperature 0, and more tokens would only buy more of the same."""
    return len(text) > _LOOP_LENGTH and text.count(text[-_LOOP_LENGTH:]) >= _LOOP_TURNS


def _after_thinking(text: str) -> str:
    if text.startswith(("{", "```")):
        return text
    # Some servers put the opening tag in the prompt, so only the closing one comes back.
    if end := _END_OF_THINKING.search(text):
        return text[end.end() :].strip()
    return "" if text.startswith(_START_OF_THINKING) else text


def _at(value: Any, *path: str | int) -> Any:
    """The value at a path, or None where the JSON has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
