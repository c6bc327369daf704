"""Asking a model for one JSON object, with bounded retries."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any, Generic, TypeVar

from django.conf import settings

from governance.lib import turns
from governance.llm import schemas
from governance.llm.dialect import REPLY_TOKENS, Dialect, Habits
from governance.llm.endpoint import Endpoint, Exchange, check
from governance.llm.failures import BadSettings, ErrorStatus, ModelFailure, TooSlow, WindowFull
from governance.llm.replies import Completion, CutOff, NotACompletion, UnusableReply
from memory.search.inference.quoting import quotable, with_quote
from memory.text.cleaning import clean
from memory.text.tokens import estimate_tokens

__all__ = ["REPLY_TOKENS", "BadReply", "Endpoint", "Habits", "ModelFailure", "Question", "ask"]

T = TypeVar("T")
Messages = list[dict[str, str]]

MAX_SECONDS = 230
MAX_REPLIES = 3
# Providers stop a few tokens short of a cap. Further off, it was the window that ended the reply.
_NEARLY = 0.95


class BadReply(ValueError):
    """Raised by `parse` for a reply that breaks a rule. The model is told the message."""


@dataclass(frozen=True)
class Question(Generic[T]):
    """One request to a model, and how to read its reply."""

    system: str
    user: str
    schema: dict[str, Any]
    parse: Callable[[dict[str, Any]], T]
    # How long to wait in all, if not MAX_SECONDS.
    seconds: float | None = None
    # It holds nothing from memory, so a failure may quote the reply.
    is_public: bool = False


def ask(
    endpoint: Endpoint,
    *,
    system: str,
    user: str,
    schema_name: str,
    schema: dict[str, Any],
    parse: Callable[[dict[str, Any]], T],
    on_usage: Callable[[int, int], None],
    tokens_left: Callable[[], int | None] = lambda: None,
    habits: Habits | None = None,
    seconds: float | None = None,
    is_public: bool = False,
) -> T:
    """Return what `parse` makes of the model's reply, or raise ModelFailure.

    Not every server keeps to the schema, so `parse` has to check the shape too. `tokens_left` is
    called before each request, and may raise. `on_usage` gets the prompt and completion tokens of
    each answered one. What is learned of the model is added to `habits`.
    """
    check(endpoint)
    schema = schemas.portable(schema)
    dialect = Dialect(schema_name, schema, habits or Habits())
    call = _Call(endpoint, dialect, on_usage, tokens_left, seconds or MAX_SECONDS)
    # Always spelt out, as some servers ignore response_format without saying so.
    spelt = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
    rules = f"{system}\n\nReply with only a JSON object in this JSON Schema:\n{spelt}"
    asked = [_message("system", rules), _message("user", user)]
    correction: Messages = []
    for _ in range(MAX_REPLIES):
        completion = call.complete(asked + correction)
        failure = ModelFailure
        try:
            return parse(completion.json_object())
        except UnusableReply as error:
            problem, correction = str(error), []
            if isinstance(error, NotACompletion):
                failure = BadSettings
            elif isinstance(error, CutOff):
                call.make_room(completion)
            elif completion.is_cut_off and dialect.cap > REPLY_TOKENS:
                raise ModelFailure(f"The model's reply {problem}.") from None  # Too dear to repeat.
        except BadReply as error:
            problem = "broke the rules it was given"  # The error itself may quote the reply.
            correction = [
                _message("assistant", completion.text),
                _message("user", f"That reply can't be used: {error}\nSend the corrected JSON."),
            ]
    message = f"The model was asked {MAX_REPLIES} times, and its last reply {problem}."
    said = quotable(completion.text, endpoint.secrets) if is_public else ""
    raise failure(with_quote(message, said))


@dataclass
class _Call:
    """The requests of one `ask`, which share a deadline and a dialect."""

    endpoint: Endpoint
    dialect: Dialect
    on_usage: Callable[[int, int], None]
    tokens_left: Callable[[], int | None]
    seconds: float

    def __post_init__(self) -> None:
        self._deadline = monotonic() + self.seconds
        # The cap of the latest request, and the largest at which a reply has been cut off.
        self._cap = self._too_few = 0

    def complete(self, messages: Messages) -> Completion:
        while True:
            left = self.tokens_left()
            self._cap = self.dialect.cap
            if left is not None:
                # So a budget is overshot by no more with a reasoning model than with another.
                self._cap = min(self._cap, max(left, REPLY_TOKENS))
            try:
                completion = self._send(messages)
            except ErrorStatus as error:
                adapted = self.dialect.adapt(error.complaint, self._cap)
                if not adapted or self.dialect.cap <= self._too_few:
                    raise
            else:
                self.dialect.learn(completion)
                return completion

    def make_room(self, cut_off: Completion) -> None:
        """Let the next reply be longer. If it can't be, fail rather than pay for the same again."""
        self.dialect.make_room()
        self._too_few = self._cap
        if self.dialect.cap > self._too_few:
            return
        # llama.cpp stops at the window's end with no error, well short of what we allow.
        if (cut_off.reply_tokens or self._cap) < self._cap * _NEARLY:
            raise WindowFull
        is_ours = self._cap == settings.MINUTEBOOK_MODEL_REPLY_TOKENS
        whose = "MINUTEBOOK_MODEL_REPLY_TOKENS" if is_ours else "its server"
        raise ModelFailure(
            f"The model's reply was cut off at {self._cap:,} tokens, thinking included, "
            f"which is all that {whose} allows."
        )

    def _send(self, messages: Messages) -> Completion:
        if (seconds := self._deadline - monotonic()) <= 0:
            raise TooSlow
        parameters = {"messages": messages, **self.dialect.parameters(self._cap)}
        exchange = Exchange(self.endpoint, parameters)
        try:
            with turns.aside():
                return exchange.send(seconds)
        finally:
            for answer in exchange.answers:
                self._meter(messages, answer)

    def _meter(self, messages: Messages, answer: Completion) -> None:
        """Count what the endpoint reports, and estimate the rest unless it only sent an error."""
        prompt, total = answer.prompt_tokens, answer.total_tokens
        if answer.complaint and not (answer.text or prompt or total):
            return
        reply = answer.reply_tokens or estimate_tokens(answer.text)
        if total and not prompt:
            reply = min(reply, total)
            prompt = total - reply
        elif not prompt:
            prompt = estimate_tokens("\n".join(message["content"] for message in messages))
        self.on_usage(prompt, reply)


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": clean(content)}
