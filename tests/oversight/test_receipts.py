"""Who read a note, what a session was given, and what followed a lesson."""

from governance.admin.core import readers
from tests.cast import ok, run_jobs
from tests.oversight.pages import address, erase, words_on
from tests.steps import approve, at, check, company_note, draft, give, later, listed


def read(person, thing, route=""):
    return words_on(person.browser().get(address(thing, route)))


def test_a_note_counts_each_session_once_and_lists_them_for_auditors(acme):
    acme.support.start(work="Too early")
    note = company_note(acme, "Bay 2 is for returns.")
    twice = acme.support.start(work="Returns queue")
    ok(acme.manager.api.patch(at(note), text="Bay 4 is for returns."))
    twice.context()
    acme.sales.start(work="Desk quote")
    acme.sales.context()
    acme.admin.browser().get("/admin/agents/support/context/")

    shown = read(acme.auditor, note, "readers")

    assert "It reached 2 sessions" in shown
    assert "1 time with no session" in shown
    assert "Too early" not in shown
    newer, older = shown.partition("Desk quote")[2].split("Returns queue")
    assert "Version 2" in newer
    assert "Versions 1, 2" in older
    for_manager = read(acme.manager, note)
    assert "2 sessions" in for_manager
    assert "Returns queue" not in for_manager


def test_a_session_shows_each_note_as_it_was_given_until_it_is_erased(acme):
    note = acme.support.start(outside=True).save("Bay 2 is for returns.")
    session = acme.support.start()
    check(acme, note, text="Bay 4 is for returns.")

    shown = read(acme.auditor, session, "given")
    assert "Bay 2 is for returns." in shown
    assert "From outside content" in shown
    assert "Bay 4" not in shown

    erase(acme, note)
    shown = read(acme.auditor, session, "given")
    assert "has since been erased" in shown
    assert "Bay" not in shown


def test_long_lists_of_receipts_go_on_over_pages(acme, monkeypatch):
    monkeypatch.setattr(readers, "LISTED", 2)
    notes = [acme.support.save(f"Item-{number}") for number in range(3)]
    sessions = [acme.support.start(work=f"Work-{number}") for number in range(3)]
    browser = acme.auditor.browser()

    for page, name in (
        (address(notes[0], "readers"), "Work"),
        (address(sessions[0], "given"), "Item"),
    ):
        first, second = browser.get(page), browser.get(f"{page}?skip=2")
        assert "?skip=2" in first.text
        both = words_on(first) + words_on(second)
        assert [both.count(f"{name}-{number}") for number in range(3)] == [1, 1, 1]


def test_the_api_finds_receipts_by_note_session_and_agent(acme):
    note = acme.support.save("Bay 2 is for returns.")
    acme.sales.save("Desks ship by pallet.")
    support, sales = acme.support.start(), acme.sales.start()

    def sessions(**filters):
        return [receipt["session"] for receipt in listed(acme.auditor.api, "receipts", **filters)]

    assert sessions(note=note["id"]) == sessions(session=support.session) == [support.session]
    assert sessions(agent="sales") == [sales.session]


def test_a_lesson_counts_its_agents_requests_for_changes_before_and_after(acme, model):
    model.answer = lambda body: {"lesson": "Be brief.", "same_as": None}
    with later(days=-31):
        give(acme.app)
    with later(days=-29):
        give(acme.app)
        give(acme.app, event="positive")
    with later(days=-1):
        give(acme.app, agent="sales")
    run_jobs()
    lesson = approve(acme, draft(acme, model))
    with later(days=2):
        for event in ("changes_requested", "positive", "positive", "accepted"):
            give(acme.app, event=event)
    with later(days=31):
        give(acme.app)
        shown = read(acme.manager, lesson)

    assert "The 30 days before this lesson 2, out of 3 pieces" in shown
    assert "The 30 days after it 1, out of 4 pieces" in shown
