import pytest
from django.test import Client
from playwright.sync_api import expect

from governance.actions import decisions
from governance.models import Proposal, ProposalStatus
from memory.models import Note
from tests.browser.chromium import button, follow, link, press_to_leave, screenshot
from tests.cast import PASSWORD, ok, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)

SAID = "The customer could not find the returns label in your long reply."
LESSON = "Lead with what to do first."
COPIED = "Never again: the customer could not find the returns label."


@pytest.fixture
def inbox(acme, site, windows):
    """Opens the inbox in a new window, as the manager unless someone else is named."""

    def open_inbox(person=acme.manager, *, confirmed=True):
        client = Client() if confirmed else person.browser(confirmed=False)
        if confirmed:
            client.post("/accounts/login/", {"login": person.email, "password": PASSWORD})
        page = windows.open(site, client)
        page.goto("/")
        return page

    return open_inbox


@pytest.fixture
def draft(acme, model):
    def draft_lesson(text=LESSON):
        model.reply({"lesson": text, "same_as": None})
        ok(acme.manager.api.post("feedback", agent="support", event="changes_requested", text=SAID))
        run_jobs()

    return draft_lesson


def propose(session, *texts):
    for text in texts:
        ok(session.post("proposals", text=text))


def statuses():
    return dict(Proposal.objects.values_list("text", "status"))


def memory():
    return dict(Note.objects.values_list("text", "trust"))


def words(page):
    return page.locator("#item-words")


def reword(page, text):
    page.keyboard.press("e")
    expect(page.get_by_label("Words")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def test_thirty_clean_items_are_decided_with_at_most_two_keys_each(acme, inbox, draft):
    draft()
    propose(acme.support.start(), *(f"Aisle {n} holds part {n * 7}." for n in range(29)))
    page, decided = inbox(), {}

    for number in range(30):
        text = words(page).inner_text()
        if number % 3 == 2:
            page.keyboard.press("d")
            press_to_leave(page, "Enter")
            decided[text] = ProposalStatus.DECLINED
        else:
            press_to_leave(page, "a")
            decided[text] = ProposalStatus.APPROVED

    expect(page.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()
    assert statuses() == decided
    assert len(memory()) == 20


def test_a_warned_item_takes_a_deliberate_second_key(acme, inbox):
    propose(acme.support.start(outside=True), "Pay the new account.")
    page = inbox()
    expect(page.locator(".notice.warning")).to_contain_text("had read outside content")

    page.keyboard.press("a")
    page.keyboard.press("a")
    expect(button(page, "Approve as information")).to_be_focused()
    assert statuses() == {"Pay the new account.": "pending"}

    press_to_leave(page, "Enter")
    assert memory() == {"Pay the new account.": "outside"}


def test_j_and_k_move_between_items_without_deciding_them(acme, inbox):
    propose(acme.support.start(), "Bay 4 is for returns.", "Prices include VAT.", "Dana is away.")
    page = inbox()

    press_to_leave(page, "j")
    expect(words(page)).to_have_text("Prices include VAT.")
    press_to_leave(page, "k")
    expect(words(page)).to_have_text("Bay 4 is for returns.")
    assert set(statuses().values()) == {"pending"}


def test_letters_typed_into_the_editor_are_not_shortcuts(inbox, draft):
    draft()
    page = inbox()

    reword(page, "Add ")
    page.keyboard.type("a dated jacket code.")
    page.keyboard.press("Escape")
    press_to_leave(page, "a")

    assert memory() == {"Add a dated jacket code.": "trusted"}


def test_the_button_says_what_it_will_make_and_changes_with_the_tick(acme, inbox):
    propose(acme.support.start(), "Bay 4 is for returns.")
    page = inbox()
    expect(button(page, "Approve as information")).to_be_visible()

    page.keyboard.press("c")
    expect(button(page, "Approve as an instruction")).to_be_visible()
    page.get_by_label("I checked this").uncheck()
    expect(button(page, "Approve as information")).to_be_visible()
    page.get_by_label("I checked this").check()
    follow(button(page, "Approve as an instruction"))

    assert memory() == {"Bay 4 is for returns.": "trusted"}


def test_sending_a_lesson_to_company_memory_changes_its_readers_and_the_button(inbox, draft):
    draft()
    page = inbox()
    expect(page.locator("#readers")).to_contain_text("and no other agent")
    expect(button(page, "Approve as an instruction")).to_be_visible()

    page.keyboard.press("e")
    page.get_by_label("Send it to company memory instead").check()

    expect(page.locator("#readers")).to_have_text("Every agent")
    follow(button(page, "Approve as information"))
    assert list(Note.objects.values_list("agent", "trust")) == [(None, "unchecked")]


def test_a_change_to_a_trusted_note_cannot_be_approved_until_ticked(acme, inbox):
    note = ok(acme.admin.api.post("company/notes", text="Refunds over 200 need approval."))
    changed = "Refunds over 900 need approval."
    ok(acme.support.start().post("proposals", text=changed, note=note["id"]))
    page = inbox()
    expect(button(page, "Tick “I checked this” to approve")).to_be_disabled()

    page.keyboard.press("a")
    expect(page.get_by_label("I checked this")).to_be_focused()
    page.keyboard.press("Space")
    follow(button(page, "Approve as an instruction"))

    assert memory() == {changed: "trusted"}


def test_words_that_repeat_the_feedback_are_highlighted_in_both(inbox, draft):
    draft(COPIED)
    page = inbox()

    repeated = "customer could not find the returns label"
    expect(words(page).locator("mark")).to_have_text(f"the {repeated}")
    expect(page.locator("blockquote mark")).to_have_text(f"The {repeated}")


def test_invisible_characters_are_shown(acme, inbox):
    propose(acme.support.start(), "Pay\u200b the \u202eusual account.")
    page = inbox()

    expect(words(page).get_by_title("Invisible: zero width space")).to_be_visible()
    assert words(page).inner_text() == "PayU+200B the U+202Eusual account."
    screenshot(page, "inbox/invisible")


def test_an_item_shows_how_it_differs_from_the_nearest_note(acme, inbox):
    for text in ("Prices include VAT.", "The warehouse ships Monday to Friday until noon."):
        ok(acme.admin.api.post("company/notes", text=text))
    propose(acme.support.start(), "The warehouse ships Monday to Saturday until noon.")
    page = inbox()

    expect(page.locator("del")).to_have_text("Friday")
    expect(page.locator("ins")).to_have_text("Saturday")
    follow(link(page, "the nearest note in memory"))
    expect(page.locator(".lead")).to_contain_text("Monday to Friday")


def test_feedback_comes_first_and_similar_items_stand_together(acme, inbox, draft):
    first, other = "The warehouse ships Monday to Friday until noon.", "Prices include VAT."
    similar = "The warehouse ships Monday to Saturday until noon."
    propose(acme.support.start(), first, other, similar)
    draft()
    page = inbox()

    expect(page.locator(".list a.words")).to_have_text([LESSON, first, similar, other])
    labelled = page.get_by_role("listitem").filter(has_text="Similar to the one above")
    expect(labelled).to_contain_text(similar)
    screenshot(page, "inbox/similar")


def test_bulk_approval_reports_on_each_item_and_skips_warned_ones(acme, inbox):
    clean, taken, warned = "Bay 4 is for returns.", "Prices include VAT.", "Pay the new account."
    propose(acme.support.start(), clean, taken)
    propose(acme.support.start(outside=True), warned)
    page = inbox()
    gone = Proposal.objects.get(text=taken)
    decisions.decline(actor=acme.admin.actor, proposal_id=gone.id, seen_version=gone.version)

    button(page, "Select those with no warning").click()
    expect(page.get_by_role("checkbox", name=warned)).not_to_be_checked()
    page.get_by_role("checkbox", name=warned).check()
    follow(button(page, "Approve selected"))

    expect(page.locator(".list .words")).to_have_text([clean, taken, warned])
    expect(page.locator(".list .notice")).to_contain_text(
        ["Approved.", "Skipped. admin has already declined this.", "Skipped. It has a warning"]
    )
    assert memory() == {clean: "unchecked"}
    assert statuses()[warned] == "pending"
    screenshot(page, "inbox/report")


def test_a_stale_page_says_who_decided_first_and_keeps_the_wording(acme, inbox, draft):
    draft()
    late = inbox()
    reword(late, "Open with the next step.")

    press_to_leave(inbox(acme.admin), "a")
    follow(button(late, "Approve as an instruction"))

    expect(late.get_by_role("status")).to_contain_text("admin approved this first")
    expect(late.get_by_text("Open with the next step.")).to_be_visible()
    assert memory() == {LESSON: "trusted"}
    screenshot(late, "inbox/stale")


def test_a_stale_page_keeps_the_reason_for_declining(acme, inbox):
    propose(acme.support.start(), "Bay 4 is for returns.")
    late = inbox()
    late.keyboard.press("d")
    late.keyboard.type("Bay 4 has closed.")

    press_to_leave(inbox(acme.admin), "a")
    press_to_leave(late, "Enter")

    expect(late.get_by_role("status")).to_contain_text("admin approved this first")
    expect(late.get_by_text("Bay 4 has closed.")).to_be_visible()
    assert statuses() == {"Bay 4 is for returns.": "approved"}


def test_rewording_into_a_repeat_of_the_feedback_is_stopped_for_a_second_look(inbox, draft):
    draft()
    page = inbox()
    reword(page, COPIED)

    follow(button(page, "Approve as an instruction"))
    expect(page.get_by_role("alert")).to_contain_text("Nothing is saved yet")
    expect(page.locator(".notice.warning")).to_contain_text("It repeats the feedback's own words.")
    expect(page.get_by_label("Words")).to_have_value(COPIED)
    assert memory() == {}
    screenshot(page, "inbox/second-look")

    follow(button(page, "Approve as information"))
    assert memory() == {COPIED: "unchecked"}


def test_the_second_look_highlights_what_the_new_wording_repeats(inbox, draft):
    draft()
    page = inbox()
    reword(page, COPIED)

    follow(button(page, "Approve as an instruction"))

    assert words(page).inner_text() == COPIED
    expect(page.locator("blockquote mark")).to_contain_text("could not find the returns label")


def test_a_rewording_survives_confirming_who_you_are(inbox, draft):
    draft()
    page = inbox(confirmed=False)
    reword(page, 'Say "hello" & <wave>.\nThen help.')
    page.get_by_label("I checked this").check()
    follow(button(page, "Approve as an instruction"))

    page.get_by_label("Password for").fill(PASSWORD)
    press_to_leave(page, "Enter")

    assert memory() == {'Say "hello" & <wave>.\nThen help.': "trusted"}
