"""Past a limit the answer names it, and nothing is saved. At the limit the call works."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from governance.models import Proposal
from governance.models.key import KeyUse
from tests.access.world import stored
from tests.cast import ok, refused

pytestmark = pytest.mark.django_db

TWO_MEGABYTES = 2 * 1024 * 1024


def nested(depth):
    """A note whose whole body is this deep."""
    return '{"text": "Bay 4.", "metadata": ' + '{"a":' * (depth - 1) + "1" + "}" * depth


def test_a_request_may_have_two_megabytes(world):
    body, before = json.dumps({"text": "Bay 4."}), stored()

    response = world.agent.call("POST", "notes", body.ljust(TWO_MEGABYTES + 1))

    assert refused(response) == (413, "too_large")
    assert "2 MB" in response.json()["detail"]
    assert stored() == before
    ok(world.agent.call("POST", "notes", body.ljust(TWO_MEGABYTES)))


def test_a_form_may_have_two_megabytes(world):
    form = {"text": "x" * TWO_MEGABYTES, "kind": "fact"}

    response = world.callers["admin"].send("POST", "/admin/company-memory/add/", body=form)

    assert response.status_code == 413
    assert "2 MB" in response.text


@pytest.mark.parametrize("depth", [33, 100_000])
def test_json_may_be_32_deep(world, depth):
    response = world.agent.call("POST", "notes", nested(depth))

    assert refused(response) == (400, "too_deep")
    assert "32" in response.json()["detail"]
    ok(world.agent.call("POST", "notes", nested(32)))


def test_json_typed_into_a_form_may_be_32_deep(world):
    form = {"text": "Bay 4.", "kind": "fact", "metadata": '{"a":' * 33 + "1" + "}" * 33}

    response = world.callers["admin"].send("POST", "/admin/company-memory/add/", body=form)

    assert response.status_code == 200
    assert "32" in str(response.context["form"].errors)


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("search", "query"),
        ("context", "work"),
        ("sessions", "work"),
        ("notes", "text"),
        ("proposals", "text"),
    ],
)
def test_a_query_or_a_note_may_have_2000_characters(world, path, field):
    before = stored()

    response = world.agent.post(path, **{field: "é" * 2001})

    assert refused(response) == (400, "too_long")
    assert "2,000" in response.json()["errors"][field][0]
    assert stored() == before
    ok(world.agent.post(path, **{field: "é" * 2000}))


def test_a_long_query_on_a_page_names_the_limit(world):
    response = world.callers["admin"].send("GET", "/admin/search/", query={"q": "x" * 2001})

    assert "the limit is 2,000" in response.text


def test_an_agent_may_have_500_proposals_waiting(acme):
    first = Proposal.objects.get(id=ok(acme.support.post("proposals", text="Bay 1."))["id"])
    copied = Proposal.objects.values().get(id=first.id)
    del copied["id"]
    Proposal.objects.bulk_create(Proposal(**copied) for _ in range(498))
    ok(acme.support.post("proposals", text="Bay 500."))
    before = stored()

    response = acme.support.post("proposals", text="Bay 501.")

    assert refused(response) == (409, "too_many_proposals")
    assert "500" in response.json()["detail"]
    assert stored() == before
    ok(acme.sales.post("proposals", text="Another agent has room."))
    ok(acme.manager.api.post(f"proposals/{first.id}/decline", version=1))
    ok(acme.support.post("proposals", text="Bay 501."))


def test_a_key_may_make_6000_requests_a_minute(acme):
    start = timezone.now().replace(second=20) + timedelta(minutes=1)
    with time_machine.travel(start, tick=False) as clock:
        ok(acme.support.get("me"))
        KeyUse.objects.filter(key__company=acme.company).update(requests=5999)
        ok(acme.support.get("me"))
        before = stored()

        response = acme.support.post("notes", text="Bay 4.")

        assert refused(response) == (429, "too_fast")
        assert "6,000" in response.json()["detail"]
        assert stored() == before
        ok(acme.sales.get("me"))
        assert response["Retry-After"] == "40"
        clock.shift(40)
        ok(acme.support.get("me"))
