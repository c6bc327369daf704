"""A manager on the demo company, from a waiting action to a rolled-back reflection."""

import pytest
from playwright.sync_api import expect

from config import demo
from governance.models import Membership
from memory.models import Action, Note
from tests.browser.chromium import (
    DESKTOP,
    button,
    follow,
    go_by_menu,
    link,
    press_to_leave,
    screenshot,
)
from tests.browser.inspection import inspect
from tests.browser.sample import MARKUP
from tests.cast import PASSWORD, Api, Person, run_jobs

pytestmark = [pytest.mark.django_db(transaction=True)]

GUARDS = "Add corner guards to desk boxes"
CONCLUDED = f"Result of “{GUARDS}”"
MOTION = "line => getComputedStyle(line).animationName"


def test_a_manager_closes_the_loop_and_works_in_the_graph(site, windows):
    support = Api(demo.load(PASSWORD))
    manager = Person(Membership.objects.get(role="manager"))
    page = windows.open(site, manager.browser(confirmed=False))

    decide_by_keyboard(page)
    run = reflect_and_follow_the_lineage(page)
    assert CONCLUDED in support.start(project="webshop").context(work="damaged desks")["text"]
    work_in_the_panel(page)
    page.goto(run)
    follow(link(page, "Roll back"))
    follow(button(page, "Roll back"))
    expect(button(page, "Put back")).to_be_visible()
    assert CONCLUDED not in support.start(project="webshop").context(work="damaged desks")["text"]

    plain = windows.open(site, manager.browser(), look=DESKTOP | {"java_script_enabled": False})
    plain.goto("/admin/graph/")
    plain.locator("#as-list").get_by_role("link", name="Showing charges early").click()
    expect(plain.get_by_role("list", name="Where it came from")).to_contain_text("assembly fees")
    windows.pages.remove(plain)
    plain.context.close()


def decide_by_keyboard(page):
    page.goto("/admin/")
    follow(
        link(
            page.get_by_role("region", name="Still waiting on you"),
            "Book extra collections for the busy weeks",
        )
    )
    page.keyboard.press("m")
    page.keyboard.press("Tab")
    page.keyboard.type("1,5")
    press_to_leave(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("more than one way")
    inspect(page, "outcomes/apply")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("15")
    press_to_leave(page, "Enter")
    press_to_leave(page, "a")
    page.keyboard.press("d")
    page.keyboard.type("We have none in stock.")
    press_to_leave(page, "Enter")
    decided = Action.objects.order_by("-decided_at")[:3]
    assert [action.status for action in decided] == ["rejected", "approved", "applied"]
    assert decided[2].episode.metrics_before == {"Parcels left overnight": 15}


def reflect_and_follow_the_lineage(page):
    go_by_menu(page, "Reflections")
    follow(button(page, "Reflect now"))
    run_jobs()
    added, run = page.get_by_role("listitem").filter(has_text=CONCLUDED), page.url
    follow(link(added, "See where it came from"))
    expect(link(page.get_by_role("list", name="Where it came from"), GUARDS)).to_have_count(2)
    flow = page.locator("[data-ready] #flows line").first
    assert flow.evaluate(MOTION) == "flow"
    page.emulate_media(reduced_motion="reduce")
    assert flow.evaluate(MOTION) == "none"
    screenshot(page, "outcomes/lineage")
    return run


def work_in_the_panel(page):
    page.goto("/admin/graph/")
    panel = page.get_by_role("region", name="The chosen item")
    page.locator("#stage[data-ready]").wait_for()
    page.get_by_text("The same items as a list").click()
    page.locator("#as-list").get_by_role("link", name="Four in ten").click()
    link(panel, "Decide").click()
    expect(panel).to_contain_text("Check before trusting")
    panel.get_by_label("I checked this").check()
    panel.get_by_role("button", name="Approve as an instruction").click()
    panel.get_by_label("Password").fill(PASSWORD)
    button(panel, "Confirm and continue").click()
    expect(panel).to_contain_text("Every agent gets it as an instruction")
    expect(link(panel, "Checkout survey")).to_be_visible()

    for control, words, save in (
        (link(page, "Add a company note"), "We open at nine.", "Save note"),
        (link(panel, "Edit"), "We open at ten.", "Save changes"),
        (link(panel, "Replace"), MARKUP, "Replace it"),
    ):
        control.click()
        panel.locator("textarea[name=text]").fill(words)
        button(panel, save).click()
        expect(link(panel, "Open its page")).to_be_visible()
        expect(panel).to_contain_text(words)
    expect(panel.get_by_role("list", name="Where it came from")).to_contain_text("We open at ten.")
    assert Note.objects.get(text="We open at ten.").status == "superseded"
    inspect(page, "outcomes/panel")

    # A lone item is drawn in the middle.
    page.goto(f"/admin/graph/?focus={Note.objects.get(text='Quotes are valid for 14 days.').id}")
    page.locator("#stage[data-ready]").wait_for()
    link(panel, "Close").click()
    page.locator("#drawing").click()
    expect(panel).to_contain_text("Quotes are valid for 14 days.")
