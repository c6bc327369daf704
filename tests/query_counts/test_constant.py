"""A read or a save takes as many queries with three of everything as with one."""

import re
from collections import Counter
from dataclasses import dataclass

import pytest
from django.db import connection

from tests.access.matrix import ROWS
from tests.access.world import undone
from tests.query_counts.crowd import FULL, crowd

pytestmark = pytest.mark.django_db

SAVES = tuple(
    f"/api/v1/{path}"
    for path in (
        *("notes", "company/notes", "documents", "company/documents", "tasks", "proposals"),
        *("sessions", "sessions/{session}/messages", "sessions/{session}/checkpoint"),
    )
)
EXPORTS = ("/admin/audit-log/", "/admin/subjects/export/")
# An agent's POST is made in a session, where writes are compared with what it was given.
IN_SESSION = "agent_in_session"
# Where what a member sees depends on which agents they manage.
BY_MANAGER = re.compile(r"^/admin/$|draft|attention|/feedback/$|/tasks/$|session}/$")
CASES = [
    (row, IN_SESSION if (caller, row.method) == ("agent", "POST") else caller)
    for row in ROWS
    if (not row.writes or row.path in SAVES + EXPORTS)
    and not row.is_public
    and "/accounts/" not in row.path
    for caller in ("admin", "member", "admin_decide", "agent")
    if caller in row.allowed and (caller != "member" or BY_MANAGER.search(row.path))
]
# Lists that don't lengthen with the company.
SHORT = {
    "admin/notes/<uuid:id>/",  # Buttons, and a handful of similar notes.
    "admin/profile/",  # One profile's rules.
    "admin/projects/<slug:slug>/profile/",
    "api/v1/sessions/<uuid:id>/checkpoint",  # One result for each note sent.
    "api/v1/sessions/<uuid:id>/passes",  # There are two.
}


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
    # A kind of row that is missing altogether would spare a query, so there is one of each.
    crowd(world, range(1))
    few = [measure(world, *case) for case in CASES]
    crowd(world, range(1, FULL))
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
        if row.route in SHORT:
            continue
        if row.is_api and "results" in many.response.json():
            is_full = len(many.response.json()["results"]) >= FULL
        elif any(mark in many.response.text for mark in ('class="list', "<table")):
            is_full = rows_on(many.response) >= rows_on(few.response) + FULL - 1
        else:
            continue
        lists.add(row.route)
        filled |= {row.route} if is_full else set()

    assert lists
    assert lists - filled == set()


def rows_on(page):
    return page.text.count("<li") + page.text.count("<tr")
