"""JSON and JSON Lines as "path: value" lines, with one paragraph a record."""

import json
from collections.abc import Iterator
from typing import Any

from governance.errors import Invalid
from ingestion.readers.sources.parsed import Parsed, joined, listed, one_line, unfenced

# Numbers stay as written: 1.10 isn't 1.1. Objects become tuples of pairs, to keep a repeated key.
_load = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple, strict=False
).decode


def parse(content: bytes, limit: int) -> Parsed:
    try:
        values, bad_lines = _values(unfenced(content.decode()))
        paragraphs = (
            joined(_lines(path, record), "\n", limit)
            for value in values
            for path, record in (_records("", value) if len(values) == 1 else [("", value)])
        )
        text = joined(paragraphs, "\n\n", limit)
    except RecursionError:
        raise Invalid("This JSON is nested too deeply to read.", code="broken_file") from None
    if not bad_lines:
        return Parsed(text)
    lines = "line" if len(bad_lines) == 1 else "lines"
    return Parsed(text, remark=f"Left out, as not valid JSON: {lines} {listed(bad_lines)}.")


def _values(text: str) -> tuple[list[Any], list[int]]:
    """The one value of a JSON file, or those of JSON Lines with the numbers of its bad lines."""
    try:
        return [_load(text)] if text.strip() else [], []
    except json.JSONDecodeError as error:
        broken = Invalid(
            f"This JSON is broken at line {error.lineno}, column {error.colno}: "
            f"{error.msg.removesuffix(' at').removesuffix(' starting')}.",
            code="broken_file",
        )
    values: list[Any] = []
    bad_lines = []
    # Not splitlines, which would also split at a U+2028 inside a string.
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        if not values and line.strip() in ("[", "{"):
            raise broken  # One value on many lines, some of which may be valid alone.
        try:
            values.append(_load(line.rstrip().removesuffix(",")))
        except json.JSONDecodeError:
            bad_lines.append(number)
    if len(values) < len(bad_lines) or not any(isinstance(v, tuple | list) for v in values):
        raise broken
    return values, bad_lines


def _records(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The items of the outermost lists of objects, after the fields around them."""
    if isinstance(value, list):
        yield from ((path, item) for item in value)
    elif isinstance(value, tuple) and _holds_records(value):
        yield path, tuple(pair for pair in value if not _holds_records(pair[1]))
        for key, item in value:
            if _holds_records(item):
                yield from _records(_under(path, key), item)
    else:
        yield path, value


def _holds_records(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(_holds_records(item) for _, item in value)
    return isinstance(value, list) and any(isinstance(item, tuple) for item in value)


def _lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, tuple):
        for key, item in value:
            yield from _lines(_under(path, key), item)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            is_nested = isinstance(item, tuple | list)
            yield from _lines(_under(path, str(number)) if is_nested else path, item)
    elif value is not None:
        words = json.dumps(value) if isinstance(value, bool) else one_line(value)
        yield f"{path}: {words}" if path and words else words


def _under(path: str, key: str) -> str:
    return f"{path}.{one_line(key)}" if path else one_line(key)
