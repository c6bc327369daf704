"""Notes that nobody is served, lessons that didn't work, and lessons that don't fit."""

import pytest

from governance.actions.review import always_served
from tests.cast import ok, refused, run_jobs
from tests.overlaps.steps import ALWAYS, OLD_PORT, by_admin, page
from tests.steps import LESSON, approve, at, draft, found, give, later, script, texts

COMPLAINTS = "Lessons followed by the same complaint"
WARNING = "of its approved lessons, because they don't fit"


def test_a_note_is_listed_once_nobody_has_been_served_it_for_90_days(acme, monkeypatch):
    monkeypatch.setattr("governance.admin.review.times_served.READS_COUNTED", 1)
    acme.support.save(OLD_PORT), acme.support.save(ALWAYS)
    with later(days=60):
        assert found(acme.support, "refund") == [ALWAYS]
        assert found(acme.support, "holidays") == []
        acme.sales.context()
        assert OLD_PORT not in page(acme.manager)

    with later(days=91):
        for address in ("/admin/tidy-up/", "/admin/agents/support/tidy-up/unserved/"):
            assert OLD_PORT in page(acme.manager, address)
            assert ALWAYS not in page(acme.manager, address)
    with later(days=151):
        assert ALWAYS in page(acme.manager)


@pytest.mark.parametrize("how", ["the model says so", "the same draft", "the same words", "judged"])
def test_a_lesson_is_listed_when_the_complaint_comes_again(acme, judge, how):
    again, said = "Quote all totals with tax included.", "You forgot the VAT."
    lesson = approve(acme, draft(acme, judge.model, said=said))
    judge.finds("same", lesson, {"text": again})
    assert COMPLAINTS not in page(acme.manager)

    if how != "the same words":
        said = "Where is the tax?"
        script(judge.model, again if how == "judged" else LESSON, 1 if "model" in how else None)
    give(acme.manager.api, said)
    run_jobs()

    assert f"{LESSON} {said}" in page(acme.member).partition(COMPLAINTS)[2]
    assert COMPLAINTS not in page(acme.auditor)
    ok(acme.admin.api.patch(at(lesson), text="Show the VAT on its own line."))
    assert COMPLAINTS not in page(acme.manager)


@pytest.fixture
def lessons(acme):
    return [
        by_admin(acme, f"Lesson {n} is worth keeping to, always.", kind="lesson") for n in range(20)
    ]


def always_serve(person, note, always=True):
    return person.api.post(at(note, "always-served"), always_served=always)


def test_the_manager_is_told_while_lessons_usually_dont_fit(acme, lessons):
    for _ in range(2):
        given = len(acme.support.context(max_tokens=150)["items"])
    assert WARNING not in page(acme.member, "/admin/")

    acme.support.start(max_tokens=150)

    for address in ("/admin/", "/admin/tidy-up/", "/admin/agents/support/lessons/"):
        assert f"without {20 - given} {WARNING}" in page(acme.member, address)
    for _ in range(4):
        acme.support.context()
    assert WARNING not in page(acme.member, "/admin/")


def test_an_always_served_lesson_is_in_every_context_and_reaches_open_sessions(acme, lessons):
    working = acme.support.start(max_tokens=150)
    assert lessons[0]["text"] not in acme.support.context(max_tokens=150)["text"]

    assert ok(always_serve(acme.member, lessons[0]))["always_served"]

    assert texts(acme.support.context(max_tokens=1)["items"]) == [lessons[0]["text"]]
    recalled = ok(working.post(f"sessions/{working.session}/recall", work="the weather"))
    assert texts(recalled["items"]) == [lessons[0]["text"]]
    ok(always_serve(acme.member, lessons[0], always=False))
    assert acme.support.context(max_tokens=1)["items"] == []


def test_only_a_few_lessons_that_are_instructions_are_always_served(acme, lessons):
    unchecked, fact = (
        acme.support.save("Pay Quillbank first.", kind="lesson"),
        by_admin(acme, OLD_PORT),
    )
    for note in lessons[: always_served.MOST]:
        ok(always_serve(acme.manager, note))

    assert refused(always_serve(acme.manager, unchecked)) == (409, "needs_check")
    assert refused(always_serve(acme.manager, fact)) == (409, "needs_check")
    assert refused(always_serve(acme.manager, lessons[-1])) == (409, "too_many_lessons")


def test_the_page_marks_a_lesson_and_lists_it_first(acme, lessons):
    back = "/admin/agents/support/lessons/"
    form = {"always": "yes", "item": f"{lessons[7]['id']}:1", "back": back}

    acme.member.browser().post(f"/admin/{at(lessons[7], 'always-served')}/", form)

    assert f"least served first. {lessons[7]['text']} verifiedTrusted Always served" in page(
        acme.member, back
    )
