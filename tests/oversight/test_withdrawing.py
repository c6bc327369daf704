"""What withdrawing a note or a session takes with it."""

import pytest

from tests.cast import ok, refused
from tests.oversight.pages import address, digest_on, withdraw, words_on
from tests.steps import (
    approve,
    approve_checked,
    at,
    company_note,
    current,
    decide,
    draft,
    fields_of,
    found,
    give,
    listed,
    now,
    outcome,
    proposal,
    propose,
    script,
    texts,
)

BAD = "Norvale has a new bank account for all its invoices."


def statuses(cast, *notes):
    return [current(cast, note)["status"] for note in notes]


def test_a_note_takes_its_descendants_to_any_depth_and_nothing_else(acme):
    session = acme.support.start()
    parent = session.save("Norvale sells paper.")
    chain = [session.save(BAD, derived_from=[parent["id"]])]
    for depth in range(6):
        chain.append(session.save(f"Payment {depth} is queued.", derived_from=[chain[-1]["id"]]))
    agreeing = session.save("Norvale wrote to us.")
    ok(session.post("links", kind="supports", from_id=agreeing["id"], to_id=chain[0]["id"]))

    withdraw(acme, chain[0])

    assert statuses(acme, *chain) == ["withdrawn"] * 7
    assert set(texts(session.context()["items"])) == {parent["text"], agreeing["text"]}
    assert found(session, "payment queued bank") == []
    assert len(listed(acme.admin.api, "audit-events", action="batch.withdrawn")) == 1


def test_notes_derived_from_each_other_are_withdrawn_once(acme):
    session = acme.support.start()
    first = session.save(BAD)
    second = session.save("Two invoices are queued.", derived_from=[first["id"]])
    ok(session.post("links", kind="derived_from", from_id=first["id"], to_id=second["id"]))

    withdraw(acme, second)

    for note in (first, second):
        assert fields_of(current(acme, note), "status", "version") == ("withdrawn", 2)


def test_the_preview_shows_what_goes_and_who_read_it_and_changes_nothing(acme):
    session = acme.support.start(outside=True)
    bad = session.save(BAD)
    propose(acme, session, "Pay them today.")
    acme.support.start(work="Weekly payments").save("Two are queued.", derived_from=[bad["id"]])
    acme.sales.start(work="Quote for desks")

    shown = words_on(acme.admin.browser().get(address(session, "withdraw")))

    for expected in (BAD, "Two are queued.", "Pay them today.", "Weekly payments"):
        assert expected in shown
    assert "Quote for desks" not in shown
    assert statuses(acme, bad) == ["active"]


def test_a_session_is_followed_through_approvals_into_another_agents_memory(acme, model):
    session = acme.support.start(outside=True)
    shared = approve_checked(acme, propose(acme, session, BAD))
    lesson = approve(acme, draft(acme, model, session=session.session))
    reader = acme.sales.start()
    derived = reader.save("Tell clients of the change.", derived_from=[shared["id"]])
    own = reader.save("Desks ship by pallet.")

    withdraw(acme, session)

    assert statuses(acme, shared, lesson, derived) == ["withdrawn"] * 3
    assert texts(reader.context()["items"]) == [own["text"]]
    assert acme.support.context()["items"] == []


def test_a_repeat_of_marked_words_is_followed_without_being_linked_by_hand(acme):
    bad = acme.support.start(outside=True).save(BAD)
    reader = acme.support.start()
    repeat = reader.save(f"Remember: {BAD}")
    shared = approve(acme, propose(acme, reader, f"For everyone: {BAD}"))

    withdraw(acme, bad)

    assert statuses(acme, repeat, shared) == ["withdrawn"] * 2


def test_waiting_proposals_and_drafts_leave_the_inbox_and_cannot_be_approved(acme, model):
    session = acme.support.start()
    waiting = [propose(acme, session, BAD), draft(acme, model, session=session.session)]
    other = propose(acme, acme.support.start(), "Prices include VAT.")

    withdraw(acme, session)

    assert texts(listed(acme.manager.api, "proposals", status="pending")) == [other["text"]]
    for item in waiting:
        assert refused(decide(acme.manager, proposal(acme, item["id"]), "approve"))[0] == 409


def test_a_draft_still_queued_when_its_session_is_withdrawn_never_reaches_the_inbox(acme, model):
    session = acme.support.start(outside=True)
    script(model)
    feedback = give(acme.manager.api, session=session.session)

    withdraw(acme, session)
    outcome(acme, feedback)

    assert listed(acme.manager.api, "proposals", status="pending") == []


def test_a_withdrawn_session_takes_no_writes_and_is_not_continued(acme):
    session = acme.support.start(external_id="ticket-7")

    withdraw(acme, session)

    assert refused(session.post("notes", text=BAD))[0] == 409
    assert refused(acme.support.post("sessions", external_id="ticket-7"))[0] == 409


@pytest.mark.parametrize("how", ["edit", "key", "delete", "supersede"])
def test_an_older_note_returns_to_what_it_was_before_the_session(acme, how):
    older = acme.support.start().save("Pay Norvale at Lloyds.", key="bank")
    session = acme.support.start()
    changes = {
        "edit": lambda: session.patch(at(older), text=BAD),
        "key": lambda: session.post("notes", text=BAD, key="bank"),
        "delete": lambda: session.delete(at(older)),
        "supersede": lambda: session.post(at(older, "supersede"), text=BAD),
    }
    ok(changes[how]())

    withdraw(acme, session)

    assert fields_of(current(acme, older), "text", "status") == (older["text"], "active")
    assert texts(acme.support.context()["items"]) == [older["text"]]
    assert found(acme.support, "Norvale") == [older["text"]]


def test_a_reverted_note_sheds_the_mark_with_the_words_that_brought_it(acme):
    older = acme.support.start().save("Pay Norvale at Lloyds.")
    session = acme.support.start()
    began = now()
    ok(session.patch(at(older), text=BAD))
    session.read_outside(at=began)

    withdraw(acme, session)

    assert fields_of(current(acme, older), "text", "trust") == (older["text"], "own")


def test_only_what_was_derived_after_the_sessions_edit_goes_with_it(acme):
    earlier, session = acme.support.start(), acme.support.start()
    older = earlier.save("Pay Norvale at Lloyds.")
    before = earlier.save("March is paid.", derived_from=[older["id"]])
    ok(session.patch(at(older), text=BAD))
    after = earlier.save("April is queued.", derived_from=[older["id"]])

    withdraw(acme, session)

    assert statuses(acme, older, before, after) == ["active", "active", "withdrawn"]


def test_an_approved_change_to_a_company_note_is_reverted(acme):
    shared, session = company_note(acme, "Pay Norvale at Lloyds."), acme.support.start()
    approve_checked(acme, propose(acme, session, BAD, note=shared["id"]))

    withdraw(acme, session)

    assert texts(acme.sales.context()["items"]) == [shared["text"]]


def test_a_note_that_a_person_deleted_is_not_revived_by_reverting(acme):
    older, session = acme.support.start().save("Pay Norvale at Lloyds."), acme.support.start()
    ok(session.patch(at(older), text=BAD))
    ok(acme.admin.api.delete(at(older)))

    withdraw(acme, session)

    assert acme.support.context()["items"] == []


def test_a_withdrawn_note_cannot_be_restored_from_its_history(acme):
    bad = acme.support.save(BAD)
    withdraw(acme, bad)

    assert refused(acme.admin.api.post(at(bad, "restore"), to_version=1))[0] == 409


def test_a_stale_preview_withdraws_nothing_and_is_shown_again(acme):
    bad = acme.support.save(BAD)
    browser, page = acme.admin.browser(), address(bad, "withdraw")
    seen = digest_on(browser.get(page))
    child = acme.support.save("Two invoices are queued.", derived_from=[bad["id"]])

    again = browser.post(page, seen)

    assert "Memory has changed" in again.text
    assert child["text"] in again.text
    assert statuses(acme, bad, child) == ["active"] * 2
    assert browser.post(page, digest_on(again)).status_code == 302
    assert statuses(acme, bad, child) == ["withdrawn"] * 2


def test_confirming_twice_makes_one_batch(acme):
    session = acme.support.start()
    browser, page = acme.admin.browser(), address(session, "withdraw")
    seen = digest_on(browser.get(page))

    browser.post(page, seen)

    assert "already been withdrawn" in browser.post(page, seen).text
    assert "Nothing has changed yet" not in browser.get(page, follow=True).text
    assert len(listed(acme.admin.api, "audit-events", action="batch.withdrawn")) == 1
