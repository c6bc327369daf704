"""“Confirm it's you”, and the check that only a confirmed person can tick."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from governance.access.keys import actor_for
from governance.actions.review import decisions
from governance.errors import Forbidden
from tests.access.matrix import API, PAGES
from tests.access.pages import Page
from tests.access.rows import one_for_each_route
from tests.access.world import Caller, attempt, stored, unrendered
from tests.cast import PASSWORD, ok, refused

pytestmark = pytest.mark.django_db

ISSUE_KEY = {"method": "POST", "path": "/admin/keys/"}
TYPED = {"scopes": ["read", "write"], "label": 'Say "when" & <stop> 🙂'}


@pytest.fixture
def stale(world):
    return Caller.signed_in(world.cast.admin, confirmed=False)


def asks(response):
    return response.status_code == 200 and "confirm-password" in Page(response).field_names


def kept(page):
    # `next` belongs to the form beside it, for single sign-on.
    return {name: value for name, value in Page(page).hidden_values.items() if name != "next"}


def issue_key(caller, password=None):
    answer = {} if password is None else {"confirm-password": password}
    return caller.send(**ISSUE_KEY, body=TYPED | answer)


@pytest.mark.parametrize("row", [row for row in PAGES if row.confirms], ids=str)
def test_a_guarded_step_waits_for_the_password_and_keeps_what_was_typed(
    world, untouched, stale, row
):
    request = row.request(world)
    typed = {
        name: value if isinstance(value, list) else [str(value)]
        for name, value in request["body"].items()
    }

    with attempt(untouched) as changed, unrendered():
        asked = stale.send(**request)

        assert asks(asked)
        assert kept(asked) == typed
        assert not changed()

        done = stale.send(**request | {"body": typed | {"confirm-password": PASSWORD}})

        assert done.status_code in row.statuses
        assert not asks(done)
        assert changed() or not row.writes


def test_a_link_to_an_export_waits_for_the_password_and_then_leads_to_it(stale):
    link = "/admin/decisions/export/?priority=medium"
    asked = stale.send("GET", link)
    assert asks(asked)

    answered = stale.send("POST", link, body=kept(asked) | {"confirm-password": PASSWORD})

    assert answered["Location"] == link
    assert stale.send("GET", link)["Content-Type"].startswith("text/csv")


@pytest.mark.parametrize("password", [None, "not-the-password"])
def test_quotes_and_markup_survive_the_detour_and_a_wrong_password(stale, password):
    assert kept(issue_key(stale, password)) == TYPED | {"label": [TYPED["label"]]}


def test_a_proof_lasts_thirty_minutes(stale):
    issue_key(stale, PASSWORD)

    with time_machine.travel(timezone.now() + timedelta(minutes=29)):
        assert not asks(issue_key(stale))
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        assert asks(issue_key(stale))


def test_a_proof_counts_only_in_the_browser_that_gave_it(world, stale):
    elsewhere = Caller.signed_in(world.cast.admin, confirmed=False)

    assert not asks(issue_key(stale, PASSWORD))
    assert asks(issue_key(elsewhere))


def test_an_empty_password_confirms_nothing(stale):
    assert asks(issue_key(stale, ""))
    assert asks(issue_key(stale))


def test_after_five_wrong_passwords_even_the_right_one_must_wait(stale):
    before = stored()
    for guess in range(5):
        assert asks(issue_key(stale, f"guess-{guess}"))

    throttled = issue_key(stale, PASSWORD)

    assert asks(throttled)
    assert "Too many" in throttled.text
    assert stored() == before
    with time_machine.travel(timezone.now() + timedelta(minutes=10)):
        assert not asks(issue_key(stale, PASSWORD))


@pytest.mark.parametrize("row", one_for_each_route(row for row in API if row.writes), ids=str)
def test_no_key_can_tick_the_check_or_name_a_trust(world, untouched, row):
    claim = {"checked": True, "trust": "trusted", "origin": "person"}
    request = row.request(world)

    with attempt(untouched) as changed:
        for part in ("body", "query"):
            response = row.send(world, **{part: request[part] | claim})
            assert refused(response) == (400, "invalid")
            assert response.json()["errors"].keys() == claim.keys()
        assert not changed()


def test_the_action_itself_refuses_a_keys_tick(world):
    actor = actor_for(world.cast.admin.api.key)

    with pytest.raises(Forbidden, match="in the browser"):
        decisions.approve(
            actor=actor,
            proposal_id=world.names["proposal"],
            seen_version=1,
            edit=decisions.Edit(),
            checked=True,
        )


def test_what_a_key_approves_with_a_warning_stays_marked(world):
    approved = ok(world.cast.admin.api.post(f"proposals/{world.names['draft']}/approve", version=1))

    assert approved["note"]["marked"]


def test_a_key_cant_approve_a_change_to_trusted_words(world):
    response = world.cast.admin.api.post(f"proposals/{world.names['change']}/approve", version=1)

    assert refused(response) == (409, "needs_check")
