"""Another company's callers try every row on our things."""

import re

import pytest

from tests.access.matrix import PAGES, ROWS
from tests.access.rows import PLACEHOLDER, one_for_each_route
from tests.access.world import World, attempt, stored

pytestmark = pytest.mark.django_db

UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
IN_A_COMPANY = [row for row in PAGES if row.is_in_a_company]


@pytest.fixture(scope="module")
def strangers(world):
    return World("nougat")


@pytest.fixture(scope="module")
def untouched(world, strangers):
    return stored()


@pytest.fixture(scope="module")
def ours(world, strangers):
    return stored(world.cast.company)


def things_in(part):
    return set(PLACEHOLDER.findall(str(part))) - {"word"}


@pytest.mark.parametrize("row", [row for row in ROWS if not row.is_public], ids=str)
def test_another_company_finds_nothing_and_changes_nothing(world, strangers, ours, row):
    """Strangers name our things where the row names any, and else work in their own company."""
    # Each of these finds things by a look-up of its own, and the rest see less than one of them.
    callers = row.allowed & {"admin", "admin_decide", "agent", "app"}
    if things_in([row.address, row.body]):
        callers |= row.allowed & {"member", "member_decide"}
    request = row.request(world, word=strangers.word)
    unnamed = set(UUID.findall(str(world.names))) - set(UUID.findall(str(request)))
    # A filter may give an empty list instead, and a form may come back with an error.
    is_404 = things_in(row.path) or (row.is_api and things_in(row.body))
    # An agent that names any agent but itself may be sent to proposals before a look-up.
    not_found = {404} if things_in(row.path) else {404, row.answers.get("other_agent")}
    wrong = []
    for caller in sorted(callers):
        with attempt(ours, world.cast.company) as changed:
            response = strangers.callers[caller].send(**request)
            if changed():
                wrong.append(f"{caller} changed something")
        if response.status_code >= 500 or (is_404 and response.status_code not in not_found):
            wrong.append(f"{caller} got {response.status_code}")
        wrong += [
            f"{caller} read “{word}”" for word in (world.word, *unnamed) if word in response.text
        ]
    assert not wrong


@pytest.mark.parametrize("row", one_for_each_route(IN_A_COMPANY), ids=str)
def test_naming_another_company_on_a_page_doesnt_enter_it(world, strangers, untouched, row):
    request = row.request(world)
    request["query" if row.method == "GET" else "body"]["company"] = world.cast.slug

    with attempt(untouched) as changed:
        assert strangers.callers["admin"].send(**request).status_code == 404
        assert not changed()
