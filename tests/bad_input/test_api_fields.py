"""Every field that the OpenAPI schema lists gets bad values, inside an otherwise valid call."""

import copy
import json
import re

import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from tests.access.matrix import API
from tests.bad_input.values import (
    CALLS,
    CURSORS,
    FEW_TEXTS,
    HUGE_JSON,
    JSON_TEXTS,
    NO_SUCH_ID,
    NUMBERS,
    TEXTS,
    TIMES,
    UNSTORABLE,
    WRONG_TYPES,
    faults,
    first_seen,
    quoted,
)

pytestmark = pytest.mark.django_db

# Patches and tasks take other paths through their routes, with fields that exclude the usual ones.
OTHER_FORMS = [
    row for row in API if row not in CALLS and row.body.keys() & {"old", "append", "assignee"}
]


@pytest.fixture(scope="module")
def schema():
    GENERATOR_STATS.reset()
    return SchemaGenerator().get_schema(public=True)


def operation(schema, row):
    path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", row.route)
    return schema["paths"][path][row.method.lower()]


def properties(schema, described):
    return schema["components"]["schemas"][described["$ref"].rsplit("/", 1)[1]]["properties"]


def body_fields(schema, row):
    """By path. `("messages", "role")` is a field of the objects in a list."""
    content = operation(schema, row).get("requestBody", {}).get("content")
    found = {}
    described = properties(schema, next(reversed(content.values()))["schema"]) if content else {}
    for name, field in described.items():
        if "$ref" in field.get("items", {}) and isinstance(row.body.get(name), list):
            inner = properties(schema, field["items"])
            found |= {(name, inner_name): one for inner_name, one in inner.items()}
        found[(name,)] = field
    return found


def with_value(body, paths, value):
    """The body as JSON text, with this JSON text at each path."""
    body = copy.deepcopy(body)
    for *outer, name in paths:
        (body[outer[0]][0] if outer else body)[name] = "HERE"
    return json.dumps(body).replace('"HERE"', value)


def is_a(field, kind):
    return kind in (field.get("format"), field.get("type")) or kind in field.get("type", ())


def texts_for(field):
    """Bad values in the form that a query string gives them."""
    if is_a(field, "array"):
        return texts_for(field["items"])
    if is_a(field, "integer") or is_a(field, "number"):
        return NUMBERS
    if is_a(field, "date-time"):
        return TIMES
    if is_a(field, "uuid"):
        return [NO_SUCH_ID, "²" * 32, UNSTORABLE]
    if is_a(field, "boolean") or "enum" in field:
        return ["", UNSTORABLE]
    return TEXTS


def json_for(field):
    """Bad values as JSON text, since some are more than Python would write."""
    if is_a(field, "array"):
        return [f"[{value}]" for value in quoted(texts_for(field))]
    if is_a(field, "integer") or is_a(field, "number"):
        return [*NUMBERS, "9" * 400, '"NaN"', '"-inf"']
    if "type" not in field and "enum" not in field:
        return JSON_TEXTS + HUGE_JSON
    return quoted(texts_for(field))


def test_the_schema_is_valid_and_generates_without_warnings(schema):
    validate_schema(schema)

    assert not GENERATOR_STATS


def test_the_schema_describes_exactly_the_routes_that_exist(schema):
    described = [found for methods in schema["paths"].values() for found in methods.values()]

    assert sorted(found["operationId"] for found in described) == sorted(
        operation(schema, row)["operationId"] for row in CALLS
    )


def fields_of(schema, row):
    body = {("body", *path): field for path, field in body_fields(schema, row).items()}
    if row in OTHER_FORMS:
        return {key: field for key, field in body.items() if key[1] in row.body}
    filters = [found for found in operation(schema, row)["parameters"] if found["in"] == "query"]
    return body | {("query", found["name"]): found["schema"] for found in filters}


@pytest.fixture(scope="module")
def first_with(schema):
    return first_seen({str(row): fields_of(schema, row) for row in OTHER_FORMS + CALLS})


def test_the_fields_inside_a_batch_are_tried_too(first_with):
    assert {
        ("body", "messages", "at"),
        ("body", "notes", "metadata"),
        ("body", "facts", "quote"),
        ("body", "links", "url"),
    } <= first_with.keys()


def hardest(values):
    """Those that pass the check of a field's type, and so reach the route's own code."""
    known = [*FEW_TEXTS, UNSTORABLE, NO_SUCH_ID, "9" * 30, TIMES[0], CURSORS[-1]]
    return [v for v in values if v in known or v.strip("[]") in [*quoted(known), JSON_TEXTS[0]]]


def one_of(values, turn):
    return [values[turn % len(values)]] if values else []


@pytest.mark.parametrize("row", CALLS + OTHER_FORMS, ids=str)
def test_no_value_of_any_field_or_filter_gives_a_500(world, schema, first_with, row):
    """A field gets every value on the first route that has it, and elsewhere a hard one in turn."""
    request, fields = row.request(world), fields_of(schema, row)

    def variants():
        for turn, ((part, *path), field) in enumerate(fields.items(), len(row.address)):
            name, in_full = ".".join(path), first_with[part, *path] == str(row)
            if part == "body":
                values = json_for(field)
                for value in values if in_full else one_of(hardest(values), turn):
                    yield f"{name}={value}", {"body": with_value(request["body"], [path], value)}
            else:
                values = [*texts_for(field), *(CURSORS if name == "cursor" else [])]
                for value in [*values, ["1", "2"]] if in_full else one_of(hardest(values), turn):
                    yield f"?{name}={value}", {"query": request["query"] | {name: value}}
        # Every field's type is checked whatever the others hold, so they are all wrong at once.
        for depth in (1, 2):
            paths = [path for part, *path in fields if part == "body" and len(path) == depth]
            is_new = any(first_with["body", *path] == str(row) for path in paths)
            for value in WRONG_TYPES if is_new else []:
                yield f"all={value}", {"body": with_value(request["body"], paths, value)}
            if optional := [path for path in paths if path[0] not in request["body"]]:
                yield "optional=null", {"body": with_value(request["body"], optional, "null")}

    assert faults(world, row, variants()) == []
