"""Whatever a session writes after `at` ends up marked, however it interleaves with the report."""

from functools import partial
from itertools import count

import pytest
from django.utils import timezone

from governance.jobs import runner
from governance.models import Feedback, Job, Proposal
from memory.models import Note
from tests.cast import ok
from tests.races.threads import at_once, interleavings
from tests.steps import now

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
        (edit, Note, "needs_proposal"),
        (derive, Note, None),
        (propose, Proposal, None),
        (approve, Note, "stale_version"),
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


@pytest.mark.parametrize("held", ["write", "message"])
def test_a_proposal_that_races_an_outside_message_is_marked(acme, held):
    order = 1 if held == "write" else -1

    def prepare():
        working = acme.support.start()
        said = {"role": "tool", "content": "Hello.", "outside": True, "at": now()}
        send = partial(working.post, f"sessions/{working.session}/messages", messages=[said])
        return [propose(acme, working), send][::order]

    for results in interleavings(prepare):
        written, _ = map(ok, results[::order])
        assert Proposal.objects.get(id=written["id"]).trust == "outside"


def test_another_agents_draft_about_the_same_work_is_warned_of_a_report_that_it_races(acme):
    def prepare():
        ref = f"ticket-{next(_numbers)}"
        working, drafting = acme.support.start(task_ref=ref), acme.add_agent(ref)

        def complain_and_draft():
            about = {"agent": ref, "task_ref": ref}
            given = drafting.post("feedback", event="negative", text=words(), **about)
            job = Job.objects.filter(target_id=ok(given)["id"])
            job.update(due_at=timezone.now())
            runner.run(job.get().id)
            return Feedback.objects.get(id=ok(given)["id"]).proposal_id

        return working.read_outside, complain_and_draft

    for _, draft_id in interleavings(prepare):
        assert Proposal.objects.get(id=draft_id).trust == "outside"


def test_two_late_reports_at_once_do_not_deadlock(acme):
    at, sessions = now(), [acme.support.start(), acme.sales.start()]
    notes = [working.save(words())["id"] for working in sessions]

    at_once(*(partial(working.read_outside, at=at) for working in sessions))

    assert {Note.objects.get(id=note).trust for note in notes} == {"outside"}
