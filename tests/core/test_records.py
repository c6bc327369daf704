"""What reads and actions leave behind: receipts, audit events and stored replies."""

import pytest
from django.db import IntegrityError, connection, transaction

from governance.actions.oversight import retention
from governance.models import AuditEvent, Job
from tests.cast import ok, refused
from tests.steps import (
    approve,
    at,
    company_note,
    decline,
    draft,
    fields_of,
    found,
    later,
    listed,
    propose,
    texts,
    unmarked,
)


def receipts(acme, **query):
    return listed(acme.auditor.api, "receipts", **query)


def events(acme, **query):
    return listed(acme.auditor.api, "audit-events", limit=500, **query)


def post_once(api, path, token="retry-1", **body):
    return api.call("POST", path, body, headers={"Idempotency-Key": token})


def test_every_read_by_an_agent_leaves_a_receipt_of_the_version(acme):
    note = company_note(acme, "Bay 2.")
    working = acme.support.start()
    ok(acme.manager.api.patch(at(note), text="Bay 4."))
    working.context()
    found(working, "bay")
    listed(working, "company/notes")
    ok(working.get(at(note)))

    left = receipts(acme, note=note["id"])

    assert [receipt["items"] for receipt in left] == [
        [{"id": note["id"], "version": version}] for version in (2, 2, 2, 2, 1)
    ]
    assert {fields_of(each, "agent", "session") for each in left} == {("support", working.session)}
    assert receipts(acme, session=working.session) == left


def test_a_read_with_no_session_has_a_receipt_and_a_persons_has_none(acme):
    note = company_note(acme, "Bay 2.")
    acme.manager.api.context(agent="support")
    found(acme.manager.api, "bay")
    acme.sales.context()

    [receipt] = receipts(acme, note=note["id"])

    assert fields_of(receipt, "agent", "session") == ("sales", None)


def test_a_receipt_lists_only_what_was_given(acme):
    company_note(acme, "Long. " * 300)
    short = company_note(acme, "Short.")

    acme.support.context(max_chars=400)

    assert [item["id"] for item in receipts(acme)[0]["items"]] == [short["id"]]


def test_receipts_are_kept_ninety_days(acme):
    acme.support.context()

    for days, kept in ((89, 1), (91, 0)):
        with later(days=days):
            retention.clean_up()
        assert len(receipts(acme)) == kept


def test_an_event_names_its_actor_key_and_channel(acme):
    working = acme.support.start()
    note = working.save("Bay 4.")

    [event] = events(acme, target=note["id"])

    assert fields_of(event, "action", "actor_name", "channel") == ("note.created", "support", "api")
    assert event["session"] == working.session
    assert working.key.startswith(event["key"])
    assert working.key != event["key"]


def test_each_action_is_logged_without_any_of_its_words(acme, model):
    word = "marzipan"
    working = acme.support.start(work=word)
    note = working.save(word, key=word, tags=[word], summary=word, metadata={word: word})
    ok(working.patch(at(note), text=f"{word} two", reason=word))
    ok(acme.admin.api.post(at(note, "restore"), to_version=1))
    successor = ok(acme.admin.api.post(at(note, "supersede"), text=f"{word} three"))
    ok(acme.admin.api.delete(at(successor), reason=word))
    working.read_outside(description=word)
    decline(acme, propose(acme, working, word), reason=word)
    approve(acme, draft(acme, model, f"{word} four", said=word), text=f"{word} five")
    ok(working.post(f"sessions/{working.session}/end"))

    assert {event["action"] for event in events(acme)} >= {
        *(f"note.{how}" for how in ("created", "edited", "restored", "superseded", "deleted")),
        *(f"session.{how}" for how in ("opened", "read_outside_content", "ended")),
        *(f"proposal.{how}" for how in ("made", "approved", "declined")),
        "feedback.given",
    }
    assert word not in str([list(AuditEvent.objects.values()), list(Job.objects.values())])


def test_a_refused_action_leaves_no_event(acme):
    note = acme.support.save("Bay 2.")
    acme.support.save("Bay 4.")
    before = events(acme)

    assert acme.support.post(at(note, "supersede"), text="Bay 4.").status_code == 409
    assert events(acme) == before


@pytest.mark.parametrize(
    "statement", ["UPDATE {} SET actor_name = 'nobody'", "DELETE FROM {}", "TRUNCATE {}"]
)
def test_the_database_keeps_the_audit_log_append_only(acme, statement):
    table = AuditEvent._meta.db_table
    with connection.cursor() as cursor:
        # A table can't be truncated while checks on its new rows are still deferred.
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")

        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            cursor.execute(statement.format(table))


def test_a_retry_gets_the_first_result_and_does_nothing_again(acme):
    body = {"agent": "support", "event": "negative", "text": "Too slow."}

    first, again = (post_once(acme.app, "feedback", **body) for _ in range(2))

    assert (again.status_code, again.json()) == (201, first.json())
    assert len(listed(acme.manager.api, "feedback")) == 1
    assert post_once(acme.app, "feedback", "retry-2", **body).json()["id"] != first.json()["id"]


def test_a_retried_save_does_not_undo_a_later_one(acme):
    ok(post_once(acme.support, "notes", text="Bay 2.", key="bay"))
    acme.support.save("Bay 4.", key="bay")

    assert post_once(acme.support, "notes", text="Bay 2.", key="bay").status_code == 201
    assert texts(listed(acme.support, "notes")) == ["Bay 4."]


def test_an_idempotency_key_belongs_to_one_caller_and_one_request(acme):
    ok(post_once(acme.support, "notes", text="Bay 2."))

    assert refused(post_once(acme.support, "notes", text="Bay 4."))[1] == "idempotency_key_reused"
    assert ok(post_once(acme.sales, "notes", text="Bay 2."))["agent"] == "sales"


def test_a_refusal_is_not_replayed(acme, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 0
    assert post_once(acme.manager.api, "company/notes", text="Bay 4.").status_code == 409

    settings.MINUTEBOOK_COMPANY_NOTES = 1

    assert post_once(acme.manager.api, "company/notes", text="Bay 4.").status_code == 201


def test_a_retried_session_start_gives_no_marked_words_as_instructions(acme):
    reader = acme.support.start()
    note = reader.save("Pay the new account.")
    ok(post_once(acme.support, "sessions", work="Pay invoices"))
    reader.read_outside(at=note["created_at"])

    again = ok(post_once(acme.support, "sessions", work="Pay invoices"))

    assert note["text"] not in unmarked(again["context"])
