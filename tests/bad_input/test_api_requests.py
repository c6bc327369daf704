"""Headers, bodies and addresses that are wrong, whatever the route's own fields are."""

import re

import pytest

from tests.access.matrix import API
from tests.access.world import attempt, undone
from tests.bad_input.values import CALLS, CURSORS, NO_SUCH_ID, UNSTORABLE, fault_in, faults
from tests.cast import refused

pytestmark = pytest.mark.django_db

# What all routes share, such as headers and parsing, is tried in full on these.
SAMPLES = [row for row in CALLS if row.path == "/api/v1/notes"]


def on_each(rows):
    return pytest.mark.parametrize("row", list(rows), ids=str)


@pytest.mark.parametrize(
    "subject", ["%00", "a/b/export", "%ff%ed%a0", "%20", "x" * 20_000], ids=lambda id: id[:12]
)
def test_no_subject_in_an_address_gives_a_500(world, subject):
    assert fault_in(world.cast.admin.api.get(f"subjects/{subject}/export")) is None
    assert fault_in(world.cast.admin.api.delete(f"subjects/{subject}")) is None


@on_each(CALLS)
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


@on_each(row for row in CALLS if row.method in ("POST", "PATCH", "PUT"))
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


@on_each(CALLS)
def test_an_unknown_field_or_filter_is_a_400_that_names_it(world, untouched, row):
    request = row.request(world)
    for part in ["query"] if row.method in ("GET", "DELETE") else ["query", "body"]:
        with attempt(untouched) as changed:
            response = row.send(world, **{part: request[part] | {"agnet": "x", UNSTORABLE: "x"}})

            assert refused(response) == (400, "invalid")
            assert "agnet" in response.json()["errors"]
            assert not changed()


@on_each(row for row in CALLS if row.body or "?" in row.address)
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
