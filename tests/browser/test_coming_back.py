"""Going back to an answer, and saving from a tab that has fallen behind."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, button, follow, link
from tests.browser.inspection import inspect
from tests.steps import current, fields_of

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.parametrize("look", [DESKTOP, PHONE], ids=["desktop", "phone"]),
]


def test_an_answer_is_still_there_after_opening_a_citation(acme, model, site, windows, look):
    acme.support.save("Returns go to bay 4.")
    model.answer = lambda _: {"answer": "To the fourth bay [1].", "citations": [1]}
    page = windows.open(site, acme.member.browser(), look=look)
    page.goto("/admin/ask/")
    page.get_by_label("Your question").fill("Where do returns go?")
    follow(button(page, "Ask"))

    follow(link(page, "[1]"))
    page.go_back()
    page.reload()

    expect(page.get_by_role("region", name="The answer")).to_contain_text("To the fourth bay")
    assert len(model.requests) == 1
    inspect(page, f"ask-again-{page.viewport_size['width']}")


def test_a_stale_edit_shows_the_other_change_and_what_is_invisible(acme, site, windows, look):
    note = acme.support.save("Use bay 2.")
    first, second = (windows.open(site, acme.admin.browser(), look=look) for _ in range(2))
    for page in (first, second):
        page.goto(f"/admin/notes/{note['id']}/edit/")
    first.locator("[name=text]").fill("Use bay 4.")
    follow(button(first, "Save changes"))

    second.get_by_label("Tags").fill("ya\u200brd")
    second.get_by_label("I checked this").check()
    follow(button(second, "Save changes"))
    expect(second.get_by_role("heading", name="Invisible characters")).to_be_visible()
    expect(second.get_by_role("heading", name="Changed while you were editing")).to_be_visible()
    inspect(second, f"stale-edit-{second.viewport_size['width']}")
    second.get_by_label("Tags").fill("yard")
    follow(button(second, "Save changes"))

    assert fields_of(current(acme, note), "text", "tags") == ("Use bay 4.", ["yard"])
