"""What every page must pass: it fits its window, and axe-core finds nothing serious."""

from axe_playwright_python.base import AXE_SCRIPT

from tests.browser.chromium import screenshot

_DEFINE_LOADER = f"window.loadAxe = function () {{ {AXE_SCRIPT}\n}}; undefined"
_SERIOUS_FINDINGS = """async () => {
    // Preloading parses every stylesheet again, for rules that are off or never serious.
    const options = { resultTypes: ["violations"], preload: false, rules: {} };
    // Nor is any time spent on a rule whose findings would be dropped below.
    for (const { id, impact } of axe._audit.rules) {
        if (["minor", "moderate"].includes(impact)) options.rules[id] = { enabled: false };
    }
    const { violations } = await axe.run(options);
    return violations
        .filter((found) => ["serious", "critical"].includes(found.impact))
        .map((found) => `${found.id}: ${found.nodes[0].html} ${found.nodes[0].failureSummary}`);
}"""
# Measuring each box too finds what a clipping ancestor would keep out of scrollWidth.
_OVERFLOW = """() => {
    const { clientWidth, scrollWidth } = document.documentElement;
    const beyond = [...document.querySelectorAll("main *")]
        // What is inside `.scrolls`, such as a wide table, is meant to be scrolled to.
        .filter((box) => box.checkVisibility() && !box.matches(".scrolls *"))
        .filter((box) => box.getBoundingClientRect().right > clientWidth + 1)
        .map((box) => `Beyond the window: ${box.outerHTML.slice(0, 120)}`);
    const wide = scrollWidth > clientWidth ? [`The page is ${scrollWidth} px wide`] : [];
    return [...wide, ...beyond.slice(0, 3)];
}"""


def faults(page):
    if not page.evaluate("document.fonts.ready.then(() => 'loadAxe' in window)"):
        page.evaluate(_DEFINE_LOADER)
        # The window's later pages then get axe-core without it being sent and compiled again.
        page.add_init_script(_DEFINE_LOADER)
    page.evaluate("window.axe ? undefined : loadAxe()")
    return page.evaluate(_OVERFLOW) + page.evaluate(_SERIOUS_FINDINGS)


def inspect(page, name):
    """Save the page as screenshots/WIDTH/NAME.png, and fail if it has a fault."""
    found = faults(page)
    screenshot(page, f"{page.viewport_size['width']}/{name}")
    assert not found, "\n".join(found)
    prefers_dark = page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark(page) == prefers_dark


def is_dark(page):
    return page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
