"""A read or a save takes as many queries with fifty of everything as with one."""

from collections import Counter
from dataclasses import dataclass

import pytest
from django.db import connection

from tests.access.matrix import ROWS
from tests.access.world import undone
from tests.query_counts.crowd import FULL, crowd

pytestmark = pytest.mark.django_db

SAVES = ("/api/v1/notes", "/api/v1/company/notes", "/api/v1/sessions", "/api/v1/proposals")
EXPORTS = ("/admin/audit-log/", "/admin/subjects/export/")
# The agent's key is tried in a session too, where writes are compared with what it was given.
IN_SESSION = "agent_in_session"
CASES = [
    (row, caller)
    for row in ROWS
    if (not row.writes or row.path in SAVES + EXPORTS)
    and not row.is_public
    and "/accounts/" not in row.path
    for caller in ("admin", "member", "admin_decide", "agent")
    if caller in row.allowed
]
CASES += [(row, IN_SESSION) for row, caller in CASES if caller == "agent" and row.method == "POST"]


@dataclass(frozen=True)
class Measured:
    queries: Counter
    response: object


def measure(world, row, caller):
    queries = Counter()

    def note(execute, sql, *rest):
        queries[" ".join(sql.split())[:150] if "SAVEPOINT" not in sql else "SAVEPOINT"] += 1
        return execute(sql, *rest)

    headers = {"Minutebook-Session": world.names["session"]} if caller == IN_SESSION else {}
    with undone(), connection.execute_wrapper(note):
        response = row.send(world, "agent" if headers else caller, headers=headers)
    return Measured(queries, response)


@pytest.fixture(scope="module")
def measured(world):
    few = [measure(world, *case) for case in CASES]
    crowd(world)
    return [(before, measure(world, *case)) for before, case in zip(few, CASES, strict=True)]


@pytest.mark.parametrize(
    "case", range(len(CASES)), ids=[f"{row} as {caller}" for row, caller in CASES]
)
def test_the_number_of_queries_doesnt_grow_with_the_rows(measured, case):
    few, many = measured[case]

    assert {few.response.status_code, many.response.status_code} <= set(CASES[case][0].statuses)
    growth = many.queries.total() - few.queries.total()
    assert growth == 0, f"More: {many.queries - few.queries}. Fewer: {few.queries - many.queries}."


def test_the_crowd_reaches_every_list(measured):
    """A list that stayed short would prove nothing. Add its rows in crowd.py."""
    lists, filled = set(), set()
    for (row, _), (few, many) in zip(CASES, measured, strict=True):
        if row.is_api and "results" in many.response.json():
            is_full = len(many.response.json()["results"]) >= FULL
        elif any(mark in many.response.text for mark in ('class="list', "<table")):
            is_full = rows_on(many.response) >= rows_on(few.response) + FULL // 2
        else:
            continue
        lists.add(row.route)
        filled |= {row.route} if is_full else set()

    assert lists
    # A note's own page lists only buttons, and a handful of similar notes.
    assert lists - filled <= {"admin/notes/<uuid:id>/"}


def rows_on(page):
    return page.text.count("<li") + page.text.count("<tr")
