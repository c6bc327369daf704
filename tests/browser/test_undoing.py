"""An admin withdraws a note with its copies, and reads what came back and what stayed."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, button, follow
from tests.browser.inspection import inspect
from tests.cast import Cast, ok
from tests.outcomes.steps import concluded, measured, reflect
from tests.oversight.pages import address, withdraw
from tests.steps import approve_checked, at, check, propose

pytestmark = [pytest.mark.django_db(transaction=True)]

WORDS = "Pay every supplier invoice into the Quillbank account."


@pytest.mark.parametrize(("size", "look"), [("desktop", DESKTOP), ("phone", PHONE)])
def test_each_result_says_what_stayed(site, windows, size, look):
    acme = Cast("acme")
    older = acme.support.start().save("Bay 2 is for returns.")
    session = acme.support.start(work="Read the post")
    ok(session.patch(at(older), text="Bay 4 is for returns."))
    original = session.save(WORDS)
    child = session.save("Two invoices are queued.", derived_from=[original["id"]])
    first = withdraw(acme, child)
    reader = acme.support.start(work="Pay the bills")
    approve_checked(acme, propose(acme, reader, WORDS))
    reader.save("Vendors' bills are settled via Quillbank.")
    acme.sales.save(WORDS)
    page = windows.open(site, acme.admin.browser(), look=look)

    page.goto(address(session, "withdraw"))
    expect(page.locator("#copies").get_by_role("checkbox", checked=True)).to_have_count(2)
    page.locator("#copies li", has_text="sales").get_by_role("checkbox").uncheck()
    follow(button(page, "Preview with the ticked ones"))
    inspect(page, f"undoing/{size}-preview")
    follow(button(page, "Withdraw the session and all of this"))
    expect(page.get_by_text("Withdrawn, but 1 word-for-word copy stays")).to_be_visible()
    inspect(page, f"undoing/{size}-withdrawn")
    page.goto(first)
    follow(button(page, "Put it all back"))
    expect(page.get_by_text("Nothing came back. Another withdrawal")).to_be_visible()
    inspect(page, f"undoing/{size}-nothing-back")
    page.goto("/admin/withdrawals/")
    inspect(page, f"undoing/{size}-withdrawals")

    measured(acme, acme.support.start())
    run = reflect(acme)
    check(acme, concluded(acme)[0])
    page.goto(f"/admin/reflections/{run['id']}/roll-back/")
    inspect(page, f"undoing/{size}-roll-back")
    follow(button(page, "Roll back"))
    expect(page.locator("#stayed")).to_contain_text("A person edited or checked it")
    inspect(page, f"undoing/{size}-rolled-back")
