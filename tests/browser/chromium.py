"""The installed Chromium, and windows onto one site that note whatever goes wrong in them."""

import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.running import ROOT

SCREENSHOTS = ROOT / "screenshots"
DESKTOP = {"viewport": {"width": 1280, "height": 900}, "color_scheme": "light"}
PHONE = {"viewport": {"width": 390, "height": 844}, "color_scheme": "dark"}

# The headless shell has no tabs or toolbars to draw, so it opens a page in a third of the time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_MISSING = (
    "The browser tests need Chromium. On Debian: apt-get install chromium-headless-shell. "
    "Elsewhere, install Chromium or Chrome, and set CHROMIUM to the path of its program."
)
_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # No page lives long enough to repay optimising its scripts.
    "--js-flags=--no-opt --no-maglev",
    "--no-proxy-server",
]
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))"""


@contextmanager
def launched():
    """Playwright keeps an event loop running in this thread until the block ends."""
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else _PROGRAMS
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.fail(_MISSING, pytrace=False)
    expect.set_options(timeout=20_000)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # The loop is idle between Playwright's calls, so the ORM blocks nothing.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        try:
            yield playwright.chromium.launch(executable_path=program, args=_ARGUMENTS)
        finally:
            # Django gives a thread with a loop its own connections, out of reach once it stops.
            connections.close_all()


class Windows:
    """Each window has its own cookies, as if it were on another person's computer."""

    def __init__(self, browser):
        self.browser = browser
        self.pages = []
        self.problems = []
        # Pages that are meant to answer with an error status, which Chromium logs.
        self.error_pages = set()
        # Starts of the addresses outside the site that a test means to ask for.
        self.elsewhere = ()

    def open(self, site, signed_in=None, *, look=DESKTOP):
        """A blank window, which takes over the sign-in of a `Person.browser()` if given one."""
        context = self.browser.new_context(base_url=site, **look)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("console", self._on_console)
        context.on("weberror", lambda event: self.problems.append(f"Page error: {event.error}"))
        context.on("request", lambda request: self._on_request(site, request.url))
        if signed_in:
            sign_in(context, site, signed_in)
        self.pages.append(context.new_page())
        return self.pages[-1]

    def take_problems(self):
        for page in self.pages:
            page.wait_for_load_state()
            page.evaluate("0")  # Events arrive only during a call.
        problems, self.problems = self.problems, []
        return problems

    def close(self):
        for page in self.pages:
            page.context.close()

    def _on_console(self, message):
        source = message.location["url"]
        meant = source in self.error_pages and message.text.startswith("Failed to load resource")
        if message.type == "error" and not meant:
            self.problems.append(f"Console error: {message.text} ({source})")

    def _on_request(self, site, url):
        if url.startswith(self.elsewhere):
            return
        address = urlsplit(url)
        if address.scheme not in ("data", "blob") and address.netloc != urlsplit(site).netloc:
            self.problems.append(f"Request to another host: {url}")


def sign_in(context, site, client):
    """Take over the sign-in of a test client, or with None be signed out."""
    context.clear_cookies()
    if client:
        cookie = client.cookies[settings.SESSION_COOKIE_NAME]
        context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])


def screenshot(page, name):
    """Save the whole page as screenshots/NAME.png. It is slow, so only if SCREENSHOTS is set."""
    if not os.environ.get("SCREENSHOTS"):
        return
    page.screenshot(path=SCREENSHOTS / (re.sub(r"[^\w/-]+", "-", name) + ".png"), full_page=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def follow(control):
    """Click, and wait until the next page has run its scripts."""
    with control.page.expect_navigation():
        control.click()


def go_by_menu(page, name):
    """Follow an entry of the sidebar, unfolding its group if need be."""
    entry = page.get_by_role("navigation", name="Main").locator("a", has_text=name)
    if not entry.is_visible():
        entry.locator("xpath=ancestor::details/summary").click()
    follow(entry)


def press_to_leave(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
