"""Whatever a session writes after `at` ends up marked, however it interleaves with the report."""

from functools import partial
from itertools import count

import pytest
from django.utils import timezone

from governance.models import Proposal
from memory.models import Note
from tests.cast import ok
from tests.races.threads import interleavings

_numbers = count()


def words():
    return f"Parcel{next(_numbers)} waits."


# Each of these readies a write, and gives its call.
def save(cast, working):
    return partial(working.post, "notes", text=words())


def edit(cast, working):
    clean = cast.support.start().save(words())
    assert clean["trust"] == "own"
    return partial(working.patch, f"notes/{clean['id']}", text=words())


def derive(cast, working):
    parent = working.save(words())["id"]
    return partial(cast.support.start().post, "notes", text=words(), derived_from=[parent])


def propose(cast, working):
    return partial(working.post, "proposals", text=words())


def approve(cast, working):
    proposal = ok(working.post("proposals", text=words()))["id"]
    return partial(cast.manager.api.post, f"proposals/{proposal}/approve", version=1)


@pytest.mark.parametrize("held", ["write", "report"])
@pytest.mark.parametrize(
    ("write", "model", "may_be_refused"),
    [
        (save, Note, None),
        pytest.param(edit, Note, "needs_proposal", marks=pytest.mark.slow),
        pytest.param(derive, Note, None, marks=pytest.mark.slow),
        pytest.param(propose, Proposal, None, marks=pytest.mark.slow),
        pytest.param(approve, Note, "stale_version", marks=pytest.mark.slow),
    ],
    ids=["save", "edit", "derive", "propose", "approve"],
)
def test_a_write_that_races_a_report_is_marked(acme, write, model, may_be_refused, held):
    order = 1 if held == "write" else -1

    def prepare():
        working, at = acme.support.start(), timezone.now().isoformat()
        return [write(acme, working), partial(working.read_outside, at=at)][::order]

    landed = []
    for results in interleavings(prepare):
        response, session = results[::order]
        assert session["trust"] == "outside"
        if response.status_code == 409:
            assert response.json()["code"] == may_be_refused
        else:
            written = ok(response).get("note") or ok(response)
            landed.append(model.objects.get(id=written["id"]).trust)

    assert set(landed) == {"outside"}


def test_ending_a_session_doesnt_undo_a_report(acme):
    def prepare():
        working = acme.support.start()
        return partial(working.post, f"sessions/{working.session}/end"), working.read_outside

    for ended, _ in interleavings(prepare):
        session = ok(acme.support.get(f"sessions/{ok(ended)['id']}"))
        assert session["trust"] == "outside"
        assert session["ended_at"]
