"""The fields between two `---` lines at the top of a Markdown file."""

import re
from typing import Any

import yaml

from governance.errors import Invalid

_BLOCK = re.compile(r"\ufeff?\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M | re.S)
_NAME = r"^[^\W\d][\w .-]{0,99}:"
# Cursor writes `globs: *.ts`, and Claude Code `description: Rule: two reviewers`. Neither is YAML,
# so a value of one line is taken as text unless it is a list, a mapping or in quotation marks.
_STRUCTURED = r"""(?:\[.*]|\{(?!\{).*}|".*"|'.*'|[|>][-+\d]*|)[ \t]*+(?:#.*)?$"""
_WORDS = re.compile(rf"({_NAME}[ \t]++)(?!{_STRUCTURED})(.++)(?!\n++[ \t]++\S)", re.M)
_COMMENT = re.compile(r"\s#(?!\w).*")
_HASH_WORD = re.compile(r" #\w")
_DEEPEST = 32


def split(text: str) -> tuple[dict[str, Any], str]:
    """Return the fields, as strings or lists and dicts of them, and the body.

    Prose between two rules is all body. Fields that can't be read raise Invalid, as they may
    have said `trust: outside`.
    """
    block = _BLOCK.match(text.replace("\r\n", "\n").removeprefix("\ufeff"))
    if block is None:
        return {}, text
    source = _WORDS.sub(_quoted, block[1])
    try:
        _check(source)
        fields = yaml.load(source, Loader=yaml.CBaseLoader) if source.strip() else {}
    except yaml.YAMLError as error:
        if not re.search(_NAME + r"\s", source, re.M):
            return {}, text
        mark = getattr(error, "problem_mark", None)
        line = block.string.count("\n", 0, block.start(1)) + (mark.line if mark else 0) + 1
        cause = getattr(error, "problem", "found a control character")
        raise Invalid(
            f"Its front matter can't be read at line {line}: {cause}. "
            "Write each field as “name: value”, with the value in quotation marks."
        ) from error
    if not isinstance(fields, dict):
        return {}, text
    return fields, block.string[block.end() :].lstrip("\n")


def _quoted(field: re.Match[str]) -> str:
    words = _COMMENT.sub("", field[2]).strip().replace("'", "''")
    return f"{field[1]}'{words}'"


def _check(source: str) -> None:
    """Refuse what loading would blow up (aliases, nesting) or lose words of (`Fix #12 first`)."""
    depth = 0
    event: Any
    for event in yaml.parse(source, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        is_plain = isinstance(event, yaml.ScalarEvent) and event.value and not event.style
        if depth > _DEEPEST:
            problem = f"it is nested over {_DEEPEST} deep"
        elif getattr(event, "anchor", None) or (getattr(event, "tag", "") or "").startswith("!"):
            problem = "a value starts with *, & or !"
        elif is_plain and _HASH_WORD.match(source, event.end_mark.index):
            problem = "a value holds a #"
        else:
            continue
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
