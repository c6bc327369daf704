"""Undoing a withdrawal."""

import pytest

from tests.cast import ok
from tests.oversight.pages import erase, put_back, withdraw, words_on
from tests.steps import (
    approve,
    at,
    company_note,
    current,
    fields_of,
    found,
    now,
    proposal,
    propose,
    texts,
    trust,
    unmarked,
)

BAD = "Norvale has a new bank account."


def served(api):
    return {(item["text"], item["trust"]) for item in api.context()["items"]}


def test_putting_back_restores_memory_search_the_inbox_and_the_session(acme):
    older = acme.support.start().save("Bay 2 is for returns.")
    session = acme.support.start(external_id="ticket-7")
    ok(session.patch(at(older), text="Bay 4 is for returns."))
    session.read_outside()
    session.save("Two invoices are queued.", derived_from=[session.save(BAD)["id"]])
    waiting = propose(acme, session, "Pay them today.")
    before = served(acme.support)
    batch = withdraw(acme, session)
    assert served(acme.support) == {(older["text"], "own")}

    put_back(acme, batch)

    assert served(acme.support) == before
    assert found(acme.support, "Norvale") == [BAD]
    assert approve(acme, proposal(acme, waiting["id"]))["trust"] == "outside"
    assert ok(acme.support.post("sessions", external_id="ticket-7"))["trust"] == "outside"


def test_a_persons_note_comes_back_trusted(acme):
    note = company_note(acme, BAD)

    put_back(acme, withdraw(acme, note))

    assert served(acme.sales) == {(BAD, "trusted")}


def test_a_mark_that_arrives_while_things_are_withdrawn_comes_back_with_them(acme):
    older = acme.support.start().save("Bay 2 is for returns.")
    session, began = acme.support.start(), now()
    note, waiting = session.save(BAD), propose(acme, session, "Pay them today.")
    ok(session.patch(at(older), text="Bay 4 is for returns."))
    batch = withdraw(acme, session)
    session.read_outside(at=began)

    put_back(acme, batch)

    assert trust(acme, note) == trust(acme, older) == "outside"
    assert proposal(acme, waiting["id"])["trust"] == "outside"
    assert unmarked(acme.support.context()) == ""


def test_a_note_that_was_already_deleted_stays_deleted(acme):
    session = acme.support.start()
    note = session.save(BAD)
    ok(acme.admin.api.delete(at(note)))

    result = put_back(acme, withdraw(acme, session))

    assert current(acme, note)["status"] == "deleted"
    assert "It is deleted now, so no agent gets it." in words_on(result)


@pytest.mark.parametrize("first", ["parent", "child"])
def test_a_note_in_two_batches_stays_out_until_both_are_put_back(acme, first):
    parent = acme.support.save(BAD)
    child = acme.support.save("Two invoices are queued.", derived_from=[parent["id"]])
    batches = {"child": withdraw(acme, child), "parent": withdraw(acme, parent)}

    assert "Another withdrawal holds it" in words_on(put_back(acme, batches.pop(first)))
    assert current(acme, child)["status"] == "withdrawn"

    put_back(acme, *batches.values())
    assert set(texts(acme.support.context()["items"])) == {BAD, child["text"]}


def test_reverting_never_returns_to_the_words_of_another_withdrawn_session(acme):
    older = acme.support.start().save("Pay Norvale at Lloyds.")
    first, second = acme.support.start(), acme.support.start()
    ok(first.patch(at(older), text=BAD))
    ok(second.patch(at(older), text="Pay Norvale in cash."))
    withdraw(acme, first)

    withdraw(acme, second)

    assert current(acme, older)["text"] == older["text"]


@pytest.mark.parametrize("rival", [{"text": "Pay at Lloyds.", "key": "bank"}, {"text": BAD}])
def test_a_note_whose_key_or_words_were_taken_stays_out_and_says_why(acme, rival):
    note = acme.support.save(BAD, key=rival.get("key"))
    child = acme.support.save("Two invoices are queued.", derived_from=[note["id"]])
    batch = withdraw(acme, note)
    newer = acme.support.save(**rival)

    assert "Another note now has its words or its key" in words_on(put_back(acme, batch))
    assert {item["id"] for item in acme.support.context()["items"]} == {newer["id"], child["id"]}


def test_a_reverted_note_that_was_edited_since_keeps_the_edit(acme):
    older, session = acme.support.start().save("Pay at Lloyds."), acme.support.start()
    ok(session.patch(at(older), text=BAD))
    batch = withdraw(acme, session)
    ok(acme.admin.api.patch(at(older), text="Pay at Barclays."))

    assert "changed since" in words_on(put_back(acme, batch))
    assert current(acme, older)["text"] == "Pay at Barclays."


def test_nothing_is_put_back_until_company_memory_has_room(acme, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 1
    session = acme.support.start()
    own, shared = session.save("Norvale wrote."), approve(acme, propose(acme, session, BAD))
    batch = withdraw(acme, session)
    filler = company_note(acme, "Prices include VAT.")

    assert "full" in put_back(acme, batch).text
    assert texts(acme.support.context()["items"]) == [filler["text"]]

    ok(acme.manager.api.delete(at(filler)))
    put_back(acme, batch)
    assert set(texts(acme.support.context()["items"])) == {own["text"], shared["text"]}


def test_an_old_batch_cannot_be_put_back_again_to_undo_a_newer_one(acme):
    note = acme.support.save(BAD)
    old = withdraw(acme, note)
    put_back(acme, old)
    withdraw(acme, note)

    assert "already put this back" in put_back(acme, old).text
    assert fields_of(current(acme, note), "status", "version") == ("withdrawn", 4)


def test_a_note_erased_while_withdrawn_does_not_come_back(acme):
    session = acme.support.start()
    erased, kept = session.save(BAD), session.save("Dana is away.")
    batch = withdraw(acme, session)
    erase(acme, erased)

    assert BAD not in words_on(put_back(acme, batch))
    assert texts(acme.support.context()["items"]) == [kept["text"]]


def test_a_batch_of_which_nothing_came_back_says_so(acme):
    parent = acme.support.save(BAD)
    child = acme.support.save("Two invoices are queued.", derived_from=[parent["id"]])
    first, _ = withdraw(acme, child), withdraw(acme, parent)

    result = put_back(acme, first)

    assert "Nothing came back. Another withdrawal holds it too." in result.text
    assert "was put back" not in result.text and "Put back by" not in result.text
    assert "Nothing came back" in words_on(acme.admin.browser().get("/admin/withdrawals/"))


def test_a_batch_that_came_back_in_part_says_how_much_didnt(acme):
    parent = acme.support.save(BAD)
    child = acme.support.save("Two invoices are queued.", derived_from=[parent["id"]])
    first, second = withdraw(acme, child), withdraw(acme, parent)

    result = put_back(acme, second)

    assert "Only part of the withdrawal was put back: 1 item didn" in result.text
    assert "Partly put back" in words_on(result)
    assert "The withdrawal was put back." in put_back(acme, first).text
