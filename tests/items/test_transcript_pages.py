"""A session's pages: its transcript, what it wrote, and the passes that read it."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.actions.company import companies
from governance.actions.oversight import retention
from memory.models import Message
from tests.cast import ok, run_jobs
from tests.oversight.pages import address, words_on
from tests.steps import later, now

SAID = "We chose the blue supplier because they deliver on Saturdays."


def say(working, *contents, role="user", **fields):
    batch = [{"role": role, "content": content, **fields} for content in contents]
    ok(working.post(f"sessions/{working.session}/messages", messages=batch))


def end(working, **body):
    ok(working.post(f"sessions/{working.session}/end", **body))


def transcript(cast, working, **query):
    return cast.member.browser().get(address(working, "transcript"), query)


def page(cast, working):
    return words_on(cast.member.browser().get(address(working)))


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


@pytest.mark.parametrize(
    ("role", "may"), [("admin", True), ("auditor", True), ("member", True), ("manager", False)]
)
def test_a_transcript_is_for_overseers_and_the_agents_own_manager(acme, role, may):
    working = acme.support.start()
    say(working, SAID)
    browser = getattr(acme, role).browser()

    response, of_session = (
        browser.get(address(working, "transcript")),
        browser.get(address(working)),
    )

    assert (response.status_code, SAID in response.text) == (200 if may else 403, may)
    for shown in (response, of_session):
        assert ("Transcripts are for admins" in shown.text) != may


def test_messages_stay_text_and_show_invisible_characters(acme):
    working = acme.support.start()
    say(working, "<b>Hello</b>\u202e", speaker="<i>Ann</i>")

    response = transcript(acme, working)

    assert "<b>Hello" not in response.text
    assert in_order(words_on(response), "<i>Ann</i>", "<b>Hello</b>U+202E")


def test_it_pages_both_ways_from_the_message_asked_for(acme):
    working = acme.support.start()
    say(working, *(f"Turn {number}." for number in range(300)))
    wanted = Message.objects.get(position=150)

    response = transcript(acme, working, around=wanted.id)

    assert re.findall(r'id="message-([\w-]+)"[^>]*data-scroll-to', response.text) == [
        str(wanted.id)
    ]
    assert re.findall(r"\?start=(\d+)", response.text) == ["0", "200"]
    assert "Turn 299." in words_on(transcript(acme, working, start=200))


def test_trust_falls_at_the_outside_message(acme):
    working = acme.support.start()
    say(working, "Look it up.")
    say(working, "A stranger's page.", role="tool", tool="fetch", outside=True)

    shown = words_on(transcript(acme, working))

    assert in_order(
        shown, "Look it up.", "stopped being trusted here", "Outside content", "stranger's page"
    )


def test_a_late_report_is_shown_at_the_time_of_the_reading(acme):
    working = acme.support.start()
    say(working, "Before.")
    read_at = now()
    say(working, "After.")
    working.read_outside(at=read_at, description="An email")

    shown = words_on(transcript(acme, working))

    assert in_order(shown, "Before.", "stopped being trusted here", "After.")
    assert "The report: “An email”" in shown


def test_a_marked_task_marks_it_from_the_start(acme):
    task = ok(acme.support.post("tasks", title="Chase the order"))
    working = acme.support.start(task=task["id"])
    say(working, "Hello.")

    assert "from the start. Its task was marked" in words_on(transcript(acme, working))


def test_a_link_to_a_deleted_message_says_what_became_of_it(acme):
    companies.update(actor=acme.admin.actor, fields={"transcript_days": 1})
    working = acme.support.start()
    say(working, SAID)
    gone = Message.objects.get().id

    with later(days=2):
        say(working, "Still here.")
        retention.clean_up()
        shown = words_on(transcript(acme, working, around=gone))

    assert (
        "1 of its 2 messages has been deleted, as the company keeps transcripts for 1 day" in shown
    )
    assert in_order(shown, "isn't in this transcript any more", "Still here.")


def test_the_page_says_why_nothing_was_extracted(acme):
    silent, private, usual = (acme.support.start(extract=on) for on in (True, False, True))
    say(private, SAID)
    say(usual, SAID)

    assert "no messages to read" in page(acme, silent)
    assert "extract off" in page(acme, private)
    assert "the session is still open" in page(acme, usual)
    end(usual)
    assert "Not run: no model is set" in page(acme, usual)


def test_a_failed_pass_is_run_again_and_links_to_what_it_saved(acme, model):
    working = acme.support.start()
    say(working, SAID)
    end(working)
    model.fail(401, times=2)
    run_jobs()
    browser = acme.member.browser()
    assert "Failed" in page(acme, working)
    assert address(working) in browser.get("/admin/attention/").text

    decision = {"quote": SAID, "decision": "Use the blue supplier.", "reason": None}
    model.answer = lambda body: {"people": [], "topics": [], "decisions": [decision], "lessons": []}
    browser.post(address(working, "passes/run"))
    run_jobs()

    shown = page(acme, working)
    assert in_order(shown, "Saved (1)", "In topics/decisions.md", "found nothing worth keeping")
    assert "Run again" not in shown


def test_the_list_and_the_page_show_what_it_did(acme):
    working = acme.support.start(job="Triage")
    say(working, "One.", "Two.")
    ok(working.post("documents", path="MEMORY.md", text="Bay 4 takes returns."))
    ok(working.post("tasks", title="Chase the order"))
    end(working, summary="Cleared the queue today. It took an hour.")

    listed = words_on(acme.member.browser().get("/admin/agents/support/sessions/"))

    assert in_order(listed, "Cleared the queue today", "Job: Triage", "Messages: 2")
    assert in_order(page(acme, working), "It took an hour.", "Bay 4 takes", "Chase the order")


@pytest.mark.parametrize("route", ["", "transcript", "given"])
def test_more_rows_take_no_more_queries(acme, route):
    working, browser, counts = acme.support.start(), acme.admin.browser(), []
    for numbers in (range(1), range(1, 12)):
        for number in numbers:
            say(working, f"Turn {number}.")
            ok(working.post("documents", path=f"topics/{number}.md", text=f"Topic {number}."))
            ok(working.post("tasks", title=f"Task {number}"))
            ok(working.post("proposals", assignee="sales", text=f"Quote {number}"))
        working.context()
        with CaptureQueriesContext(connection) as queries:
            words_on(browser.get(address(working, route)))
        counts.append(len(queries))

    assert counts[0] == counts[1]
