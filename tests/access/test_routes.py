"""The matrix lists every route, and every method that a route answers."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from tests.access.matrix import ROWS
from tests.access.world import attempt, unrendered

pytestmark = pytest.mark.django_db

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CSRF_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern).removeprefix("^")


def test_every_route_has_a_row():
    assert set(routes()) == {row.route for row in ROWS}


@pytest.mark.parametrize("row", {row.route: row for row in reversed(ROWS)}.values(), ids=str)
def test_a_method_with_no_row_does_nothing_of_its_own(world, untouched, row):
    """It is a 405. A page may instead answer just as it does to a listed method with no form."""

    def answer(method):
        with attempt(untouched) as changed, unrendered():
            response = row.send(world, method=method, body=None)
            return response.status_code, CSRF_TOKEN.sub("", response.text), changed()

    listed = {other.method for other in ROWS if other.route == row.route}
    # DELETE stands for PUT and PATCH on a page. allauth's forms take PUT as they take POST.
    for method in sorted(set(METHODS if row.is_api else ("GET", "POST", "DELETE")) - listed):
        status, text, changed = answer(method)
        assert not changed, method
        if status != 405:
            assert not row.is_api, f"{method} needs a row"
            assert (status, text, False) in map(answer, listed), f"{method} needs a row"
