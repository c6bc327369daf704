"""Asking a model for one JSON object, with bounded retries."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any, Generic, TypeVar

from governance.lib import turns
from governance.llm.dialect import REFUSAL_STATUSES, Dialect
from governance.llm.endpoint import (
    BadSettings,
    Endpoint,
    ErrorStatus,
    ModelFailure,
    WindowFull,
    check,
    post,
)
from governance.llm.replies import Completion, CutOff, NotACompletion, UnusableReply
from memory.text.cleaning import clean
from memory.text.tokens import estimate_tokens

__all__ = ["BadReply", "Endpoint", "ModelFailure", "Question", "ask"]

T = TypeVar("T")
Messages = list[dict[str, str]]

MAX_SECONDS = 230
MAX_REPLIES = 3
REPLY_TOKENS = 2000


class BadReply(ValueError):
    """Raised by `parse` for a reply that breaks a rule. The model is told the message."""


@dataclass(frozen=True)
class Question(Generic[T]):
    """One request to a model, and how to read its reply."""

    system: str
    user: str
    schema: dict[str, Any]
    parse: Callable[[dict[str, Any]], T]
    # How long to wait in all, if less than MAX_SECONDS.
    seconds: float | None = None


def ask(
    endpoint: Endpoint,
    *,
    system: str,
    user: str,
    schema_name: str,
    schema: dict[str, Any],
    parse: Callable[[dict[str, Any]], T],
    on_usage: Callable[[int, int], None],
    max_tokens: int = REPLY_TOKENS,
    seconds: float | None = None,
) -> T:
    """What `parse` makes of the model's reply, or ModelFailure.

    Not every server keeps to the schema, so `parse` has to check the shape too. `on_usage` gets
    the prompt and completion tokens of every answered request.
    """
    check(endpoint)
    call = _Call(endpoint, schema_name, schema, on_usage, seconds or MAX_SECONDS)
    correction: Messages = []
    for attempt in range(MAX_REPLIES):
        # A bad reply may mean that the server ignores response_format without saying so.
        completion = call.complete(system, user, correction, max_tokens, spell_out=attempt > 0)
        failure, window_full = ModelFailure, False
        try:
            return parse(completion.json_object())
        except UnusableReply as error:
            problem, correction = str(error), []
            if isinstance(error, NotACompletion):
                failure = BadSettings
            if isinstance(error, CutOff):
                # llama.cpp stops at the window's end with no error, well short of what we allow.
                window_full = (completion.tokens("completion_tokens") or max_tokens) < max_tokens
                max_tokens *= 2  # A reasoning model spends tokens before it writes anything.
        except BadReply as error:
            problem = "broke the rules it was given"  # The error itself may quote the reply.
            correction = [
                _message("assistant", completion.text),
                _message("user", f"That reply can't be used: {error}\nSend the corrected JSON."),
            ]
    if window_full:
        raise WindowFull
    raise failure(f"The model was asked {MAX_REPLIES} times, and its last reply {problem}.")


class _Call:
    """The requests of one `ask`, which share a deadline and a dialect."""

    def __init__(
        self,
        endpoint: Endpoint,
        schema_name: str,
        schema: dict[str, Any],
        on_usage: Callable[[int, int], None],
        seconds: float,
    ) -> None:
        self._endpoint = endpoint
        self._on_usage = on_usage
        self._schema = json.dumps(schema, ensure_ascii=False)
        self._dialect = Dialect(schema_name, schema)
        self._deadline = monotonic() + seconds

    def complete(
        self, system: str, user: str, correction: Messages, max_tokens: int, *, spell_out: bool
    ) -> Completion:
        while True:
            rules = system
            if spell_out or not self._dialect.sends_schema:
                rules += f"\n\nReply with only a JSON object in this JSON Schema:\n{self._schema}"
            messages = [_message("system", rules), _message("user", user), *correction]
            parameters = {"messages": messages, **self._dialect.parameters(max_tokens)}
            try:
                with turns.aside():
                    completion = Completion(post(self._endpoint, parameters, self._seconds_left()))
            except ErrorStatus as error:
                if not (error.status in REFUSAL_STATUSES and self._dialect.adapt(error.body)):
                    raise
            else:
                self._meter(messages, completion)
                return completion

    def _seconds_left(self) -> float:
        left = self._deadline - monotonic()
        if left <= 0:
            raise ModelFailure("The model's server took too long to answer.", retryable=True)
        return left

    def _meter(self, messages: Messages, completion: Completion) -> None:
        prompt = "\n".join(message["content"] for message in messages)
        self._on_usage(
            completion.tokens("prompt_tokens") or estimate_tokens(prompt),
            completion.tokens("completion_tokens") or estimate_tokens(completion.text),
        )


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": clean(content)}
