"""Which parameters an endpoint takes and how long its replies run, learned from its answers."""

import re
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from governance.llm.replies import Completion
from memory.search.inference.complaints import Complaint

# Enough for any of our answers. Only a model that thinks first is given more, because some
# providers count the whole cap against a rate limit, and a small model can ramble to fill it.
REPLY_TOKENS = 2000

# Refusals come as 400 or 422, and from some local servers as 500 or 501.
_REFUSAL_STATUSES = {400, 422, 500, 501}
# max_tokens goes first: servers that don't know the newer name tend to ignore it silently.
_CAP_NAMES = ("max_tokens", "max_completion_tokens")
_CAP = re.compile(r"max.?(?:completion.?|new.?|output.?)?tokens")
_FORMAT = re.compile(r"response.format|schema|json.(?:object|mode)|structured.output|grammar")
_BY_NAME = re.compile(r"unsupported|not supported|unknown|unrecogni[sz]ed|extra[ _]|unexpected")
_NUMBER = re.compile(r"\b\d{4,7}\b")


@dataclass
class Habits:
    """What a model has shown of itself, which holds for its next question too."""

    needs_room: bool = False
    # The largest cap that it takes, if it has refused a larger one.
    most_tokens: int | None = None
    refused: set[str] = field(default_factory=set)


class Dialect:
    """The parameters of one question, which give way to refusals. It adds to `habits`."""

    def __init__(self, schema_name: str, schema: dict[str, Any], habits: Habits) -> None:
        by_schema = {"name": schema_name, "schema": schema, "strict": True}
        self._formats = [{"type": "json_schema", "json_schema": by_schema}, {"type": "json_object"}]
        self._habits = habits
        self._refused = set(habits.refused)
        self._has_room = habits.needs_room
        self._allowed: int = settings.MINUTEBOOK_MODEL_REPLY_TOKENS
        self._most = min(self._allowed, habits.most_tokens or self._allowed)

    @property
    def cap(self) -> int:
        """Return the most tokens that the next reply may take."""
        return self._most if self._has_room else min(self._most, REPLY_TOKENS)

    def parameters(self, cap: int) -> dict[str, Any]:
        parameters: dict[str, Any] = {}
        if name := self._cap_name:
            parameters[name] = cap
        if "temperature" not in self._refused:
            parameters["temperature"] = 0
        if self._formats:
            parameters["response_format"] = self._formats[0]
        return parameters

    def make_room(self) -> None:
        self._has_room = True

    def learn(self, answer: Completion) -> None:
        """Note what an answer shows. A reply that only ran on earns no room for the next one."""
        if answer.shows_thinking or (self._has_room and not answer.is_cut_off):
            self._habits.needs_room = self._has_room = True

    def adapt(self, complaint: Complaint, cap: int) -> bool:
        """Give way on what the error names. Return False if it names nothing that was sent."""
        text = complaint.text
        names_cap, by_name = bool(_CAP.search(text)), bool(_BY_NAME.search(text))
        too_large = complaint.is_about_length or "request too large" in text
        if cap > REPLY_TOKENS and (too_large or (names_cap and not by_name)):
            self._lower(cap, text)
            # A full window, a rate limit or low credit says nothing of the next question.
            if complaint.status in _REFUSAL_STATUSES and not too_large:
                self._habits.most_tokens = self._most
            return True
        if complaint.status not in _REFUSAL_STATUSES:
            return False
        if names_cap and (name := self._cap_name):
            self._refuse(name, for_good=by_name and name == "max_tokens")
            if not (by_name or too_large):  # So it wasn't the size that was refused, after all.
                self._most, self._habits.most_tokens = self._allowed, None
            # That is how OpenAI's reasoning models answer, so they need never be cut off.
            self._has_room |= by_name and all(one in text for one in _CAP_NAMES)
        elif "temperature" in text and "temperature" not in self._refused:
            self._refuse("temperature", for_good=by_name)
        elif _FORMAT.search(text) and self._formats:
            del self._formats[0]  # Not for good, as the fault may be this schema's.
        else:
            return False
        return True

    @property
    def _cap_name(self) -> str | None:
        return next((name for name in _CAP_NAMES if name not in self._refused), None)

    def _refuse(self, name: str, *, for_good: bool) -> None:
        self._refused.add(name)
        if for_good:
            self._habits.refused.add(name)

    def _lower(self, cap: int, complaint: str) -> None:
        """Halve the cap, or lower it only as far as a limit that the error states."""
        stated = [number for number in map(int, _NUMBER.findall(complaint)) if number < cap * 0.9]
        self._most = max(REPLY_TOKENS, cap // 2, *stated)
