"""The checks that the other browser tests rely on notice what they should."""

import pytest

from tests.browser.chromium import PHONE
from tests.browser.inspection import faults
from tests.loopback import LoopbackServer


@pytest.fixture
def show(windows):
    with LoopbackServer(lambda handler: handler.send(200, *served)) as server:
        served = []

        def show_page(body, headers=None):
            head = "<html lang=en><title>Test</title><link rel=icon href=data:,>"
            served[:] = (head + body).encode(), {"Content-Type": "text/html", **(headers or {})}
            page = windows.open(server.url, look=PHONE)
            page.goto("/")
            return page

        yield show_page


def test_console_errors_and_page_errors_are_noticed(show, windows):
    show("<script>console.error('logged'); throw new Error('thrown')</script>")

    logged, thrown = windows.take_problems()
    assert logged.startswith("Console error: logged")
    assert thrown == "Page error: thrown"


def test_a_csp_violation_is_noticed(show, windows):
    show("<script>1</script>", {"Content-Security-Policy": "script-src 'self'"})

    assert "Content Security Policy" in "".join(windows.take_problems())


def test_a_request_to_another_server_is_noticed(show, windows):
    with LoopbackServer(lambda handler: handler.send(200)) as other:
        show(f"<img src={other.url}/pixel>")

    assert windows.take_problems() == [f"Request to another host: {other.url}/pixel"]


def test_overflow_and_a_serious_finding_are_noticed(show):
    page = show("<main style='overflow: hidden'><p style='width: 500px'><button></button></main>")

    assert [fault.split(":")[0] for fault in faults(page)] == ["Beyond the window", "button-name"]
