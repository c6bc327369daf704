import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, link, press_to_leave, sign_in

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("look", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_folded_entry_is_reached_by_keyboard_without_scripts(acme, site, browser, look):
    with browser.new_context(base_url=site, java_script_enabled=False, **look) as context:
        sign_in(context, site, acme.manager.browser())
        page = context.new_page()
        page.goto("/admin/agents/")
        menu = page.get_by_role("navigation", name="Main")
        expect(link(menu, "Ask")).to_be_hidden()

        link(menu, "Search").focus()
        for key in ("Tab", "Enter", "Tab"):
            page.keyboard.press(key)
        press_to_leave(page, "Enter")

        expect(link(menu, "Ask")).to_have_attribute("aria-current", "page")
        expect(link(menu, "Library")).to_be_visible()
