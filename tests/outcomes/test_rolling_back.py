from itertools import permutations

import pytest

from tests.cast import Cast, ok, run_jobs
from tests.copies import copy_of
from tests.outcomes.steps import (
    begin_reflecting,
    concluded,
    measured,
    nothing_is_new,
    put_back,
    reflect,
    report,
    roll_back,
)
from tests.oversight.pages import as_shown, words_on
from tests.steps import at, check, current, links, texts


def three_runs():
    """Each brought one episode to the same note."""
    cast = Cast("acme")
    working = cast.support.start()
    return cast, [(measured(cast, working, after=n), reflect(cast)) for n in (10, 20, 30)]


def assert_counts(cast, standing):
    if not standing:
        assert concluded(cast) == []
        return
    [note] = concluded(cast)
    assert f"Based on {len(standing)} episode" in note["text"]
    assert note["confidence"] == pytest.approx(0.3 + 0.1 * len(standing))
    derived = {id_ for kind, id_ in links(cast, note) if kind == "derived_from"}
    assert derived == {episode["id"] for episode, _ in standing}


@pytest.mark.parametrize(
    "order",
    list(permutations(range(3))),
)
def test_each_run_rolls_back_alone_and_is_put_back_in_any_order(db, order):
    acme, runs = copy_of(three_runs)
    whole, standing = texts(concluded(acme)), list(runs)

    for number in order:
        assert roll_back(acme, runs[number][1])["status"] == "rolled_back"
        standing.remove(runs[number])
        assert_counts(acme, standing)
    for number in (order[2], order[0], order[1]):
        put_back(acme, runs[number][1])
        standing.append(runs[number])
        assert_counts(acme, standing)

    assert texts(concluded(acme)) == whole
    assert nothing_is_new(acme)


def test_what_was_rolled_back_can_be_reflected_on_again(db):
    acme, runs = copy_of(three_runs)
    roll_back(acme, runs[1][1])
    assert acme.manager.api.post(f"reflections/{runs[1][1]['id']}/roll-back").status_code == 409

    assert [one["effect"] for one in reflect(acme)["notes"]] == ["strengthened"]

    assert_counts(acme, runs)


def test_rolling_a_run_back_brings_back_no_figure_that_has_been_corrected(acme, working):
    episode = measured(acme, working)
    reflect(acme)
    ok(report(working, episode, metrics_after={"late": 50}))

    roll_back(acme, reflect(acme))

    [text] = texts(concluded(acme))
    assert "rose from 40 to 50" in text


def test_an_agents_edit_goes_with_the_note_and_a_persons_stays(acme, working):
    for title in ("Checked", "Reworded", "Edited"):
        measured(acme, working, title)
    run = reflect(acme)
    edited, reworded, checked = concluded(acme)
    ok(working.patch(at(edited), text="Couriers matter."))
    derived = working.save("So ask for quotes.", derived_from=[edited["id"]])
    ok(acme.admin.api.patch(at(reworded), text="Use Swift in winter."))
    check(acme, checked)

    roll_back(acme, run)

    assert texts(concluded(acme)) == ["Use Swift in winter.", checked["text"]]
    assert current(acme, derived)["status"] == "withdrawn"


def test_one_that_is_under_way_goes_no_further(acme, working):
    measured(acme, working)
    run = begin_reflecting(acme)
    for api in (acme.member.api, acme.manager.key(), working):
        assert api.post(f"reflections/{run['id']}/roll-back").status_code == 403
        assert api.post("reflections", agent="support").status_code == 403

    roll_back(acme, run)
    run_jobs()

    assert concluded(acme) == []


def test_rolling_back_says_which_notes_stay_and_why(acme, working):
    measured(acme, working, "Shared")
    reflect(acme)
    for title in ("Shared", "Reworded", "Untouched"):
        measured(acme, working, title)
    run = reflect(acme)
    _, reworded, shared = concluded(acme)
    ok(acme.admin.api.patch(at(reworded), text="Use Swift in winter."))
    browser, page = acme.admin.browser(), f"/admin/reflections/{run['id']}/roll-back/"
    preview = browser.get(page)
    assert "2 of its notes will stay" in words_on(preview)

    result = browser.post(page, as_shown(preview), follow=True)

    assert "Rolled back, but 2 of its notes stay." in result.text
    said = words_on(result)
    assert "no longer gets" not in said and "still gets 2 of its notes" in said
    assert "Use Swift in winter. Note for support A person edited or checked it" in said
    put_back(acme, run)
    stayed = {one["note"]: one["reason"] for one in roll_back(acme, run)["stayed"]}
    assert stayed == {reworded["id"]: "person", shared["id"]: "shared"}


def test_a_run_that_left_nothing_behind_says_so(acme, working):
    measured(acme, working)
    run = reflect(acme)

    assert roll_back(acme, run)["stayed"] == []

    page = acme.manager.browser().get(f"/admin/reflections/{run['id']}/")
    assert "no longer gets what it wrote" in words_on(page)
