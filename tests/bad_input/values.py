"""Bad values that ordinary programs and people do send, and what makes an answer sound."""

import base64
import json
from http import HTTPStatus

from tests.access.matrix import API
from tests.access.rows import one_for_each_route
from tests.access.world import undone

UNSTORABLE = "dock\x00 3 done \ud83d"
ODD = UNSTORABLE + " \u202e %s %(a)s {0} \\ ' \" _ & (b |! :* ²"
MARKUP = """<script>alert(1)</script>"'><img src=x onerror=alert(1)>"""
NO_SUCH_ID = "00000000-0000-0000-0000-000000000000"

TEXTS = [
    "",
    # Nothing is left once it is cleaned.
    "\x00\u200b\u202e\n",
    ODD,
    # At each common limit in characters, and far more in bytes or once case is folded.
    "ﬃİ" * 100,
    "".join(chr(0x20000 + n * 7) for n in range(2000)),
    "x" * 20_000,
]
# For a field that gets the whole list on another route.
FEW_TEXTS = [ODD, TEXTS[-2]]
NUMBERS = ["-1", "0", "1.5", str(2**31), "9" * 30, "9" * 5000, "1e999", "NaN", "²"]
TIMES = [
    "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-23:59",
    "1900-01-01T00:00:00+23:59",
    "2025-02-30T00:00:00Z",
    "2025-03-01T00:00:00+99:99",
    "2025-03-01T23:59:60",
    "0001-01-01",
    "9999-12-31",
    "yesterday",
]
JSON_TEXTS = [
    '{"a\\u0000": "\\ud83d"}',
    '{"a": NaN}',
    '{"a": 1e999}',
    "[1]",
    "0",
]
HUGE_JSON = ['{"a": ' + "9" * 5000 + "}", '{"a":' * 600 + "1" + "}" * 600, "[" * 100_000]
WRONG_TYPES = ["null", "true", "7", '"seven"', "[]", "[null]", "[[1]]", '{"a": {}}']
CURSORS = [
    base64.urlsafe_b64encode(written).decode()
    for written in [
        b"\xff\xfe",
        b"one two",
        *(f"{at} {NO_SUCH_ID}".encode() for at in [*TIMES[:4], "0001-01-01T00:00:00+00:00"]),
    ]
]
CALLS = one_for_each_route(row for row in API if not row.is_public)


def quoted(values):
    return [json.dumps(value) for value in values]


def first_seen(fields_by_row):
    """For each field, the first row that has it."""
    first = {}
    for row, fields in fields_by_row.items():
        for field in fields:
            first.setdefault(field, row)
    return first


def fault_in(response):
    """What is wrong with an answer to bad input, if anything."""
    status = response.status_code
    if status >= 500:
        return f"{status} {response.exc_info[1]!r:.200}" if response.exc_info else str(status)
    if status >= 400 and response.request["PATH_INFO"].startswith("/api/"):
        if response["Content-Type"] != "application/problem+json":
            return f"a {status} that is no problem document"
        if response.request["REQUEST_METHOD"] != "HEAD" and not is_problem(response.json(), status):
            return f"a malformed problem document: {response.text:.200}"
    return None


def is_problem(document, status):
    errors = document.get("errors", {})
    return (
        document["status"] == status
        and all(isinstance(document[name], str) for name in ("type", "title", "detail", "code"))
        and all(document[name] for name in ("type", "title", "detail", "code"))
        and (document["type"] != "about:blank" or document["title"] == HTTPStatus(status).phrase)
        and all(isinstance(found, list) and found for found in errors.values())
    )


def faults(world, row, variants):
    """Send the row with each (label, changes), undoing each, and list what went wrong."""
    found = []
    for label, changes in variants:
        with undone():
            if fault := fault_in(row.send(world, **changes)):
                found.append(f"{label!a:.80}: {fault}")
    return found
