"""A reflected note follows a corrected outcome at once, and undoing never brings back the old."""

import pytest

from tests.cast import ok
from tests.outcomes.steps import (
    CLAIM,
    conclude,
    concluded,
    episode_now,
    measured,
    nothing_is_new,
    put_back,
    reflect,
    report,
    roll_back,
    withdraw,
)
from tests.oversight.pages import words_on
from tests.steps import at, check, current, found, now, unmarked

OLD, NEW = "fell from 40 to 25", "rose from 40 to 55"


@pytest.fixture
def episode(acme, working, model):
    episode = measured(acme, working)
    conclude(model)
    reflect(acme)
    assert OLD in concluded(acme)[0]["text"]
    return episode


def correct(api, episode):
    ok(report(api, episode, metrics_after={"late": 55}))


def test_the_figures_follow_with_no_model_and_no_worker(acme, episode, model):
    asked = len(model.requests)

    correct(acme.manager.api, episode)

    [note] = concluded(acme)
    assert NEW in note["text"] and CLAIM not in note["text"] and note["trust"] == "own"
    assert OLD not in acme.support.context()["text"] + " ".join(found(acme.support, "courier"))
    assert len(model.requests) == asked


def test_a_correction_in_words_alone_drops_the_claim(acme, working, episode):
    ok(report(working, episode, "It was the weather."))

    [note] = concluded(acme)
    assert CLAIM not in note["text"] and "It was the weather." in note["text"]


def test_a_late_report_on_the_correction_marks_the_note(acme, episode):
    began, session = now(), acme.support.start()
    correct(session, episode)

    session.read_outside(at=began)

    assert NEW not in unmarked(acme.support.context())


def test_withdrawing_the_correction_returns_the_note_with_its_claim(acme, episode):
    before, session = acme.support.context()["text"], acme.support.start()
    correct(session, episode)
    after = acme.support.context()["text"]

    withdraw(acme, session)

    assert acme.support.context()["text"] == before and nothing_is_new(acme)
    put_back(acme, session)
    assert acme.support.context()["text"] == after


def test_a_note_that_was_out_meanwhile_comes_back_with_the_new_figures(acme, working, episode):
    [note] = concluded(acme)
    withdraw(acme, note)
    correct(working, episode)

    put_back(acme, note)

    assert NEW in current(acme, note)["text"]


def test_a_run_that_was_out_meanwhile_comes_back_with_the_new_figures(acme, working):
    episode = measured(acme, working)
    roll_back(acme, run := reflect(acme))
    correct(working, episode)

    put_back(acme, run)

    assert NEW in concluded(acme)[0]["text"]


def test_undoing_an_agents_rewording_doesnt_bring_back_the_old_figures(acme, working, episode):
    [note], session = concluded(acme), acme.support.start()
    ok(session.patch(at(note), text="Couriers matter."))
    correct(working, episode)

    withdraw(acme, session)

    assert NEW in current(acme, note)["text"]
    put_back(acme, session)
    assert current(acme, note)["text"] == "Couriers matter."


def test_a_persons_note_stays_and_whoever_corrects_the_outcome_is_told(acme, episode):
    note = check(acme, concluded(acme)[0])
    form = {"outcome": "It was the weather.", "version": episode_now(acme, episode)["version"]}

    page = acme.manager.browser().post(
        f"/admin/episodes/{episode['id']}/outcome/", form, follow=True
    )

    assert "1 note drawn from it didn" in page.text, words_on(page)
    assert current(acme, note)["text"] == note["text"]
