"""No tick covers an invisible character that the person hasn't been shown."""

import pytest

from tests.outcomes.page_steps import applied, recommend, url
from tests.steps import current, give
from tests.tabs import Tab

PASTED = "Use bay\u200b\U000e0041 4."


def require_shown_first(tab, **typed):
    assert not tab.send(checked="on", **typed)
    assert "Invisible characters" in tab.words
    assert "U+200B" in tab.words
    assert "checked" not in tab.values
    again = {name: typed[name] for name in typed.keys() & {"decision"}}
    assert tab.send(checked="on", **again)


@pytest.mark.parametrize("route", ["edit_note", "supersede_note"])
@pytest.mark.parametrize("field", ["text", "tags", "key", "summary", "entities"])
def test_a_ticked_note_shows_them_first(acme, route, field):
    note = acme.support.save("Use bay 2.")

    require_shown_first(Tab(acme.admin, url(route, note["id"]), holding="text"), **{field: PASTED})


def test_other_invisible_characters_are_shown_afresh(acme):
    note = acme.support.save("Use bay 2.")
    tab = Tab(acme.admin, url("edit_note", note["id"]), holding="text")
    tab.send(text=PASTED, checked="on")

    assert not tab.send(text=f"{PASTED}\u200b", checked="on")
    assert current(acme, note)["version"] == 1


def test_those_that_the_page_already_shows_need_no_second_look(acme):
    note = acme.support.save(PASTED, tags=[PASTED, "yard"])
    tab = Tab(acme.admin, url("edit_note", note["id"]), holding="text")

    assert "U+200B" in tab.words
    assert tab.send(checked="on")


def test_a_lesson_saved_from_feedback_shows_them_first(acme):
    address = url("save_as_lesson", give(acme.manager.api)["id"])

    require_shown_first(Tab(acme.admin, address, holding="text"), text=PASTED)


@pytest.mark.parametrize("typed", [{"outcome": PASTED}, {"metric": [PASTED], "after": ["2"]}])
def test_an_outcome_shows_them_first(acme, typed):
    tab = Tab(acme.admin, url("record_outcome", applied(acme).id), holding="outcome")

    require_shown_first(tab, **typed)


def test_an_applied_actions_figures_show_them_first(acme):
    tab = Tab(acme.admin, url("action", recommend(acme.support.start()).id), holding="metric")

    require_shown_first(tab, decision="applied", metric=[PASTED], before=["2"])
