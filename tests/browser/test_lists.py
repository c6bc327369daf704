"""Lists, and the words that a person has typed, as a browser has them."""

import pytest
from playwright.sync_api import expect

from memory.models import Note
from tests.browser.chromium import DESKTOP, PHONE, button, follow, link
from tests.browser.inspection import inspect
from tests.cast import PASSWORD, ok
from tests.outcomes.steps import apply, recommend
from tests.steps import at, company_note, propose

pytestmark = [pytest.mark.django_db(transaction=True)]
MINE = "Refunds take six days."


@pytest.mark.parametrize("look", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_selected_notes_are_retagged_and_the_list_keeps_its_search(acme, site, windows, look):
    for text in ("Refunds take five days.", "Refunds need a receipt.", "Prices include tax."):
        company_note(acme, text)
    page = windows.open(site, acme.manager.browser(), look=look)
    page.goto("/admin/company-memory/?q=refunds")
    expect(button(page, "Change tags")).to_be_disabled()

    page.get_by_label("Select every row on this page").check()
    inspect(page, "list-selected")
    follow(button(page, "Change tags"))
    page.get_by_label("Add these tags").fill("money")
    inspect(page, "change-several")
    follow(button(page, "Change tags"))

    expect(page.get_by_text("2 notes were given new tags.")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("refunds")
    assert Note.objects.filter(tags=["money"]).count() == 2


def editing(acme, site, windows, **options):
    note = company_note(acme, "Refunds take five days.")
    page = windows.open(site, acme.manager.browser(**options))
    page.goto(f"/admin/notes/{note['id']}/edit/")
    page.get_by_label("Note", exact=True).fill(MINE)
    return note, page, page.url


def test_typed_words_outlast_a_link_and_go_once_they_are_saved(acme, site, windows):
    _, page, form = editing(acme, site, windows)

    follow(link(page.get_by_role("navigation", name="Main"), "Agents"))
    page.goto(form)
    expect(page.get_by_label("Note", exact=True)).to_have_value(MINE)
    inspect(page, "typed-earlier")
    follow(button(page, "Save changes"))

    page.goto(form)
    expect(page.get_by_text("You typed here earlier")).to_have_count(0)


def test_typed_words_outlast_going_back_from_a_wrong_password(acme, site, windows):
    _, page, form = editing(acme, site, windows, confirmed=False)
    page.get_by_label("I checked this").check()
    follow(button(page, "Save changes"))
    page.get_by_label("Password for").fill(f"not {PASSWORD}")
    follow(button(page, "Confirm and continue"))

    follow(button(page, "Go back"))

    assert page.url == form
    expect(page.get_by_label("Note", exact=True)).to_have_value(MINE)


def test_typed_words_outlast_signing_in_again(acme, site, windows):
    _, page, _ = editing(acme, site, windows)
    page.context.clear_cookies(name="sessionid")

    follow(button(page, "Save changes"))
    page.locator("[name=login]").fill("manager@acme.example")
    page.locator("[name=password]").fill(PASSWORD)
    follow(button(page, "Sign in"))

    expect(page.get_by_label("Note", exact=True)).to_have_value(MINE)


def test_typed_words_are_set_aside_if_somebody_has_changed_the_note(acme, site, windows):
    note, page, form = editing(acme, site, windows)
    ok(acme.admin.api.patch(at(note), text="Refunds take a week."))

    page.goto(form)

    expect(page.get_by_label("Note", exact=True)).to_have_value("Refunds take a week.")
    expect(page.locator(".notice blockquote")).to_have_text(MINE)


def test_confirming_the_decision_logs_export_says_that_it_is_downloading(acme, site, windows):
    apply(acme, recommend(acme.support.start(), "Change the courier"))
    page = windows.open(site, acme.admin.browser(confirmed=False))
    page.goto("/admin/decisions/")
    follow(link(page, "Export all as CSV"))
    page.get_by_label("Password for").fill(f"not {PASSWORD}")
    follow(button(page, "Confirm and continue"))
    page.get_by_label("Password for").fill(PASSWORD)

    with page.expect_download():
        button(page, "Confirm and continue").click()

    expect(page.get_by_role("heading", name="Downloading")).to_be_visible()
    follow(button(page, "Back to where you were"))
    expect(page.get_by_role("heading", name="Decision log")).to_be_visible()


def test_a_choice_comes_back_with_its_words_and_only_for_the_same_session(acme, site, windows):
    first, second = (acme.support.start().session for _ in range(2))
    page, tab = windows.open(site, acme.manager.browser()), "/admin/agents/support/feedback/"
    page.goto(f"{tab}?session={first}")
    page.get_by_label("It was poor").check()
    page.get_by_label("Your feedback").fill("Too slow.")

    page.goto(f"{tab}?session={second}")
    expect(page.get_by_label("Your feedback")).to_have_value("")

    page.goto(f"{tab}?session={first}")
    expect(page.get_by_label("Your feedback")).to_have_value("Too slow.")
    expect(page.get_by_label("It was poor")).to_be_checked()


def test_a_proposal_whose_rewording_is_kept_cant_be_approved_in_bulk(acme, site, windows):
    reworded, other = (propose(acme, acme.sales, text) for text in ("Be brief.", "Quote in euros."))
    page = windows.open(site, acme.manager.browser())
    page.goto(f"/admin/review/{reworded['id']}/")
    page.keyboard.press("e")
    page.get_by_label("Words", exact=True).fill("Be thorough.")

    page.goto(f"/admin/review/{other['id']}/")

    expect(page.locator(f"input[name=item][value^='{reworded['id']}']")).to_be_disabled()
    page.goto(f"/admin/review/{reworded['id']}/")
    expect(page.get_by_label("Words", exact=True)).to_have_value("Be thorough.")
