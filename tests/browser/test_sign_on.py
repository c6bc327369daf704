"""Single sign-on against a real OpenID Connect provider on loopback."""

import pytest
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

from memory.models import Note
from tests.browser.chromium import PHONE, button, follow, link
from tests.browser.inspection import inspect
from tests.steps import later

pytestmark = [pytest.mark.django_db(transaction=True)]

# The provider's own page names a stylesheet here.
CDN = "https://cdn.jsdelivr.net/"
TYPED = "Refunds over £200 need approval.\n返品 <b>& more</b>"


@pytest.fixture
def provider(acme, settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    ada = User(sub="ada", claims={"email": acme.admin.email, "email_verified": True})
    with run_server_in_thread(user_claims=[ada]) as server:
        host = f"127.0.0.1:{server.server_port}"
        settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [host]
        yield f"http://{host}"


@pytest.fixture
def window(site, windows, provider, settings):
    settings.MINUTEBOOK_URL = site
    windows.elsewhere = (f"{provider}/", CDN)
    windows.error_pages.add(f"{provider}/favicon.ico")

    def open_window(signed_in=None):
        page = windows.open(site, signed_in, look=PHONE)
        page.context.route(f"{CDN}**", lambda route: route.fulfill(content_type="text/css"))
        return page

    return open_window


def sign_on(page):
    button(page, "ada").first.click()


def test_an_admin_requires_sign_on_and_confirms_with_it_without_losing_their_words(
    acme, provider, window
):
    page = window(acme.admin.browser())
    page.goto("/admin/settings/sign-on/")
    page.get_by_label("Issuer URL").fill(provider)
    page.get_by_label("Client ID").fill("minutebook")
    page.get_by_label("Client secret").fill("secret")
    follow(button(page, "Save"))
    follow(button(page, "Try it now"))
    sign_on(page)
    follow(button(page, "Require single sign-on"))
    expect(page.get_by_role("heading", name="Single sign-on is required")).to_be_visible()

    # On another computer, they sign in with no password.
    note = acme.support.save("Refunds need approval.")
    page = window()
    page.goto(f"/admin/notes/{note['id']}/edit/")
    follow(link(page, "Use single sign-on"))
    follow(page.get_by_role("button", name="Continue with"))
    sign_on(page)
    page.get_by_label("Note", exact=True).fill(TYPED)
    page.get_by_label("I checked this").check()

    with later(minutes=31):
        follow(button(page, "Save changes"))
        expect(page.get_by_label("Password for")).to_have_count(0)
        inspect(page, "confirm-by-sign-on")
        with page.context.expect_page() as opened:
            button(page, "Confirm with single sign-on").click()
        expect(opened.value.get_by_role("heading", name="Authorize Client")).to_be_visible()
        assert Note.objects.get().version == 1

        with page.expect_navigation():
            sign_on(opened.value)

    assert list(Note.objects.values_list("text", "trust")) == [(TYPED, "trusted")]
