"""Forms outside the inbox, and the pages that only they lead to."""

import pytest
from playwright.sync_api import expect

from governance.actions.setup import setup_path
from governance.models import Proposal
from tests.browser.chromium import PHONE, button, follow, link
from tests.browser.inspection import inspect
from tests.cast import PASSWORD, ok

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


def test_set_up_explains_a_weak_password_and_then_welcomes(site, windows):
    page = windows.open(site, look={**PHONE, "timezone_id": "Asia/Tokyo"})
    page.goto(setup_path())
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
    page.get_by_label("Company name").fill("Acme")
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Your email").fill("ada@acme.example")

    page.get_by_label("Password").fill("short")
    follow(button(page, "Create company"))
    expect(page.locator(".errorlist")).to_contain_text("too short")
    inspect(page, "setup")

    page.get_by_label("Password").fill(PASSWORD)
    follow(button(page, "Create company"))
    expect(page.get_by_role("heading", name="Welcome. Start with an agent")).to_be_visible()
    inspect(page, "welcome")


def test_a_new_key_and_an_invitation_can_be_copied(acme, site, windows):
    page = windows.open(site, acme.admin.browser(confirmed=False), look=PHONE)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    page.goto("/admin/people/")
    page.get_by_label("Email").fill("new@acme.example")
    follow(button(page, "Invite"))
    inspect(page, "confirm")
    page.get_by_label("Password for").fill(PASSWORD)
    follow(button(page, "Confirm and continue"))
    inspect(page, "invited")
    assert copy(page, "Copy the link") == page.locator("#link").inner_text()

    page.goto("/admin/agents/support/")
    follow(button(page, "Issue a key"))
    inspect(page, "key-issued")
    assert copy(page, "Copy the key") == page.locator("#secret").inner_text()


def test_confirming_an_export_says_that_it_is_downloading_and_leads_back(acme, site, windows):
    page = windows.open(site, acme.admin.browser(confirmed=False))
    page.goto("/admin/export/")
    follow(button(page, "Download"))
    page.get_by_label("Password for").fill(PASSWORD)

    with page.expect_download():
        button(page, "Confirm and continue").click()

    expect(page.get_by_label("Password for")).to_be_hidden()
    follow(button(page, "Back to where you were"))
    expect(button(page, "Download")).to_be_visible()


def test_a_member_proposes_a_note_and_a_change_from_the_pages(acme, site, windows):
    note = ok(acme.admin.api.post("company/notes", text="Bay 2 is for returns."))
    page = windows.open(site, acme.member.browser())

    for address, offer, text in [
        ("/admin/company-memory/", "Propose a note", "Dana is away."),
        (f"/admin/notes/{note['id']}/", "Propose a change", "Bay 4 is for returns."),
    ]:
        page.goto(address)
        follow(link(page, offer))
        page.get_by_label("Note", exact=True).fill(text)
        follow(button(page, "Propose"))

    assert dict(Proposal.objects.values_list("text", "target__text")) == {
        "Dana is away.": None,
        "Bay 4 is for returns.": "Bay 2 is for returns.",
    }


def copy(page, name):
    button(page, name).click()
    expect(button(page, "Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
