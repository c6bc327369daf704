"""What tools share: their table, and arguments that forgive the ways in which models write them."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Annotated, Any, ClassVar, TypeVar, get_type_hints
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from governance.access import lookups
from governance.access.actor import Actor
from governance.errors import Invalid
from governance.lib import json_input
from governance.mcp.placeholders import is_placeholder, names_no_key
from memory.scope import Scope
from memory.text.cleaning import clean_json

F = TypeVar("F", bound=Callable[..., str])

_KEYWORDS = (
    "type description properties required items enum default minimum maximum maxItems".split()
)


def _from_json(value: Any) -> Any:
    """Some hosts send a list or an object as a string that holds it."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        json_input.require_shallow(value, deepest=json_input.DEEPEST - 1)
        try:
            return clean_json(json.loads(value))
        except (ValueError, RecursionError):
            raise ValueError("This looks like JSON, but isn't valid. Send it as JSON.") from None
    return value


def _labels(value: Any) -> Any:
    value = _from_json(value)
    return [label.strip() for label in value.split(",")] if isinstance(value, str) else value


def _as_choice(value: Any) -> Any:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


def _figures(value: Any) -> Any:
    """Take names with numbers, or the list of them that `_FIGURES` describes."""
    value = _from_json(value)
    match value:
        case {"figures": [*listed], **others} if not others:
            named = [one for one in listed if isinstance(one, dict) and "name" in one]
            figures = {str(one["name"]): one.get("value", "") for one in named}
            if len(figures) < len(listed):
                raise ValueError("Give each figure a `value`, and a `name` of its own")
            return figures
    return value


def _as_time(value: Any, *, on_a_day: time) -> datetime:
    """Read a time as the API does: one with no zone, or a day alone, is in UTC."""
    text = str(value).strip()
    try:
        if len(text) <= len("2026-03-01"):
            when = datetime.combine(date.fromisoformat(text), on_a_day)
        else:
            when = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("Give a day such as 2026-03-15, or an ISO 8601 time") from None
    if not 1900 <= when.year <= 9000:
        raise ValueError("The year must be from 1900 to 9000")
    return when if when.tzinfo else when.replace(tzinfo=UTC)


# With no format, since a host that enforces one would refuse either a day or a time.
_TEXT = WithJsonSchema({"type": "string"})
Time = Annotated[datetime, BeforeValidator(partial(_as_time, on_a_day=time.min)), _TEXT]
AsOf = Annotated[datetime, BeforeValidator(partial(_as_time, on_a_day=time.max)), _TEXT]
AS_OF = "A day, as YYYY-MM-DD, to get what held then. Leave it out for what holds now."
Json = BeforeValidator(_from_json)
Choice = BeforeValidator(_as_choice)
Listed = BeforeValidator(_labels)
Labels = Annotated[list[str], Listed]
CLEAR = "Fields to empty. An empty value in a field itself changes nothing."
# Gemini refuses an object whose properties aren't named, and one refusal loses every tool.
_FIGURE = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "value": {"type": "number"}},
}
_FIGURES = {"type": "object", "properties": {"figures": {"type": "array", "items": _FIGURE}}}
Metrics = Annotated[dict[str, Any], BeforeValidator(_figures), WithJsonSchema(_FIGURES)]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    # Optional arguments in which a word such as "null" is meant.
    as_written: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_placeholders(cls, given: Any) -> Any:
        """Leave out what models send for "not given", so that it filters and changes nothing."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if not cls._is_absent(name, value)}

    @classmethod
    def _is_absent(cls, name: str, value: Any) -> bool:
        field = cls.model_fields.get(name)
        if field and (field.is_required() or name in cls.as_written):
            return value is None
        if field and value == 0:
            return any(getattr(rule, "ge", 0) > 0 for rule in field.metadata)
        return is_placeholder(value) or (name == "key" and names_no_key(value))

    def given(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include=set(names), exclude_unset=True)


class Arguments(Fields):
    session: UUID | None = Field(None, description="The id from get_context, if it gave one.")


class Edit(Arguments):
    clear: Sequence[str] = ()

    def changes(self, *names: str) -> dict[str, Any]:
        """Return the fields that were given, and None for each that is to be emptied."""
        given = self.given(*names)
        if both := given.keys() & self.clear:
            raise Invalid(f"Give `{min(both)}` a value or clear it, and not both.")
        return given | dict.fromkeys(self.clear)


class Placed(Arguments):
    project: str | None = Field(None, description="A project's slug. A session has its own.")

    def scope(self, actor: Actor) -> Scope:
        return lookups.scope(actor, project_slug=self.project)


@dataclass(frozen=True)
class Tool:
    name: str
    # Written for a model.
    description: str
    takes: type[Arguments]
    run: Callable[[Actor, Any], str]
    only_reads: bool

    @property
    def schema(self) -> dict[str, Any]:
        schema = self.takes.model_json_schema()
        return dict(_plain(schema, schema.pop("$defs", {})))


TOOLS: dict[str, Tool] = {}


def tool(*, only_reads: bool = False) -> Callable[[F], F]:
    """Make a function a tool. A model is shown its name, docstring and second parameter's type."""

    def register(run: F) -> F:
        takes = get_type_hints(run)["given"]
        description = " ".join(inspect.cleandoc(run.__doc__ or "").split())
        TOOLS[run.__name__] = Tool(run.__name__, description, takes, run, only_reads)
        return run

    return register


def _plain(schema: Any, named: dict[str, Any]) -> Any:
    """Return it with no references, no "or null", and only the keywords that Gemini takes."""
    schema = dict(schema)
    if "anyOf" in schema:
        schema = next(one for one in schema.pop("anyOf") if one.get("type") != "null") | schema
    if "$ref" in schema:
        schema = named[schema.pop("$ref").rpartition("/")[2]] | schema
    if "items" in schema:
        schema["items"] = _plain(schema["items"], named)
    if "properties" in schema:
        schema["properties"] = {n: _plain(one, named) for n, one in schema["properties"].items()}
    return {k: value for k, value in schema.items() if k in _KEYWORDS and not is_placeholder(value)}
