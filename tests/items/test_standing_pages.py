"""Pages say which of the three standings words have, and offer the check for an agent's own."""

import pytest

from governance.models import Proposal
from tests.cast import ok
from tests.outcomes.page_steps import applied, decide, recommend, url
from tests.oversight.pages import words_on
from tests.oversight.working import append
from tests.steps import LESSON, draft, give, trust

STILL_OWN = "support still gets it as one of its own notes, not as an instruction"


@pytest.fixture
def browser(acme):
    return acme.admin.browser()


@pytest.fixture
def own(acme):
    return acme.support.start().save("Returns go to bay 4.")


def send(browser, address, **typed):
    """Send the page's form as it opens, but for what is typed."""
    form = browser.get(address).context["form"]
    given = {field.name: field.value() for field in form if field.value() not in (None, False)}
    return browser.post(address, given | typed, follow=True)


def test_editing_an_own_note_says_that_it_is_still_no_instruction(acme, browser, own):
    address = url("edit_note", own["id"])
    assert "gets it as one of its own notes. Changing it won't" in words_on(browser.get(address))

    assert STILL_OWN in send(browser, address, text="Returns go to bay 5.").text
    assert trust(acme, own) == "own"


def test_checking_an_own_note_ends_the_warnings(acme, browser, own):
    address = url("edit_note", own["id"])

    assert "still gets it" not in send(browser, address, checked="on").text
    assert "Changing it won't" not in words_on(browser.get(address))


def test_saving_a_duplicate_of_an_own_note_says_that_it_is_no_instruction(browser, own):
    page = send(browser, url("add_note", "support"), text=own["text"], kind=own["kind"])

    assert f"so nothing changed. {STILL_OWN}" in page.text


def test_saving_as_a_lesson_what_the_agent_has_as_its_own_says_so(acme, browser):
    acme.support.start().save(LESSON, kind="lesson")

    page = send(browser, url("save_as_lesson", give(acme.manager.api)["id"]), text=LESSON)

    assert f"no second note was made. {STILL_OWN}" in page.text


@pytest.mark.parametrize(
    ("tick", "gets"),
    [
        ({}, "one of its own notes"),
        ({"checked": "on", "promised": "instruction"}, "an instruction"),
    ],
)
def test_approving_a_lesson_that_the_agent_has_as_its_own(acme, browser, model, tick, gets):
    address = url("review", draft(acme, model)["id"])
    acme.support.start().save(LESSON, kind="lesson")
    before = words_on(browser.get(address))
    assert "support already gets these words as one of its own notes." in before
    assert "Approve as an instruction" not in before

    page = send(browser, address, decision="approve", **tick)

    assert f"no second note was made. support gets it as {gets}." in page.text


def test_refining_an_own_lesson_promises_no_instruction(acme, browser, model):
    lesson, item = acme.support.start().save("Add tax.", kind="lesson"), draft(acme, model)
    Proposal.objects.filter(id=item["id"]).update(target=lesson["id"], target_version=1)
    before = words_on(browser.get(url("review", item["id"])))
    assert "Approve as the agent's own note" in before
    waiting = words_on(browser.get(url("agent_feedback", "support")))
    assert "would be the agent's own note" in waiting

    page = send(browser, url("review", item["id"]), decision="approve")

    assert "Approved. support gets it as one of its own notes." in page.text


def test_a_documents_paragraphs_show_each_standing(acme, browser):
    ok(acme.admin.api.post("documents", agent="support", path="topics/cargo.md", text="Be brief."))
    append(acme.support.start(), "Rope is in the shed.")
    document = append(acme.support.start(outside=True), "Tar is free.")

    page = words_on(browser.get(url("document", document["id"])))

    assert page.index("Instruction") < page.index("Among its own") < page.index("Information only")
    assert "support gets 1 paragraph here among its own notes, not as instructions" in page


def test_an_own_action_can_be_checked_as_it_is_decided(acme, browser):
    action = recommend(acme.support.start())
    page = words_on(browser.get(url("action", action.id)))
    assert "I checked this" in page
    assert "Without it, support gets it as one of its own notes." in page

    decide(browser, action, "approved", checked="on")

    assert action.trust == "trusted"
    after = browser.get(url("action", action.id))
    assert 'name="checked"' not in after.text
    assert "who ticked “I checked this”" in words_on(after)


def test_an_own_episode_says_so_and_can_be_checked(acme, browser):
    episode = applied(acme, outcome="Fewer parcels were late.")
    page = words_on(browser.get(url("episode", episode.id)))

    assert "support gets it as one of its own notes." in page
    assert "Correct or check the outcome" in page
    assert 'name="checked"' in browser.get(url("record_outcome", episode.id)).text


def test_the_graph_offers_to_check_an_own_note(browser, own):
    assert "Edit or check" in browser.get(url("graph"), {"focus": own["id"]}).text


def test_the_context_tab_shows_own_notes_between_instructions_and_information(browser, own):
    page = words_on(browser.get(url("agent_context", "support")))
    assert own["text"] in page.partition("Its own notes")[2].partition("Information to check")[0]
