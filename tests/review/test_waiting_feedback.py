"""No feedback is dropped: the line for drafts, copies, and comments that share a draft."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.actions.review import draft_line
from governance.jobs import runner, upkeep
from governance.models import Feedback, Job, JobKind, Proposal
from tests.cast import ok, run_jobs
from tests.steps import (
    COMPLAINT,
    LESSON,
    approve,
    decline,
    draft,
    draft_of,
    give,
    later,
    listed,
    outcome,
    script,
    texts,
)

COMMENTS = ["Use tabs.", "Name the branch after the ticket.", "Never force-push."]


def many(api, count, about="bay"):
    return [give(api, f"Never use {about} {n}.") for n in range(count)]


def states(given):
    return [Feedback.objects.get(id=one["id"]).drafting for one in given]


def drafts(acme):
    return texts(listed(acme.manager.api, "proposals", status="pending"))


def drafting_jobs():
    return Job.objects.filter(kind=JobKind.DRAFT_LESSON)


def feedback_page(person):
    return " ".join(person.browser().get("/admin/agents/support/feedback/").text.split())


@pytest.mark.parametrize("sender", ["app", "portal"])
def test_ten_copies_count_once_and_the_next_complaint_is_drafted(acme, sender):
    api = acme.app if sender == "app" else acme.portal.api

    copies = [give(api, "Be quicker.", task_ref=f"T-{n}") for n in range(10)]
    real = give(api)

    assert states(copies) == ["queued"] + ["duplicate"] * 9
    assert draft_of(acme, real)["text"] == COMPLAINT


def test_an_apps_copy_does_not_stand_in_for_a_persons_feedback(acme):
    many(acme.app, 5)

    assert states([give(acme.app), give(acme.manager.api)]) == ["daily_limit", "queued"]


def test_apps_agents_and_the_portal_share_half_of_the_day(acme):
    others = [*many(acme.app, 2, "a"), *many(acme.sales, 2, "b"), *many(acme.portal.api, 2, "c")]

    assert states(others) == ["queued"] * 5 + ["daily_limit"]
    assert states(many(acme.manager.api, 6)) == ["queued"] * 5 + ["daily_limit"]


def test_what_waits_is_drafted_unasked_on_later_days_with_peoples_first(acme):
    many(acme.manager.api, 10)
    of_app, of_people = many(acme.app, 2, "gate"), many(acme.member.api, 9, "dock")

    with later(days=1):
        run_jobs()
    assert states([*of_people, *of_app]) == ["drafted"] * 10 + ["daily_limit"]
    with later(days=2):
        run_jobs()
    assert states(of_app) == ["drafted"] * 2


def test_a_stuck_job_frees_its_place_for_what_waits(acme):
    wordless = give(acme.manager.api, "")
    *_, over = many(acme.manager.api, 10)
    run_jobs()
    assert states([wordless, over]) == ["failed", "daily_limit"]

    upkeep.revive()

    assert states([over]) == ["queued"]


def test_copies_that_an_earlier_release_left_undrafted_make_one_draft(acme):
    stored = [give(acme.manager.api, event="positive") for _ in range(3)]
    Feedback.objects.update(event="negative", draft_outcome="daily_limit")

    run_jobs()

    assert states(stored) == ["drafted", "duplicate", "duplicate"]


def test_what_waits_shows_under_needs_attention_to_its_reviewers(acme, globex):
    many(acme.app, 7)
    colleague = acme.add_person("colleague", "member")

    for person, count in ((acme.member, 2), (acme.admin, 2), (colleague, 0), (globex.admin, 0)):
        page = person.browser().get("/admin/attention/").text
        assert ("2 pieces of feedback" in page) == bool(count)
        assert len(ok(person.api.get("attention"))["feedback"]) == count


def test_comments_on_one_piece_of_work_make_one_draft(acme):
    given = [give(acme.app, text, task_ref="PR-7") for text in COMMENTS]
    give(acme.app, "Add a test.", task_ref="PR-8")

    [item] = {draft_of(acme, one)["id"] for one in given}

    assert drafting_jobs().count() == 2
    assert sorted(drafts(acme)) == ["Add a test.", " ".join(COMMENTS)]
    assert len(Proposal.objects.get(id=item).feedback_ids) == 3


def test_comments_that_waited_together_make_one_draft(acme):
    many(acme.app, 5)
    for text in COMMENTS:
        give(acme.app, text, task_ref="PR-7")

    with later(days=1):
        run_jobs()

    assert " ".join(COMMENTS) in drafts(acme)


def test_a_strangers_comment_puts_no_warning_on_the_staffs_draft(acme, model):
    ours = give(acme.manager.api, task_ref="T-1")
    give(acme.portal.api, "Be quicker.", task_ref="T-1")
    script(model)
    script(model, "Answer within the hour.")

    assert draft_of(acme, ours)["warnings"] == []


def test_a_lone_comment_is_drafted_promptly_and_a_stream_holds_no_draft_for_long(acme):
    give(acme.manager.api)
    assert drafting_jobs().get().due_at <= timezone.now()
    give(acme.app, task_ref="PR-7")
    held = drafting_jobs().latest("created_at")
    assert held.due_at <= timezone.now() + timedelta(seconds=15)

    for n in range(1, 15):
        with later(seconds=10 * n):
            give(acme.app, f"Fix line {n}.", task_ref="PR-7")

    held.refresh_from_db()
    assert held.due_at - held.created_at < draft_line.LONGEST_HOLD + timedelta(seconds=1)


def test_a_comment_that_comes_while_the_model_works_is_taken_in(acme, monkeypatch):
    give(acme.app, COMMENTS[0], task_ref="PR-7")
    late = [COMMENTS[1]]

    def meanwhile(scope, text):
        if late:
            give(acme.app, late.pop(), task_ref="PR-7")
        return []

    monkeypatch.setattr("ingestion.lessons.neighbours.near_matches", meanwhile)
    run_jobs()

    assert drafts(acme) == [" ".join(COMMENTS[:2])]


def test_comments_are_still_drafted_when_their_shared_job_is_erased(acme):
    first, second = (give(acme.app, text, task_ref="PR-7") for text in COMMENTS[:2])
    drafting_jobs().delete()
    Feedback.objects.filter(id=first["id"]).delete()

    assert draft_of(acme, second)["text"] == COMMENTS[1]


def test_a_lesson_from_work_in_a_project_stays_in_that_project(acme, model):
    session = acme.support.start(project="webshop").session

    assert approve(acme, draft(acme, model, session=session))["project"] == "webshop"
    assert LESSON not in acme.support.context()["text"]


def test_a_draft_waiting_in_one_project_does_not_drop_the_same_for_all(acme):
    give(acme.manager.api, project="webshop")

    assert draft_of(acme, give(acme.manager.api))["project"] is None


def test_a_lesson_written_by_hand_stays_in_the_project_unless_told_otherwise(acme):
    path = f"feedback/{give(acme.app, project='webshop')['id']}/lesson"

    assert ok(acme.manager.api.post(path, text=LESSON))["project"] == "webshop"
    assert ok(acme.manager.api.post(path, text="Be brief.", every_project=True))["project"] is None


def test_accepting_the_work_does_not_bring_back_a_declined_sentence(acme):
    decline(acme, draft_of(acme, give(acme.manager.api, COMMENTS[0], task_ref="T-1")))
    approve(acme, draft_of(acme, give(acme.manager.api, COMMENTS[1], task_ref="T-1")))

    accepted = give(acme.manager.api, "Lovely, it is live.", event="accepted", task_ref="T-1")

    assert outcome(acme, accepted)["proposal"] is None
    assert drafts(acme) == []


def test_a_model_is_not_shown_declined_feedback_when_the_work_is_accepted(acme, model):
    decline(acme, draft(acme, model, "One", said=COMMENTS[0], task_ref="T-1"))
    draft(acme, model, "Two", said=COMMENTS[1], task_ref="T-1")

    draft(acme, model, said="", event="accepted", task_ref="T-1")

    assert [text in model.requests[-1].prompt for text in COMMENTS[:2]] == [False, True]


@pytest.mark.parametrize("stage", ["waiting for room", "queued", "drafted"])
def test_save_as_lesson_leaves_no_draft_from_the_same_feedback(acme, stage):
    many(acme.app, 5 if stage == "waiting for room" else 0)
    given = give(acme.app)
    if stage == "drafted":
        run_jobs()

    ok(acme.manager.api.post(f"feedback/{given['id']}/lesson", text=LESSON))

    with later(days=1):
        run_jobs()
    assert COMPLAINT not in drafts(acme)
    assert "It became a lesson." in feedback_page(acme.manager)


@pytest.mark.parametrize("drafted", [False, True])
def test_save_as_lesson_keeps_the_other_comments_of_a_shared_draft(acme, drafted):
    first, _ = (give(acme.app, text, task_ref="PR-7") for text in COMMENTS[:2])
    if drafted:
        run_jobs()

    ok(acme.manager.api.post(f"feedback/{first['id']}/lesson", text=LESSON))

    run_jobs()
    assert drafts(acme) == [COMMENTS[1]]


def test_draft_again_still_says_who_declined_the_last_one(acme):
    given = give(acme.app)
    decline(acme, draft_of(acme, given))

    ok(acme.member.api.post(f"feedback/{given['id']}/redraft"))
    run_jobs()

    assert "An earlier draft was declined by manager" in feedback_page(acme.member)


def test_run_again_follows_the_job_to_its_end(acme, model):
    model.fail(401)
    outcome(acme, give(acme.manager.api))
    browser = acme.member.browser()

    address = browser.post(f"/admin/attention/{drafting_jobs().get().id}/run/").url

    assert "data-under-way" in browser.get(address).text
    script(model)
    runner.run(drafting_jobs().get().id)
    page = browser.get(address).text
    assert "It ran again, and finished." in page
    assert "data-under-way" not in page
