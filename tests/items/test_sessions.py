"""Sessions, and the projects and subjects that narrow them."""

import pytest

from tests.cast import Api, ok, refused
from tests.steps import (
    approve,
    at,
    company_note,
    current,
    draft,
    fields_of,
    found,
    listed,
    propose,
    texts,
    trust,
)


def end(working):
    return ok(working.post(f"sessions/{working.session}/end"))


def everything_read(api):
    ways = (api.context()["items"], listed(api, "notes") + listed(api, "company/notes"))
    [agreed] = {frozenset(read) for read in (*map(texts, ways), found(api, "note"))}
    return agreed


def test_a_session_opens_clean_with_its_context(acme):
    company_note(acme, "We ship on Fridays.")

    response = acme.support.post("sessions", work="Answer the mail")

    assert response.status_code == 201
    assert fields_of(response.json(), "trust", "marked") == ("own", False)
    assert "We ship on Fridays." in response.json()["context"]["instructions"]


def test_a_report_marks_the_session_and_what_it_writes_next(acme):
    working, other = acme.support.start(), acme.support.start()
    before = working.save("Before")

    assert fields_of(working.read_outside(description="Mail"), "trust", "marked") == (
        "outside",
        True,
    )

    assert working.save("After")["trust"] == "outside"
    assert trust(acme, before) == "own"
    assert other.save("Elsewhere")["trust"] == "own"


@pytest.mark.parametrize(
    ("setting", "no_session", "clean", "reported"),
    [
        ("reported", "unchecked", "own", "outside"),
        ("always", "outside", "outside", "outside"),
        ("never", "own", "own", "outside"),
    ],
)
def test_reads_outside_content_sets_what_a_write_earns(acme, setting, no_session, clean, reported):
    agent = acme.add_agent("ops", reads_outside_content=setting)

    assert agent.save("One")["trust"] == no_session
    assert agent.start().save("Two")["trust"] == clean
    assert agent.start(outside=True).save("Three")["trust"] == reported


def test_a_change_to_always_reaches_sessions_that_are_open(acme):
    working = acme.support.start()
    ok(acme.manager.api.patch("agents/support", reads_outside_content="always"))

    assert working.save("Bay 4.")["trust"] == "outside"


def test_a_session_opened_from_a_marked_one_is_marked(acme):
    assert acme.support.start(outside=True).start().save("Bay 4.")["trust"] == "outside"


def test_an_ended_session_takes_no_more_writes(acme):
    working = acme.support.start()
    note = working.save("Bay 2.")
    assert end(working)["ended_at"]

    for response in (
        working.post("notes", text="Bay 4."),
        working.patch(at(note), text="Bay 4."),
        working.post(at(note, "supersede"), text="Bay 4."),
        working.delete(at(note)),
        working.post("proposals", text="Bay 4."),
    ):
        assert refused(response) == (409, "session_ended")
    assert current(acme, note)["version"] == 1


def test_an_open_external_id_returns_its_session_to_that_agent_alone(acme):
    first = acme.support.start(external_id="chat-1")

    again = acme.support.post("sessions", external_id="chat-1")

    assert (again.status_code, again.json()["id"]) == (200, first.session)
    assert acme.sales.start(external_id="chat-1").session != first.session


def test_an_ended_external_id_continues_at_its_trust(acme):
    first = acme.support.start(external_id="chat-1", outside=True)
    end(first)

    again = acme.support.post("sessions", external_id="chat-1")

    assert again.status_code == 201
    assert fields_of(again.json(), "id", "ended_at") == (first.session, None)
    assert first.save("Bay 4.")["trust"] == "outside"


def test_an_external_id_does_not_hand_over_another_subjects_session(acme):
    acme.support.start(external_id="chat-1", subject="ann")

    assert acme.support.post("sessions", external_id="chat-1", subject="bob").status_code == 409


def test_an_agent_cannot_borrow_another_agents_session(acme):
    borrowed = Api(acme.sales.key, acme.support.start().session)

    assert borrowed.post("notes", text="Bay 4.").status_code == 404


def test_a_project_reads_its_own_memory_and_the_general_one(acme):
    ok(acme.manager.api.post("projects", slug="app"))
    plain, shop, app = (acme.support.start(project=slug) for slug in (None, "webshop", "app"))
    plain.save("General note")
    shop.save("Shop note")
    company_note(acme, "Company shop note", project="webshop")

    assert everything_read(shop) == {"General note", "Shop note", "Company shop note"}
    assert everything_read(plain) == everything_read(app) == {"General note"}


def test_only_a_subjects_sessions_read_what_its_sessions_wrote(acme):
    acme.support.start().save("General note")
    note = acme.support.start(subject="ann").save("Ann's note")

    assert everything_read(acme.support.start(subject="ann")) == {"General note", "Ann's note"}
    for other in (acme.support, acme.support.start(), acme.support.start(subject="anna")):
        assert everything_read(other) == {"General note"}
        assert other.get(at(note)).status_code == 404
        assert other.get(at(note, "history")).status_code == 404
    assert everything_read(acme.sales.start(subject="ann")) == set()


def test_no_field_widens_a_sessions_scope(acme):
    ann = acme.support.start(subject="ann")

    assert ann.post("context", subject="bob").status_code == 400
    assert ann.post("search", query="note", project="webshop").status_code == 400
    assert ann.post("notes", text="Bay 4.", subject="bob").status_code == 400
    assert ann.save("Bay 4.", subject="")["subject"] == "ann"


def test_a_subjects_session_cannot_write_into_a_general_note(acme):
    general = acme.support.start().save("Call in the morning.", key="calls")
    ann = acme.support.start(subject="ann")

    assert refused(ann.patch(at(general), text="Ann is ill.")) == (409, "needs_proposal")
    assert refused(ann.post(at(general, "supersede"), text="Ann")) == (409, "needs_proposal")
    assert ann.save("Ann is ill.", key="calls")["subject"] == "ann"
    assert current(acme, general)["version"] == 1


def test_words_leave_a_subject_by_an_approved_proposal_or_lesson(acme, model):
    ann = acme.support.start(subject="ann")
    approve(acme, propose(acme, ann, "A proposed note"))
    approve(acme, draft(acme, model, "A lesson note", session=ann.session))

    assert everything_read(acme.support.start(subject="bob")) == {
        "A proposed note",
        "A lesson note",
    }
