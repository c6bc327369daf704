"""An agent's key that only reads can't disturb the work of its other keys."""

import pytest

from governance.actions.company import keys
from tests.cast import Api, ok, refused


def another_key(acme, *scopes):
    return Api(keys.issue(actor=acme.operator, holder=acme.agents["support"], scopes=scopes)[1])


@pytest.mark.parametrize("step", ["end", "outside-content"])
def test_it_neither_ends_nor_reports_on_another_keys_session(acme, step):
    harness = acme.support.start()

    response = another_key(acme, "read").post(f"sessions/{harness.session}/{step}")

    assert refused(response) == (403, "forbidden")
    assert harness.save("Bay 2.")["trust"] == "own"


def test_it_does_not_reopen_another_keys_session(acme):
    harness = acme.support.start(external_id="run-1")
    ok(harness.post(f"sessions/{harness.session}/end"))

    response = another_key(acme, "read").post("sessions", external_id="run-1")

    assert refused(response) == (403, "forbidden")


def test_it_steers_its_own_session_until_another_key_continues_it(acme):
    reader = another_key(acme, "read").start(external_id="run-1", outside=True)
    end = f"sessions/{reader.session}/end"
    ok(reader.post(end))
    ok(Api(reader.key).post("sessions", external_id="run-1"))
    ok(reader.post(end))

    acme.support.start(external_id="run-1")

    assert refused(reader.post(end)) == (403, "forbidden")


def test_a_replacement_key_that_writes_finishes_the_old_keys_session(acme):
    replacement = another_key(acme, "read", "write")
    replacement.session = acme.support.start().session

    assert replacement.read_outside()["trust"] == "outside"
    ok(replacement.post(f"sessions/{replacement.session}/end"))
