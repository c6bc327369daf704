"""A form that was opened before another's change never undoes that change unseen."""

import pytest

from tests.cast import ok
from tests.outcomes.page_steps import applied, url
from tests.steps import at, company_note, current, fields_of, listed
from tests.tabs import Tab


def two_tabs(cast, address, holding):
    return [Tab(cast.admin, address, holding=holding) for _ in range(2)]


def test_words_from_one_tab_and_a_tag_from_another_both_stay(acme):
    note = company_note(acme, "Use bay 2.")
    first, second = two_tabs(acme, url("edit_note", note["id"]), "text")
    assert first.send(text="Use bay 4.", project="webshop", expires_at="2999-01-02", importance=5)
    saved = current(acme, note)

    assert not second.send(tags="yard")
    assert "Changed while you were editing" in second.words
    assert "You both changed" not in second.words
    assert second.send()

    kept = ("text", "project", "expires_at", "importance")
    assert fields_of(current(acme, note), *kept, "tags") == (*fields_of(saved, *kept), ["yard"])


def test_a_note_that_both_reworded_says_so_and_keeps_what_was_typed(acme):
    note = company_note(acme, "Use bay 2.")
    first, second = two_tabs(acme, url("edit_note", note["id"]), "text")
    first.send(text="Use bay 4.")

    assert not second.send(text="Use bay 5.", checked="on")

    assert "You both changed: Note." in second.words
    assert second.values["text"] == ["Use bay 5."]
    assert "checked" not in second.values


def test_a_notes_successor_has_the_tags_that_were_added_meanwhile(acme):
    note = company_note(acme, "Use bay 2.")
    tab = Tab(acme.admin, url("supersede_note", note["id"]), holding="text")
    ok(acme.admin.api.patch(at(note), tags=["yard", "lorries"]))

    assert not tab.send(text="Use bay 4.")
    assert tab.send()

    [successor] = listed(acme.admin.api, "company/notes")
    assert fields_of(successor, "text", "tags") == ("Use bay 4.", ["yard", "lorries"])


def test_an_outcomes_words_and_figures_from_two_tabs_all_stay(acme):
    episode = applied(acme, before={"Late": 40, "Lost": 3, "Wrong": 9})
    first, second = two_tabs(acme, url("record_outcome", episode.id), "outcome")
    assert first.send(
        outcome="Fewer were late.",
        metric=["Late", "Lost", "Calls"],
        before=["40", "3", ""],
        after=["25", "", "7"],
    )

    assert not second.send(after=["", "1", ""])
    assert second.send()

    episode.refresh_from_db()
    assert episode.outcome == "Fewer were late."
    assert episode.metrics_before == {"Late": 40, "Lost": 3}
    assert episode.metrics_after == {"Late": 25, "Lost": 1, "Calls": 7}


def test_a_figure_that_both_gave_is_named(acme):
    first, second = two_tabs(acme, url("record_outcome", applied(acme).id), "outcome")
    first.send(after=["25"])

    assert not second.send(after=["26"])

    assert "You both changed: Late." in second.words


def test_an_old_tab_of_an_agents_settings_saves_only_what_was_changed_in_it(acme):
    acme.set_agent("support", applies_own_lessons=True, monthly_token_budget=5)
    first, second = two_tabs(acme, url("agent_settings", "support"), "model")
    assert first.send(applies_own_lessons=None, manager=acme.manager.email, name="Helpdesk")

    assert second.send(model="small", monthly_token_budget="")

    agent = acme.agents["support"]
    agent.refresh_from_db()
    assert (agent.name, agent.manager.email) == ("Helpdesk", acme.manager.email)
    assert not agent.applies_own_lessons
    assert (agent.model, agent.monthly_token_budget) == ("small", None)


def test_an_old_tab_of_the_companys_settings_does_not_bring_back_a_short_retention(acme):
    Tab(acme.admin, url("company"), holding="model").send(transcript_days=1)
    first, second = two_tabs(acme, url("company"), "model")
    assert first.send(transcript_days="", time_zone="Asia/Tokyo")

    assert not second.send(name="")
    assert second.send(name="Acme Ltd")

    acme.company.refresh_from_db()
    company = acme.company
    assert (company.name, company.time_zone) == ("Acme Ltd", "Asia/Tokyo")
    assert company.transcript_days is None


def test_an_ai_key_is_not_saved_for_an_address_that_its_sender_has_not_seen(acme):
    first, second = two_tabs(acme, url("company"), "model")
    first.send(base_url="https://models.example/v1")

    assert not second.send(ai_key="throw-away")
    assert second.values["base_url"] == ["https://models.example/v1"]
    assert second.send(ai_key="throw-away")


@pytest.mark.parametrize("route", ["edit_note", "supersede_note"])
def test_a_form_that_is_up_to_date_reports_no_one_elses_change(acme, route):
    tab = Tab(acme.admin, url(route, company_note(acme, "Use bay 2.")["id"]), holding="text")

    assert not tab.send(text="x" * 2001)

    assert "Changed while" not in tab.words
