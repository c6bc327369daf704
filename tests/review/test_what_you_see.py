"""A decision makes what the page showed, or stops. These send forms as a browser with no script."""

import pytest

from governance.models import Proposal
from memory.models import Note, Task
from tests import steps
from tests.cast import ok
from tests.outcomes.page_steps import decide, recommend, url
from tests.oversight.pages import words_on

SAID = "The customer could not find the returns label in your long reply."
COPIED = "Never again: the customer could not find the returns label."
CLEAN = "Open with the next step."
BAY = "Bay 4 is for returns."


@pytest.fixture
def browser(acme):
    return acme.manager.browser()


def opened(browser, item):
    return browser.get(url("review", item["id"]))


def press(browser, page, decision="approve", *, to=None, **typed):
    """Send the form that this very page drew."""
    form, item = page.context["form"], page.context["proposal"]
    drawn = {field.name: field.value() for field in form if field.value() not in (None, False)}
    sent = drawn | {"decision": decision, "open": f"{item.id}:{item.version}"} | typed
    return browser.post(to or url("review", item.id), sent, follow=True)


def test_a_button_that_says_information_never_makes_an_instruction(acme, browser, model):
    page = opened(browser, steps.draft(acme, model, said=SAID))
    page = press(browser, page, text=COPIED)
    assert "Approve as information" in words_on(page)

    page = press(browser, page, text=CLEAN)

    assert "would be an instruction, but the button said information" in words_on(page)
    assert not Note.objects.exists()
    assert "gets it as an instruction" in words_on(press(browser, page))
    assert Note.objects.get().text == CLEAN


def test_a_tick_that_the_button_didnt_follow_is_shown_first(acme, browser):
    page = opened(browser, steps.propose(acme, acme.support.start(), BAY))

    page = press(browser, page, checked="on")

    assert not Note.objects.exists()
    assert "Approve as an instruction" in words_on(page)
    press(browser, page)
    assert Note.objects.get().trust == "trusted"


def test_words_that_memory_gained_meanwhile_stop_an_approval(acme, browser, model):
    page = opened(browser, steps.draft(acme, model))
    acme.support.start().save(steps.LESSON, kind="lesson")

    page = press(browser, page)

    assert "would be one of its own notes, but the button said an instruction" in words_on(page)
    assert Proposal.objects.get().pending


def test_a_tick_doesnt_cover_invisible_characters_until_they_are_shown(acme, browser, model):
    page = opened(browser, steps.draft(acme, model))

    page = press(browser, page, text="Pay the \u202eusual account.", checked="on")

    assert "U+202E" in words_on(page)
    assert not Note.objects.exists()


def test_ones_own_sentence_becomes_an_instruction_in_one_press(acme, browser):
    page = opened(browser, steps.draft_of(acme, steps.give(acme.manager.api, CLEAN)))
    assert "That feedback is yours" in words_on(page)
    assert "I checked this: make it an instruction" in words_on(page)
    theirs = words_on(opened(acme.admin.browser(), {"id": Proposal.objects.get().id}))
    assert "Feedback can quote a customer" in theirs
    assert "make it an instruction" not in theirs

    assert "support gets it as an instruction" in words_on(press(browser, page, "check"))


@pytest.mark.parametrize("typed", [{"text": "Bay 5 is for returns."}, {"checked": "on"}])
def test_bulk_approval_stops_for_changes_to_the_open_item(acme, browser, typed):
    item, other = (steps.propose(acme, acme.support.start(), text) for text in (BAY, CLEAN))
    rows = [f"{one['id']}:1" for one in (item, other)]

    page = press(browser, opened(browser, item), to=url("decide_several"), item=rows, **typed)

    assert "Nothing is decided yet" in words_on(page)
    assert len(page.context["selected"]) == 2
    assert not Note.objects.exists()
    press(browser, page)
    note = Note.objects.get()
    assert (note.text, note.trust == "trusted") == (typed.get("text", BAY), "checked" in typed)


def test_bulk_approval_ends_in_a_report_that_can_be_reloaded(acme, browser):
    item = steps.propose(acme, acme.support.start(), "Bay 4.\nIt is for returns.")

    page = press(browser, opened(browser, item), to=url("decide_several"), item=f"{item['id']}:1")

    [(address, _)] = page.redirect_chain
    assert "Approved. Every agent gets it as information" in words_on(page)
    assert words_on(browser.get(address)) == words_on(page)
    assert acme.admin.browser().get(address).status_code == 302


def test_bulk_approval_skips_what_would_differ_from_its_row(acme, browser, model):
    item = steps.draft(acme, model)
    acme.support.start().save(steps.LESSON, kind="lesson")
    chosen = {"item": f"{item['id']}:1", f"promised-{item['id']}": "instruction"}

    page = browser.post(url("decide_several"), chosen | {"decision": "approve"}, follow=True)

    assert "Skipped. It would be one of its own notes" in words_on(page)
    assert Proposal.objects.get().pending


@pytest.mark.parametrize("opened_before", [True, False])
def test_a_change_alters_only_what_it_proposed(acme, browser, opened_before):
    ok(acme.admin.api.post("projects", slug="web", name="Web"))
    note = steps.company_note(acme, BAY)
    item = steps.propose(acme, acme.member.api, "Bay 5 is for returns.", note=note["id"])
    page = opened(browser, item)
    ok(acme.admin.api.patch(steps.at(note), kind="constraint", project="web", tags=["depot"]))
    tick = {"checked": "on", "promised": "instruction"}
    page = press(browser, page, **tick) if opened_before else opened(browser, item)
    assert "Applies to Only the project Web" in words_on(page)

    press(browser, page, **tick)

    now = steps.fields_of(steps.current(acme, note), "text", "kind", "project", "tags")
    assert now == ("Bay 5 is for returns.", "constraint", "web", ["depot"])


def test_a_tag_and_a_kind_are_two_proposals_and_both_hold(acme):
    note = steps.company_note(acme, BAY, tags=["old"])
    tagged = steps.propose(acme, acme.member.api, BAY, note=note["id"], tags=["depot"])
    kinded = steps.propose(acme, acme.support, BAY, note=note["id"], kind="constraint")
    ok(acme.admin.api.patch(steps.at(note), text="Bay 5 is for returns.", tags=["old", "bays"]))

    for item in (tagged, kinded):
        browser = acme.manager.browser()
        press(browser, opened(browser, item), checked="on", promised="instruction")

    now = steps.fields_of(steps.current(acme, note), "text", "kind", "tags")
    assert now == ("Bay 5 is for returns.", "constraint", ["bays", "depot"])


def test_declined_words_dont_return_under_another_tag(acme):
    note = steps.company_note(acme, BAY)
    declined = steps.propose(acme, acme.support, CLEAN, note=note["id"])
    steps.decline(acme, declined)

    again = steps.propose(acme, acme.support, CLEAN, note=note["id"], tags=["depot"])

    assert again["id"] == declined["id"]


@pytest.mark.parametrize("kind", [{}, {"assignee": "sales"}, {"path": "bays.md"}])
def test_a_reworded_item_shows_both_wordings_to_those_who_decide(acme, browser, kind):
    item = steps.propose(acme, acme.support.start(), BAY, **kind)
    press(browser, opened(browser, item), text=CLEAN)
    made = Proposal.objects.get().made
    history = f"/admin/{made.type_name}s/{made.id}/history/"

    reopened = words_on(opened(browser, item))

    assert f"As approved {CLEAN}" in reopened
    assert BAY in reopened
    assert f"As proposed: {BAY}" in words_on(browser.get(history))
    assert "It was reworded first." in words_on(acme.member.browser().get(history))
    assert BAY not in words_on(acme.member.browser().get(history))


def test_an_approved_note_has_full_confidence(acme):
    assert steps.approve(acme, steps.propose(acme, acme.support.start(), BAY))["confidence"] == 1


def test_overview_counts_what_the_inbox_does(acme, browser):
    oldest = recommend(acme.support.start())
    recommend(acme.support.start(outside=True), "Open on Sundays")

    page = browser.get(url("overview"))

    assert "2 waiting for a decision" in words_on(page)
    assert url("action", oldest.id) in page.text
    assert "2 left" in words_on(browser.get(url("index")))


def test_an_approved_action_is_listed_in_the_inbox_until_it_is_applied(acme, browser):
    action = recommend(acme.support.start())

    decide(browser, action, "approved")
    assert action.title in words_on(browser.get(url("index")))
    steps.propose(acme, acme.support.start(), BAY)
    assert action.title in words_on(browser.get(url("index")))

    decide(browser, action, "applied")
    assert action.title not in words_on(browser.get(url("index")))


def test_a_handovers_button_says_whether_the_task_will_be_done(acme, browser):
    old = ok(acme.support.start().post("tasks", title="Quote 12 desks"))
    item = ok(acme.support.start().post("proposals", assignee="sales", task=old["id"]))
    page = opened(browser, item)

    assert "Hand over as information, not to be done" in words_on(page)
    assert "Hand over, to be done" in words_on(press(browser, page, checked="on"))


def test_a_person_hands_a_task_over_from_its_page(acme, browser):
    task = ok(acme.support.start().post("tasks", title="Quote 12 desks"))
    address = url("hand_over_task", task["id"])
    assert address in browser.get(url("task", task["id"])).text

    page = browser.post(address, {"assignee": "sales", "version": 1}, follow=True)

    assert "Handed over to sales. sales gets it only as information" in words_on(page)
    assert Task.objects.get().agent.slug == "sales"


def test_a_ticked_rewording_first_shows_its_invisible_characters(acme):
    item = ok(acme.sales.post("proposals", text="Quote in euros."))
    sent = {"decision": "approve", "version": 1, "checked": "on", "text": "Quote in\u200b pounds."}

    stopped = acme.manager.browser().post(f"/admin/review/{item['id']}/", sent)

    assert "U+200B" in stopped.text
    assert 'form="review" name="revealed"' in " ".join(stopped.text.split())
    assert not stopped.context["form"]["checked"].value()
