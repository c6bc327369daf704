"""Edits someone's JSON file, and leaves the text of all that didn't change as it was."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from minutebook_client.claude_code import Trouble

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    # From after the comma to the value: white space, and in an object the name and its colon.
    lead: str
    name: str | None
    value: Any
    text: str


class JsonFile:
    """Change `value`, then ask for `edited()`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = path.read_bytes().decode() if path.exists() else None
            body = (self.text or "").lstrip("\ufeff").strip()
            self.value = json.loads(body or "{}", object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise Trouble(f"{path} isn't valid JSON ({error}). Nothing was changed.") from None
        if not isinstance(self.value, dict):
            raise Trouble(f"{path} should hold a JSON object. Nothing was changed.")
        self._newline = "\r\n" if "\r\n" in (self.text or "") else "\n"
        indented = re.search(r"\n([ \t]+)\S", body)
        self._indent = indented[1] if indented else "  "

    def edited(self) -> str | None:
        text = self.text or ""
        if "{" not in text:
            if not self.value:
                return self.text
            text += "{}" + self._newline
        start, end = text.index("{"), text.rindex("}") + 1
        return text[:start] + self._rewritten(text[start:end], self.value, 0) + text[end:]

    def _rewritten(self, text: str, new: Any, depth: int) -> str:
        old = json.loads(text)
        if json.dumps(old) == json.dumps(new):
            return text
        if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
            return self._written(new, depth)
        members, parts = _members(text), []
        lead = self._newline + self._indent * (depth + 1)
        for name, value in new.items() if isinstance(new, dict) else ((None, one) for one in new):
            same = (m for m in members if m.name == name and (name is not None or m.value == value))
            if kept := next(same, None):
                members.remove(kept)
                parts.append(kept.lead + self._rewritten(kept.text, value, depth + 1))
            else:
                label = "" if name is None else f"{json.dumps(name, ensure_ascii=False)}: "
                parts.append(lead + label + self._written(value, depth + 1))
        return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]

    def _written(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + self._indent * depth)


def _members(text: str) -> list[_Member]:
    """Of a valid object or array that isn't empty."""

    def past_space(place: int) -> int:
        return _SPACE.match(text, place).end()  # type: ignore[union-attr]

    members, start = [], 1
    while start < len(text):
        name, place = None, past_space(start)
        if text[0] == "{":
            name, place = _DECODER.raw_decode(text, place)
            place = past_space(past_space(place) + len(":"))
        value, end = _DECODER.raw_decode(text, place)
        members.append(_Member(text[start:place], name, value, text[place:end]))
        start = past_space(end) + len(",")
    return members


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"{name!r} appears twice in one object")
        found[name] = value
    return found
