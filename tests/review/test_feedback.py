"""When feedback calls for a draft, the daily limit, and asking again."""

from datetime import UTC, datetime

import pytest
import time_machine

from tests.cast import ok, run_jobs
from tests.steps import (
    COMPLAINT,
    LESSON,
    decline,
    draft,
    draft_of,
    fields_of,
    give,
    later,
    listed,
    outcome,
    script,
)


def redraft(person, feedback):
    return person.api.post(f"feedback/{feedback['id']}/redraft")


def use_up_the_day(acme):
    assert {give(acme.manager.api, f"{COMPLAINT}{'!' * n}")["drafting"] for n in range(1, 11)} == {
        "queued"
    }


def test_the_event_and_its_words_decide_whether_a_lesson_is_drafted(acme):
    expected = {
        ("changes_requested", COMPLAINT): "queued",
        ("changes_requested", ""): "queued",
        ("cancelled", COMPLAINT): "queued",
        ("cancelled", " \n"): "none",
        ("negative", COMPLAINT): "queued",
        ("negative", ""): "none",
        ("positive", COMPLAINT): "none",
        ("accepted", COMPLAINT): "none",
    }

    given = {case: give(acme.manager.api, case[1], event=case[0])["drafting"] for case in expected}

    assert given == expected


def test_accepting_drafts_only_after_a_request_for_changes_on_that_task(acme, globex):
    give(acme.manager.api, task_ref="T-1")
    give(acme.manager.api, event="negative", task_ref="T-2")
    give(globex.manager.api, task_ref="T-3")

    accepted = [give(acme.manager.api, "", event="accepted", task_ref=f"T-{n}") for n in (1, 2, 3)]

    assert [feedback["drafting"] for feedback in accepted] == ["queued", "none", "none"]
    assert give(acme.manager.api, event="positive", task_ref="T-1")["drafting"] == "none"


def test_a_request_for_changes_with_no_words_fails_visibly(acme, model):
    result = outcome(acme, give(acme.manager.api, ""))

    assert fields_of(result, "drafting", "proposal") == ("failed", None)
    assert "Save as lesson" in result["drafting_error"]
    assert model.requests == []


def test_the_key_decides_who_the_author_is(acme):
    senders = (acme.portal.api, acme.sales, acme.app)

    assert [give(api)["author_type"] for api in senders] == ["person", "agent", "app"]
    posing = acme.app.post("feedback", agent="support", event="negative", author_type="person")
    assert posing.status_code == 400


def test_feedback_names_only_a_session_of_that_agent(acme):
    about = {"agent": "support", "event": "negative", "session": acme.sales.start().session}

    assert acme.manager.api.post("feedback", **about).status_code == 404


def test_an_agent_gets_ten_drafts_a_day_dropped_ones_included(acme):
    give(acme.manager.api, event="positive")
    use_up_the_day(acme)
    run_jobs()
    assert len(listed(acme.manager.api, "proposals")) == 1

    over = outcome(acme, give(acme.manager.api, "Keep replies short."))

    assert fields_of(over, "drafting", "proposal") == ("daily_limit", None)
    assert give(acme.manager.api, agent="sales")["drafting"] == "queued"


@pytest.mark.parametrize(
    ("zone", "midnight"), [("Asia/Tokyo", 15), ("America/Los_Angeles", 8)], ids=["east", "west"]
)
def test_the_day_turns_at_the_companys_midnight(acme, zone, midnight):
    acme.company.time_zone = zone
    acme.company.save()
    with time_machine.travel(datetime(2031, 1, 9, 23, tzinfo=UTC)):
        use_up_the_day(acme)

    with time_machine.travel(datetime(2031, 1, 10, midnight - 1, 59, tzinfo=UTC)):
        assert give(acme.manager.api)["drafting"] == "daily_limit"
    with time_machine.travel(datetime(2031, 1, 10, midnight, 1, tzinfo=UTC)):
        assert give(acme.manager.api, "Keep replies short.")["drafting"] == "queued"


def test_feedback_over_the_limit_can_be_drafted_on_another_day(acme):
    use_up_the_day(acme)
    over = give(acme.manager.api, "Keep replies short.")
    assert ok(redraft(acme.member, over))["drafting"] == "daily_limit"

    with later(days=1):
        assert redraft(acme.member, over).status_code == 202
        assert draft_of(acme, over)["text"] == "Keep replies short."


def test_a_failed_draft_says_why_and_can_be_run_again(acme, model):
    model.fail(401)
    given = give(acme.manager.api)
    failed = outcome(acme, given)
    assert failed["drafting"] == "failed"
    assert "AI key" in failed["drafting_error"]

    script(model)
    ok(redraft(acme.manager, given))

    assert draft_of(acme, given)["text"] == LESSON
    assert ok(acme.support.get("status"))["stuck_jobs"] == 0


def test_no_second_draft_is_made_while_one_is_queued_or_waiting(acme):
    given = give(acme.manager.api)
    assert redraft(acme.manager, given).status_code == 409

    run_jobs()

    assert redraft(acme.manager, given).status_code == 409
    assert redraft(acme.manager, give(acme.manager.api, event="positive")).status_code == 409


def test_a_redraft_after_a_decline_keeps_the_warnings(acme, model):
    first = draft(acme, model, by=acme.portal.api)
    decline(acme, first)
    given = {"id": first["feedback"][0]}

    script(model, "State the gross price.")
    ok(redraft(acme.manager, given))

    second = draft_of(acme, given)
    assert fields_of(second, "text", "warnings") == ("State the gross price.", ["portal_author"])
