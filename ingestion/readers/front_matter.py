"""The fields between two `---` lines at the top of a Markdown file."""

import re
from typing import Any

import yaml

_BLOCK = re.compile(r"\ufeff?\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M | re.S)
_FIELD = re.compile(r"( *)([^\W\d][\w .-]{0,99}):(?:[ \t]+(.*))?")
_FIELD_START = re.compile(r"\n(?=[^\s#-])")
_NOT_A_COMMENT = re.compile(r" #\w")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_DEEPEST = 32


def split(text: str) -> tuple[dict[str, Any], str]:
    """Values are strings, or lists and dicts of them. What isn't front matter is all body."""
    block = _BLOCK.match(text.replace("\r\n", "\n").removeprefix("\ufeff"))
    fields = _fields(block[1]) if block else None
    if block is None or fields is None:
        return {}, text
    return fields, block.string[block.end() :].lstrip("\n")


def _fields(block: str) -> dict[str, Any] | None:
    if not block.strip():
        return {}
    if (fields := _strict(block)) is not None:
        return fields
    # People write `description: Rule: two reviewers`, which YAML refuses. Mend only such fields.
    fields = {}
    for part in _FIELD_START.split(block):
        if all(line.lstrip()[:1] in ("", "#") for line in part.split("\n")):
            continue
        if (field := _strict(part) or _loose(part)) is None:
            return None
        fields |= field
    return fields or None


def _loose(part: str) -> dict[str, Any] | None:
    first, *rest = [line.rstrip() for line in part.split("\n") if line.strip()]
    if not (field := _FIELD.fullmatch(first)):
        return None
    inner = [found for line in rest if (found := _FIELD.fullmatch(line))]
    if not field[3] and rest and len(inner) == len(rest):
        return {field[2]: {found[2]: (found[3] or "").strip("\"'") for found in inner}}
    return {field[2]: " ".join([field[3] or "", *map(str.strip, rest)]).strip()}


def _strict(source: str) -> dict[str, Any] | None:
    """Built from the parser's events, so that no alias is expanded and no nesting recurses."""
    stack: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(source, Loader=_LOADER):
            if isinstance(event, yaml.ScalarEvent):
                if _loses_words(event, source):
                    return None
                stack[-1].append(event.value)
            elif getattr(event, "anchor", None) or len(stack) > _DEEPEST:
                return None
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append([])
            elif isinstance(event, yaml.SequenceEndEvent):
                items = stack.pop()
                stack[-1].append(items)
            elif isinstance(event, yaml.MappingEndEvent):
                items = stack.pop()
                if not all(isinstance(key, str) for key in items[::2]):
                    return None
                stack[-1].append(dict(zip(items[::2], items[1::2], strict=True)))
    except (yaml.YAMLError, UnicodeError):
        return None
    return stack[0][0] if stack[0] and isinstance(stack[0][0], dict) else None


def _loses_words(event: yaml.ScalarEvent, source: str) -> bool:
    """YAML would drop the first word of `!important rule`, and the end of `Fix #12 first`."""
    end = event.end_mark.index if event.end_mark else len(source)
    if event.value and not event.style and _NOT_A_COMMENT.match(source, end):
        return True
    return bool(event.anchor or (event.tag or "").startswith("!"))
