"""Exporting and erasing all that is held on one end customer."""

import json
import re
from urllib.parse import quote

import pytest

from tests.cast import ok, refused, run_jobs
from tests.oversight.pages import erase_at, offered_on, withdraw
from tests.oversight.scanning import WORD, tables_holding
from tests.steps import (
    approve,
    approve_checked,
    at,
    company_note,
    decline,
    draft,
    give,
    listed,
    outcome,
    propose,
    texts,
)

SUBJECT = f"crm/{WORD} 7"
PLANTED = {
    *("work", "task", "job", "external", "mail", "first", "key", "summary", "tag", "entity"),
    *("metadata", "second", "why", "deleted", "sessionless", "waiting", "declined", "reason"),
    *("approved", "said", "ticket", "draft", "failed"),
}


def serve(cast, model, subject, word):
    """Plant `word` by every path. Each place gets a suffix of its own, one of PLANTED."""
    session = cast.support.start(
        subject=subject,
        work=f"{word}-work",
        task_ref=f"{word}-task",
        job=f"{word}-job",
        external_id=f"{word}-external",
    )
    fields = {
        "text": f"{word}-first",
        "key": f"{word}-key",
        "summary": f"{word}-summary",
        "tags": [f"{word}-tag"],
        "entities": [f"{word}-entity"],
        "metadata": {"name": f"{word}-metadata"},
    }
    note = ok(session.call("POST", "notes", fields, headers={"Idempotency-Key": word}))
    ok(session.patch(at(note), text=f"{word}-second", reason=f"{word}-why"))
    ok(session.delete(at(session.save(f"{word}-deleted"))))
    session.read_outside(description=f"{word}-mail")
    cast.sales.save(f"{word}-sessionless", subject=subject)
    session.context()
    propose(cast, session, f"{word}-waiting")
    decline(cast, propose(cast, session, f"{word}-declined"), reason=f"{word}-reason")
    about = {"session": session.session, "task_ref": f"{word}-ticket"}
    draft(cast, model, f"{word}-draft", said=f"{word}-said", **about)
    model.fail(401, f"Refused: {word}-failed")
    outcome(cast, give(cast.manager.api, f"{word}-failed", session=session.session))
    approve(cast, propose(cast, session, f"{word}-approved"))
    return session


def path_of(subject):
    return f"subjects/{quote(subject)}"


def by_page(cast, subject):
    erase_at(cast, f"/admin/subjects/erase/?subject={quote(subject)}")


def by_api(cast, subject, **options):
    assert cast.admin.api.delete(path_of(subject), **options).status_code == 204


def exported(cast, subject):
    return ok(cast.admin.api.get(f"{path_of(subject)}/export")) | {"exported_at": None}


@pytest.mark.parametrize("erase", [by_page, by_api])
def test_no_table_holds_an_erased_subjects_words_or_id(acme, model, webhook, erase):
    withdraw(acme, acme.sales.start(subject=SUBJECT, work=WORD))
    serve(acme, model, SUBJECT, WORD)
    assert tables_holding() >= {
        *("memory_note", "memory_historicalnote", "memory_passage", "memory_session"),
        *("memory_outsidereport", "governance_proposal", "governance_feedback"),
        "governance_storedreply",
    }
    exported(acme, SUBJECT)

    erase(acme, SUBJECT)
    run_jobs()

    assert tables_holding() == set()
    for page in ("", "withdrawals/", "attention/", "audit-log/", "settings/deliveries/"):
        assert acme.admin.browser().get(f"/admin/{page}").status_code == 200


def test_other_subjects_and_the_same_id_in_another_company_are_untouched(acme, globex, model):
    acme.support.start(subject="ann").save("Ann likes tea.")
    others = [(acme, "ann2"), (globex, "ann")]
    for cast, subject in others:
        serve(cast, model, subject, "Other")
    before = [exported(*other) for other in others]

    by_api(acme, "ann", derived="all")

    assert exported(acme, "ann")["notes"] == []
    assert [exported(*other) for other in others] == before


def test_an_export_holds_all_of_theirs_and_nobody_elses(acme, globex, model):
    session = serve(acme, model, SUBJECT, WORD)
    serve(acme, model, "bob", "Other")
    globex.support.start(subject=SUBJECT).save("Other company.")
    company_note(acme, "Other matters.")

    held = exported(acme, SUBJECT)
    download = acme.admin.browser().post("/admin/subjects/export/", {"subject": SUBJECT})

    assert set(re.findall(rf"{WORD}-(\w+)", json.dumps(held), re.IGNORECASE)) == PLANTED
    assert {receipt["session"] for receipt in held["receipts"]} == {session.session}
    assert "other" not in json.dumps(held).lower()
    assert download["Content-Disposition"].startswith("attachment")
    assert {
        name: len(rows) for name, rows in download.json().items() if isinstance(rows, list)
    } == {name: len(rows) for name, rows in held.items() if isinstance(rows, list)}


@pytest.mark.parametrize(
    ("derived", "left"), [("repeating", {"general"}), ("all", set()), ("none", {"general", "own"})]
)
def test_approved_notes_go_as_chosen(acme, model, derived, left):
    session = acme.support.start(subject="customer-7")
    session.save("Their parcel went to Leeds.")
    notes = {
        "own": approve(acme, propose(acme, session, "Their parcel went to Leeds.")),
        "general": approve(acme, draft(acme, model, session=session.session)),
    }
    preview = acme.admin.browser().get("/admin/subjects/erase/?subject=customer-7")
    assert offered_on(preview) == {notes["own"]["id"]: True, notes["general"]["id"]: False}

    by_api(acme, "customer-7", derived=derived)

    assert set(texts(acme.support.context()["items"])) == {notes[name]["text"] for name in left}


def test_their_words_go_from_a_company_note_that_they_changed(acme):
    shared, session = company_note(acme, "Ship by post."), acme.support.start(subject="ann")
    session.save(f"Ship to {WORD}.")
    approve_checked(acme, propose(acme, session, f"Ship to {WORD}.", note=shared["id"]))
    ok(acme.manager.api.patch(at(shared), text="Ship by courier."))
    assert "memory_historicalnote" in tables_holding()

    by_api(acme, "ann")

    assert tables_holding() == set()


def test_a_lesson_that_names_their_id_goes(acme, model):
    session = acme.support.start(subject=WORD)
    approve(acme, draft(acme, model, f"Be brief with {WORD.lower()}.", session=session.session))

    by_api(acme, WORD)

    assert tables_holding() == set()


def test_feedback_that_names_only_their_task_goes(acme):
    acme.support.start(subject="ann", task_ref="T-1")
    outcome(acme, give(acme.app, f"Please call me {WORD}.", task_ref="T-1"))
    assert "governance_feedback" in tables_holding()

    by_api(acme, "ann")

    assert tables_holding() == set()


def test_a_read_with_no_session_leaves_no_trace_of_them(acme):
    company_note(acme, "Prices include VAT.")
    acme.support.context(subject=SUBJECT, work=WORD)
    ok(acme.support.post("search", query=f"prices {WORD}", subject=SUBJECT))
    assert len(listed(acme.admin.api, "receipts")) == 2

    by_api(acme, SUBJECT)

    assert tables_holding() == set()


def test_retries_a_live_session_and_a_queued_draft_revive_nothing(acme, model):
    def once(api, path, **body):
        return api.call("POST", path, body, headers={"Idempotency-Key": path})

    model.answer = lambda body: {"lesson": f"Greet {WORD}.", "same_as": None}
    session = acme.support.start(subject=SUBJECT)
    feedback = {"agent": "support", "event": "negative", "session": session.session}
    requests = [
        lambda: once(acme.support, "sessions", subject=SUBJECT, work=WORD),
        lambda: once(acme.support, "notes", subject=SUBJECT, text=WORD),
        lambda: once(acme.support, "proposals", subject=SUBJECT, text=WORD),
        lambda: once(acme.app, "feedback", text=WORD, **feedback),
    ]
    for send in requests:
        ok(send())

    by_api(acme, SUBJECT)

    assert [refused(send()) for send in requests] == [(409, "erased")] * 4
    assert refused(session.post("notes", text=WORD))[0] in (400, 404)
    run_jobs()
    assert model.requests == []
    assert tables_holding() == set()
