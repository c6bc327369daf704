"""Every field that the OpenAPI schema lists gets bad values, inside an otherwise valid call."""

import base64
import copy
import json
import re

import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from tests.access.matrix import API
from tests.access.rows import one_for_each_route
from tests.access.world import attempt, undone
from tests.bad_input.values import (
    FEW_TEXTS,
    HUGE_JSON,
    JSON_TEXTS,
    NO_SUCH_ID,
    NUMBERS,
    TEXTS,
    TIMES,
    UNSTORABLE,
    WRONG_TYPES,
    fault_in,
    faults,
    first_seen,
    quoted,
)
from tests.cast import refused

pytestmark = pytest.mark.django_db

CALLS = one_for_each_route(row for row in API if not row.is_public)
# Patches and tasks take other paths through their routes, with fields that exclude the usual ones.
OTHER_FORMS = [
    row for row in API if row not in CALLS and row.body.keys() & {"old", "append", "assignee"}
]
each_call = pytest.mark.parametrize("row", CALLS, ids=str)
# What all routes share, such as headers and parsing, is tried in full on these.
SAMPLES = [row for row in CALLS if row.path == "/api/v1/notes"]
CURSORS = [
    base64.urlsafe_b64encode(written).decode()
    for written in [
        b"\xff\xfe",
        b"one two",
        *(f"{at} {NO_SUCH_ID}".encode() for at in [*TIMES[:4], "0001-01-01T00:00:00+00:00"]),
    ]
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
    described = properties(schema, content["application/json"]["schema"]) if content else {}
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
    assert {("body", "messages", "at"), ("body", "notes", "metadata")} <= first_with.keys()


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


@pytest.mark.parametrize(
    "subject", ["%00", "a/b/export", "%ff%ed%a0", "%20", "x" * 20_000], ids=lambda id: id[:12]
)
def test_no_subject_in_an_address_gives_a_500(world, subject):
    assert fault_in(world.cast.admin.api.get(f"subjects/{subject}/export")) is None
    assert fault_in(world.cast.admin.api.delete(f"subjects/{subject}")) is None


@each_call
def test_no_header_gives_a_500(world, row):
    odd = ["\x00", "é\xff", "x" * 10_000]
    headers = {
        "Authorization": [*(f"Bearer {value}" for value in odd), "Bearer", "Basic eDp5"],
        "Minutebook-Session": [*odd, NO_SUCH_ID],
        "Idempotency-Key": odd,
        "Accept": ["text/html", ";;;=", "application/json; indent=x", "application/json; indent=9"],
        "Host": ["", "unknown.example"],
    }
    methods = ["HEAD", "OPTIONS", "TRACE", "BREW"]
    if row not in SAMPLES:
        is_read = row.method == "GET"
        headers, methods = ({}, methods[:2]) if is_read else ({"Idempotency-Key": odd[1:2]}, [])
    variants = [
        (f"{name}: {value}", {"headers": {name: value}})
        for name, values in headers.items()
        for value in values
    ]
    variants += [(method, {"method": method}) for method in methods]

    assert faults(world, row, variants) == []


@pytest.mark.parametrize(
    "row", [row for row in CALLS if row.method in ("POST", "PATCH", "PUT")], ids=str
)
def test_a_body_that_isnt_a_json_object_is_refused(world, untouched, row):
    bodies = ["[]", "{", "null", '"text"', '{"a": NaN}', b"\xff\xfe{", b'{"a": "\xe9"}', " "]
    content_types = ["application/x-www-form-urlencoded", "text/plain", "multipart/form-data"]
    most = None if row in SAMPLES else 1
    with attempt(untouched) as changed:
        for body in bodies[:most]:
            assert refused(row.send(world, body=body)) == (400, "invalid_json"), body
        for content_type in content_types[:most]:
            response = row.send(world, body="text=hello", content_type=content_type)
            assert refused(response) == (415, "not_json"), content_type
        assert not changed()


@pytest.mark.parametrize(
    "content_type",
    [
        "application/json; charset=nonsense",
        "application/json; charset=utf-16",
        "multipart/form-data; boundary=",
        ";",
    ],
)
def test_no_content_type_gives_a_500(world, content_type):
    for method, body in [("POST", '{"text": "Bay 4."}'), ("GET", None)]:
        response = world.callers["agent"].send(
            method, "/api/v1/notes?limit=%31", body=body, headers={"Content-Type": content_type}
        )
        assert fault_in(response) is None


@each_call
def test_an_unknown_field_or_filter_is_a_400_that_names_it(world, untouched, row):
    request = row.request(world)
    for part in ["query"] if row.method in ("GET", "DELETE") else ["query", "body"]:
        with attempt(untouched) as changed:
            response = row.send(world, **{part: request[part] | {"agnet": "x", UNSTORABLE: "x"}})

            assert refused(response) == (400, "invalid")
            assert "agnet" in response.json()["errors"]
            assert not changed()


@pytest.mark.parametrize("row", [row for row in CALLS if row.body or "?" in row.address], ids=str)
def test_a_missing_field_is_a_400_that_names_it(world, row):
    request = row.request(world)
    for part in ("body", "query"):
        for name in request[part]:
            rest = {other: value for other, value in request[part].items() if other != name}
            with undone():
                response = row.send(world, **{part: rest})
            assert fault_in(response) is None
            if response.status_code >= 400:
                assert response.status_code == 400
                # Of fields that only go together, the message names the missing one.
                assert re.search(f"['`]{name}['`]", str(response.json()["errors"]))


@pytest.mark.parametrize("cursor", ["x", "é", *CURSORS[:-1]])
def test_a_cursor_that_the_server_didnt_give_is_a_400(world, cursor):
    response = world.agent.get("notes", cursor=cursor)

    assert refused(response) == (400, "invalid")
    assert "cursor" in response.json()["errors"]


@pytest.mark.parametrize(
    "path", ["", "nothing", "notes/", "notes/7", f"notes/{NO_SUCH_ID}", "agents/%00", "%ff%ed%a0"]
)
@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_a_wrong_address_is_a_problem_document(world, method, path):
    response = world.agent.call(method, path)

    assert refused(response) == (404, "not_found")
    assert fault_in(response) is None


@pytest.mark.parametrize("path", ["schema", "docs"])
def test_the_reference_pages_take_odd_requests(world, path):
    row = next(row for row in API if row.path.endswith(path))
    variants = [(name, {"query": {name: UNSTORABLE}}) for name in ("lang", "version", "script")]
    variants += [(kind, {"headers": {"Accept": kind}}) for kind in ("image/png", ";;;=")]
    variants += [("POST", {"method": "POST"})]

    assert faults(world, row, variants) == []


def test_the_reference_page_answers_options(world):
    assert fault_in(world.callers["no_key"].send("OPTIONS", "/api/v1/docs")) is None
