"""Reading what a chat endpoint sent back, trusting nothing about its shape."""

import json
import re
from typing import Any

from governance.lib.json_input import refuse_constant
from memory.text.cleaning import clean_json

_OBJECT_START = re.compile(r'(?P<list>\[\s*)?\{\s*["}]')
_FENCE = re.compile(r'```(?:json)?\s*(?=\[|\{\s*["}])', re.IGNORECASE)
_END_OF_THINKING = re.compile(r"</think(?:ing)?>")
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
        try:
            self._data = json.loads(body.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            self._data = None
        self._choice = _at(self._data, "choices", 0)

    @property
    def text(self) -> str:
        content = _at(self._choice, "message", "content")
        if isinstance(content, list):
            parts = (_at(part, "text") for part in content)
            return "".join(part for part in parts if isinstance(part, str))
        return content if isinstance(content, str) else ""

    def tokens(self, kind: str) -> int | None:
        """A count from `usage`, if the endpoint gave a believable one."""
        count = _at(self._data, "usage", kind)
        return count if type(count) is int and 0 < count < _MAX_COUNT else None

    def json_object(self) -> dict[str, Any]:
        if not isinstance(_at(self._choice, "message"), dict):
            raise NotACompletion("wasn't a chat completion, so check the base URL")
        finish_reason = _at(self._choice, "finish_reason")
        if finish_reason == "length":
            if _ends_in_a_loop(self.text):
                raise UnusableReply("repeated itself until it was cut off")
            raise CutOff("was cut off before its end")
        if finish_reason == "content_filter" or _at(self._choice, "message", "refusal"):
            raise UnusableReply("was a refusal to answer")
        return json_object(self.text)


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
    return "" if text.startswith("<think") else text


def _at(value: Any, *path: str | int) -> Any:
    """The value at a path, or None where the JSON has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
