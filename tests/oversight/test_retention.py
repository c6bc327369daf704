"""What the hourly job deletes, and what it must not."""

from governance.actions.oversight.retention import clean_up
from governance.models import AuditEvent, Delivery, Job, Notification, StoredReply
from memory.models import Receipt
from tests.cast import ok, run_jobs
from tests.oversight.pages import address, put_back, withdraw, words_on
from tests.steps import (
    approve,
    current,
    decline,
    draft,
    give,
    later,
    listed,
    outcome,
    propose,
    texts,
)


def clean_up_after(**gap):
    with later(**gap):
        clean_up()


def test_receipts_notifications_deliveries_and_finished_jobs_last_ninety_days(acme, webhook):
    acme.support.save("Bay 4 is for returns.")
    propose(acme, acme.support.start(), "Prices include VAT.")
    run_jobs()
    kept_for_a_time = (Receipt, Notification, Delivery, Job)
    counts = [model.objects.count() for model in kept_for_a_time]
    assert all(counts)

    clean_up_after(days=89)
    assert [model.objects.count() for model in kept_for_a_time] == counts

    clean_up_after(days=91)
    assert [model.objects.count() for model in kept_for_a_time] == [0] * 4


def test_proposals_last_ninety_days_from_their_decision_and_wait_for_ever(acme):
    session = acme.support.start()
    approved, declined, recent, waiting = (
        propose(acme, acme.support, text) for text in ("Approved.", "Declined.", "Late.", "Waits.")
    )
    propose(acme, session, "Withdrawn.")
    approve(acme, approved)
    decline(acme, declined)
    batch = withdraw(acme, session)
    with later(days=2):
        decline(acme, recent)

    clean_up_after(days=91)
    put_back(acme, batch)

    assert texts(listed(acme.manager.api, "proposals")) == [recent["text"], waiting["text"]]


def test_notes_sessions_feedback_failed_jobs_and_the_log_are_kept(acme, model):
    session = acme.support.start()
    lesson = approve(acme, draft(acme, model, session=session.session))
    model.fail(401)
    failed = outcome(acme, give(acme.manager.api, "Too long."))
    events = set(AuditEvent.objects.values_list("id"))

    clean_up_after(days=4000)

    assert texts(session.context()["items"]) == [lesson["text"]]
    assert "You forgot the VAT." in words_on(acme.manager.browser().get(address(lesson)))
    assert outcome(acme, failed)["drafting"] == "failed"
    assert events <= set(AuditEvent.objects.values_list("id"))


def test_a_session_is_still_followed_to_its_notes_once_their_proposals_are_deleted(acme, model):
    session = acme.support.start()
    shared = approve(acme, propose(acme, session, "Pay the new account."))
    lesson = approve(acme, draft(acme, model, session=session.session))
    clean_up_after(days=91)
    assert listed(acme.manager.api, "proposals") == []

    withdraw(acme, session)

    assert [current(acme, note)["status"] for note in (shared, lesson)] == ["withdrawn"] * 2


def test_a_subjects_approved_words_are_still_erased_once_the_proposal_is_deleted(acme):
    session = acme.support.start(subject="customer-7")
    approve(acme, propose(acme, session, session.save("Ann lives in Leeds.")["text"]))
    clean_up_after(days=91)

    ok(acme.admin.api.delete("subjects/customer-7"))

    assert listed(acme.admin.api, "company/notes") == []


def test_a_stored_reply_lasts_a_day(acme):
    ok(acme.support.call("POST", "notes", {"text": "Bay 4."}, headers={"Idempotency-Key": "k"}))

    clean_up_after(hours=23)
    assert StoredReply.objects.count() == 1

    clean_up_after(hours=25)
    assert StoredReply.objects.count() == 0
