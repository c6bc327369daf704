"""Some of an item's words are other people's, so repeating them owes nothing to the item."""

from tests.cast import ok
from tests.outcomes.steps import decide, measured, recommend
from tests.oversight import pages, working
from tests.sources.steps import add
from tests.steps import found


def test_a_user_who_names_a_source_keeps_their_standing(acme):
    title = "Standard terms of carriage for northern freight customers"
    add(acme, "Pallets are wrapped twice.", title=title)
    reader = acme.support.start()
    assert found(reader, "Pallets", types=["source"])

    assert working.say(reader, f"Send me the {title} by post.", role="user")["trust"] == "own"


def test_a_persons_reason_for_rejecting_a_marked_action_marks_nothing(acme):
    reason = "We never change couriers during the winter peak season."
    action = recommend(acme.support.start(outside=True), "Change the courier")
    ok(decide(acme.manager.api, action, "rejected", reason=reason))
    reader = acme.support.start()
    assert reason in reader.get(f"actions/{action['id']}").text

    assert reader.save(reason)["trust"] == "own"


def test_withdrawing_an_episode_ticks_no_copy_of_its_action(acme):
    title = "Move all Zanzibar freight to the northern gate before noon each day"
    episode = measured(acme, acme.support.start(), title, outcome="Delays fell.")
    reader = acme.support.start()
    assert found(reader, "Zanzibar", types=["episode"])
    copy = reader.save(f"{title}.")

    preview = acme.admin.browser().get(f"/admin/episodes/{episode['id']}/withdraw/")

    assert pages.offered_on(preview) == {copy["id"]: False}
