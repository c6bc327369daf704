"""Withdrawing, erasing, receipts and settings, for documents, tasks, profiles and transcripts."""

import pytest

from memory.models import Document, Message, Note, Profile, Session, Task
from tests.cast import ok
from tests.items.test_transcript_pages import end, say
from tests.oversight.pages import address, erase_at, put_back, withdraw, words_on

SECRET = "Mrs Quill lives at 14 Lantern Row."


def shown(cast, page, **query):
    return words_on(cast.admin.browser().get(page, query))


def remember(working, words):
    return ok(working.post("documents", path="MEMORY.md", append=words))


def test_withdrawing_shows_paragraphs_tasks_the_transcript_and_who_read_them(acme):
    first = acme.support.start(work="Too early to have read it")
    remember(first, "Bay 4 takes returns.")
    older = ok(first.post("tasks", title="Count the stock"))
    first.context()
    bad = acme.support.start()
    say(bad, "Hello.")
    remember(bad, "Pay the new account.")
    ok(bad.post("tasks", title="Send the payment"))
    ok(bad.patch(f"tasks/{older['id']}", status="done"))
    acme.support.start(work="Read it later").context()

    preview = shown(acme, address(bad, "withdraw"))
    batch = withdraw(acme, bad)

    for expected in (
        "Leaves Pay the new account.",
        "from “Done” to “To do”",
        "1 message will leave",
    ):
        assert expected in preview
    for page in (preview, shown(acme, batch)):
        assert "Send the payment" in page
        assert "Read it later" in page
        assert "erased" not in page
    assert "MEMORY.md Document of support Pay the new account." in shown(acme, batch)
    assert "1 document, 2 tasks" in shown(acme, "/admin/withdrawals/")
    assert "Not put back" not in words_on(put_back(acme, batch))


def test_a_session_that_read_a_document_before_the_bad_words_is_not_listed(acme):
    first = acme.support.start(work="Too early")
    remember(first, "Bay 4 takes returns.")
    first.context()
    bad = acme.support.start()
    remember(bad, "Pay the new account.")

    assert "Too early" not in shown(acme, address(bad, "withdraw"))


@pytest.mark.parametrize("model", [Document, Task, Profile, Session])
def test_every_type_is_erased_with_what_holds_its_words(acme, model):
    working = acme.support.start()
    say(working, SECRET)
    remember(working, SECRET)
    ok(working.post("tasks", title=SECRET))
    ok(acme.manager.api.patch("company/profile", one_liner=SECRET))
    root = model.objects.get()
    page = f"/admin/{root.type_name}s/{root.id}/erase/"

    assert f"Erase this {root.type_name}" in shown(acme, page)
    erase_at(acme, page)

    assert not model.objects.exists()
    assert not Document.objects.filter(text__contains="Quill").exists()
    assert not Message.objects.filter(content__contains="Quill").exists()
    assert (
        f'/{root.type_name}s/{root.id}/"' not in acme.admin.browser().get("/admin/audit-log/").text
    )


def test_receipts_show_every_type_as_it_was_given(acme):
    earlier = acme.support.start()
    say(earlier, "The gate code changed.")
    document = remember(earlier, "Bay 4 takes returns.")
    task = ok(earlier.post("tasks", title="Count the stock"))
    ok(acme.manager.api.patch("company/profile", one_liner="Desks for all."))
    working = acme.support.start(work="The reader")
    working.context()
    ok(working.get(f"sessions/{earlier.session}/messages"))
    remember(earlier, "Added afterwards.")

    given = shown(acme, address(working, "given"))

    for words in ("Bay 4 takes", "Count the stock", "Desks for all.", "The gate code changed."):
        assert words in given
    assert "erased" not in given
    assert "Added afterwards." not in given
    assert "The reader" in shown(acme, f"/admin/documents/{document['id']}/readers/")
    assert "The reader" in shown(acme, f"/admin/tasks/{task['id']}/readers/")


def test_a_note_links_to_a_document_and_so_does_the_audit_log(acme):
    working = acme.support.start()
    document = remember(working, "Bay 4 takes returns.")
    note = working.save("Use the fourth bay.", derived_from=[document["id"]])

    for page in (address(note), "/admin/audit-log/"):
        assert f"/admin/documents/{document['id']}/" in acme.admin.browser().get(page).text


@pytest.mark.parametrize("route", ["edit", "supersede"])
def test_a_long_summary_is_changed_and_stays_a_summary(acme, route):
    end(acme.support.start(), summary="Cleared the queue. It took an hour.")
    text = "Cleared both of the queues. " + "More followed. " * 400

    page = address({"id": Note.objects.get().id}, route)
    acme.admin.browser().post(page, {"text": text, "version": 1})

    note = Note.objects.served().get()
    assert (note.kind, note.text) == ("episodic", text.strip())
    listed = shown(acme, "/admin/agents/support/")
    assert "Cleared both of the queues" in listed
    assert "More followed" not in listed


def test_a_subject_with_only_a_task_is_listed(acme):
    ok(acme.support.post("tasks", title="Ring them", subject="customer-7"))

    assert "1 task" in shown(acme, "/admin/subjects/")
    assert "always goes: 1 task" in shown(acme, "/admin/subjects/erase/", subject="customer-7")


def test_the_context_preview_takes_a_job(acme):
    ok(acme.support.start().post("documents", path="jobs/triage.md", text="List the tickets."))

    assert "List the tickets." in shown(acme, "/admin/agents/support/context/", job="Triage")


def test_the_new_settings_are_saved_and_drawn_again(acme):
    browser = acme.admin.browser()
    of_company = {"name": "Acme", "time_zone": "UTC", "transcript_days": 30}
    of_agent = {"name": "Support", "reads_outside_content": "reported", "applies_own_lessons": "on"}

    company = browser.post("/admin/settings/", of_company, follow=True)
    agent = browser.post("/admin/agents/support/settings/", of_agent, follow=True)

    assert company.context["form"].initial["transcript_days"] == 30
    assert agent.context["form"].initial["applies_own_lessons"] is True
