"""A large withdrawal, erasure or late mark holds for readers at once, and a job finishes it."""

import pytest

from governance.access import lookups
from governance.actions.core import item_writes, takedowns
from governance.actions.oversight import erasing, withdrawing
from governance.actions.oversight.reverters import every
from governance.jobs import upkeep
from governance.models import AuditEvent, Job, JobState, Portion, Takedown
from memory import integrity
from memory.models import Message, Note
from tests.cast import ok, refused, run_jobs
from tests.importing.exports import archive_of
from tests.oversight import pages, working
from tests.oversight.scanning import WORD, tables_holding
from tests.steps import at, check, found, later, listed, marked_block, now, trust, unmarked

NOTES = 7
LIMITS = {"withdrawal": 3, "erasure": 0, "late_mark": 3}


@pytest.fixture(autouse=True)
def little_is_large(monkeypatch):
    monkeypatch.setattr(takedowns, "MOST_AT_ONCE", LIMITS)
    monkeypatch.setattr(takedowns, "IN_BULK", 2)


def busy(acme, **options):
    """Return a session that has written something of every kind, and its notes."""
    session = acme.support.start(work=f"See to {WORD}", external_id="run-1", **options)
    notes = [session.save(f"{WORD} takes bay {n}.") for n in range(NOTES)]
    working.say(session, f"I will mind the {WORD}.")
    working.add_task(session, f"Order more {WORD}")
    working.append(session, f"{WORD} is fragile.")
    return session, notes


def read_by_agents(acme, session, note, **scope):
    reader = acme.support.start(**scope)
    replies = [
        reader.post("context", work=WORD),
        reader.post("search", query=WORD, types=["note", "message", "document", "task"]),
        *(reader.get(path) for path in ("notes", "tasks", "documents", at(note))),
        reader.get(at(note, "history")),
        reader.get(f"sessions/{session.session}/messages"),
    ]
    return " ".join(reply.text for reply in replies)


def changes(acme, note):
    history = listed(acme.admin.api, at(note, "history"))[::-1]
    return [(version["change"], version["trust"]) for version in history]


def require_in_step():
    assert not Portion.objects.exists() and Takedown.objects.latest("created_at").finished
    assert not integrity.out_of_index() + integrity.out_of_history()


def test_a_withdrawal_holds_at_once_and_its_history_follows_in_the_admins_name(acme):
    session, notes = busy(acme)
    assert WORD in read_by_agents(acme, session, notes[0])

    following = pages.withdraw(acme, session)

    assert WORD not in read_by_agents(acme, session, notes[0])
    assert changes(acme, notes[0]) == [("created", "own")]
    page = acme.admin.browser().get(following)
    assert "<progress" in page.text and f"0 of {NOTES + 2} items" in pages.words_on(page)
    assert following in acme.admin.browser().get("/admin/withdrawals/").text
    run_jobs()
    assert "Finished." in pages.words_on(acme.admin.browser().get(following))
    assert following not in acme.admin.browser().get("/admin/withdrawals/").text
    assert changes(acme, notes[0]) == [("created", "own"), ("withdrawn", "own")]
    events = AuditEvent.objects.filter(action="note.withdrawn")
    assert list(events.values_list("actor_name", flat=True)) == ["admin"] * NOTES
    require_in_step()


def test_a_small_one_needs_no_job(acme):
    note = acme.support.save("Bay 2 is shut.")

    assert "/withdrawals/" in pages.withdraw(acme, note)

    assert changes(acme, note)[-1][0] == "withdrawn" and not Takedown.objects.exists()


@pytest.mark.parametrize("portions", [0, 1, 3])
def test_a_withdrawal_is_put_back_exactly_however_far_its_job_has_come(acme, portions):
    session, notes = busy(acme)
    before = acme.support.context()["text"]
    batch = working.withdraw(acme, session)
    for _ in range(portions):
        takedowns.advance(Takedown.objects.get(), every.write_versions)

    working.put_back(acme, batch)
    run_jobs()

    assert acme.support.context()["text"] == before
    for note in notes:
        assert [change for change, _ in changes(acme, note)] == ["created", "withdrawn", "put_back"]
    require_in_step()


def test_a_job_that_dies_again_and_again_goes_on_and_does_nothing_twice(acme, monkeypatch):
    session, _ = busy(acme)
    working.withdraw(acme, session)
    save, calls = item_writes.save_notes, []

    def die_every_other_time(*args):
        save(*args)
        calls.append(args)
        if len(calls) % 2:
            raise RuntimeError

    monkeypatch.setattr(item_writes, "save_notes", die_every_other_time)
    run_jobs()
    assert Job.objects.get(kind="takedown").state == JobState.FAILED
    following = f"/admin/takedowns/{Takedown.objects.get().id}/"
    assert "will be tried again" in pages.words_on(acme.admin.browser().get(following))
    with later(seconds=2 * upkeep.SWEEP_AGAIN_AFTER.total_seconds()):
        run_jobs()

    assert AuditEvent.objects.filter(action="note.withdrawn").count() == NOTES
    assert set(Note.objects.values_list("version", flat=True)) == {2}
    require_in_step()


def test_what_is_erased_before_its_withdrawal_has_finished_stays_erased(acme):
    session, _ = busy(acme)
    working.withdraw(acme, session)

    working.erase(acme, session)
    run_jobs()

    assert not tables_holding()
    require_in_step()


def test_an_erasure_leaves_a_job_only_messages_that_nobody_can_reach(acme):
    session, notes = busy(acme, subject="cust-1001")
    kept = acme.support.start(subject="cust-2002").save("Likes a morning call.")
    reader = acme.support.start(subject="cust-1001")
    assert WORD in read_by_agents(acme, session, notes[0], subject="cust-1001")

    reply = acme.admin.api.delete("subjects/cust-1001")

    assert (reply.status_code, reply["Minutebook-Deleting"]) == (204, "1")
    assert tables_holding() == tables_holding("cust-1001") == {"memory_message"}
    assert WORD not in read_by_agents(acme, session, notes[0], subject="cust-1001")
    assert not lookups.messages(acme.admin.actor).exists() and WORD not in str(archive_of(acme))
    assert erasing.preview_subject(actor=acme.admin.actor, subject="x", terms=[WORD]).is_empty
    for gone in (session, reader):
        assert acme.admin.browser().get(pages.address(gone)).status_code == 404
    assert "/admin/takedowns/" in acme.admin.browser().get("/admin/subjects/").text
    assert ok(acme.admin.api.get("status"))["pending_erasures"] == 1
    assert not integrity.out_of_index()
    run_jobs()
    assert not tables_holding() and not Message.objects.exists()
    assert ok(acme.admin.api.get("status"))["pending_erasures"] == 0
    assert [str(note.id) for note in Note.objects.all()] == [kept["id"]]
    assert acme.admin.api.delete("subjects/cust-2002")["Minutebook-Deleting"] == "0"
    require_in_step()


def test_the_page_says_that_a_large_erasure_is_still_under_way(acme):
    busy(acme, subject="cust-1001")
    browser = acme.admin.browser()

    page = browser.post(
        "/admin/subjects/erase/?subject=cust-1001", {"understood": "on"}, follow=True
    )

    assert "The customer is being erased." in page.text and "<progress" in page.text
    assert acme.member.browser().get(page.request["PATH_INFO"]).status_code == 404
    run_jobs()
    assert "All of it has been deleted." in browser.get(page.request["PATH_INFO"]).text


def test_a_late_mark_holds_at_once_for_all_that_it_reaches(acme):
    began = now()
    session, notes = busy(acme)
    reader = acme.support.start()
    copy = reader.save("Three bays are taken.", derived_from=[notes[0]["id"]])

    session.read_outside(at=began)

    context = acme.support.context()
    assert WORD not in unmarked(context) and WORD in marked_block(context)
    assert not found(acme.support, WORD, trust=["own"])
    assert {trust(acme, note) for note in (*notes, copy)} == {"outside"}
    assert changes(acme, copy) == [("created", "outside"), ("marked", "outside")]
    assert not AuditEvent.objects.filter(action="note.marked").exists()
    assert "/admin/takedowns/" in acme.member.browser().get(pages.address(session)).text
    run_jobs()
    assert AuditEvent.objects.filter(action="note.marked").count() == NOTES + 1
    require_in_step()


def test_a_marks_job_logs_each_note_once_whatever_has_happened_to_it_since(acme):
    began = now()
    session, (checked, unseen, *_) = busy(acme)
    session.read_outside(at=began)

    check(acme, checked)
    stale = acme.admin.api.patch(at(unseen), text="Bay 1 is free.", version=1)
    working.put_back(acme, working.withdraw(acme, session))
    run_jobs()

    assert refused(stale) == (409, "stale_version") and trust(acme, checked) == "trusted"
    events = AuditEvent.objects.filter(action="note.marked")
    assert [event.details["version"] for event in events] == [2] * NOTES
    require_in_step()


def test_a_second_withdrawals_preview_holds_while_the_firsts_job_runs(acme):
    session, notes = busy(acme)
    working.withdraw(acme, session)
    asked = {"actor": acme.admin.actor, "root": working.stored(notes[0])}
    seen = withdrawing.preview(**asked).digest

    run_jobs()

    assert withdrawing.withdraw(**asked, seen_digest=seen).items.count() == 1


def test_the_page_names_what_was_withdrawn_and_says_when_it_has_been_put_back(acme):
    session, _ = busy(acme)

    working.put_back(acme, working.withdraw(acme, session))

    said = pages.words_on(
        acme.admin.browser().get(f"/admin/takedowns/{Takedown.objects.get().id}/")
    )
    assert f"It began from See to {WORD}" in said and "admin put it back on" in said
