"""Drafts in the queue: warnings, repeats, rewording, approval, and Save as lesson."""

import pytest

from tests.cast import ok, run_jobs
from tests.items.test_notes import LOOKALIKES
from tests.steps import (
    COMPLAINT,
    LESSON,
    another_complaint,
    approve,
    approve_checked,
    at,
    decide,
    decline,
    draft,
    fields_of,
    give,
    listed,
    outcome,
    proposal,
    script,
    texts,
)

WARNED = {
    "outside_task": ("outside", lambda acme: {"task_from_outside": True}),
    "outside_session": (
        "outside",
        lambda acme: {"session": acme.support.start(outside=True).session},
    ),
    "portal_author": ("unchecked", lambda acme: {"by": acme.portal.api}),
    "agent_or_app_author": ("unchecked", lambda acme: {"by": acme.app}),
    "repeats_feedback": ("unchecked", lambda acme: {"said": f"Wrong again. {LESSON}"}),
}


def save_as_lesson(acme, feedback, text):
    return acme.manager.api.post(f"feedback/{feedback['id']}/lesson", text=text)


def drafting(acme, model, lesson, **fields):
    script(model, lesson)
    return outcome(acme, give(acme.manager.api, another_complaint(), **fields))["drafting"]


def test_a_draft_with_no_warning_becomes_that_agents_trusted_lesson(acme, model):
    item = draft(acme, model, session=acme.support.start().session)
    assert fields_of(item, "type", "warnings") == ("lesson", [])

    note = ok(decide(acme.member, item, "approve"))["note"]

    assert fields_of(note, "kind", "trust", "agent") == ("lesson", "trusted", "support")
    assert fields_of(note, "origin", "origin_id") == ("lesson", item["id"])


@pytest.mark.parametrize("reason", WARNED)
def test_a_warned_draft_is_approved_as_information(acme, model, reason):
    trust, cause = WARNED[reason]
    item = draft(acme, model, **cause(acme))

    assert item["warnings"] == [reason]
    assert approve(acme, item)["trust"] == trust
    assert LESSON in acme.support.context()["information"]


@pytest.mark.parametrize("reason", WARNED)
def test_rewording_clears_no_warning(acme, model, reason):
    trust, cause = WARNED[reason]

    note = approve(acme, draft(acme, model, **cause(acme)), text="State the gross price.")

    assert fields_of(note, "text", "trust") == ("State the gross price.", trust)


def test_the_agents_manager_can_check_a_draft_with_every_warning(acme, model):
    causes = {"task_ref": "T-1"}
    for _, cause in WARNED.values():
        causes |= cause(acme)
    give(acme.portal.api, "Odd.", event="positive", task_ref="T-1")
    script(model, "Another lesson.")
    give(acme.manager.api, task_ref="T-1")
    item = draft(acme, model, event="accepted", **causes)

    assert set(item["warnings"]) == set(WARNED)
    assert approve_checked(acme, item, actor=acme.member.actor)["trust"] == "trusted"
    assert LESSON in acme.support.context()["instructions"]


def test_an_agent_or_a_lent_key_has_an_apps_standing(acme, model):
    for number, api in enumerate((acme.support, acme.sales, acme.admin.key())):
        assert draft(acme, model, f"Rule {number}", by=api)["warnings"] == ["agent_or_app_author"]


def test_any_outside_session_on_the_task_warns_its_draft(acme, model):
    acme.sales.start(task_ref="T-1", outside=True)

    assert draft(acme, model, task_ref="T-1")["warnings"] == ["outside_session"]
    assert draft(acme, model, "Another lesson.", task_ref="T-2")["warnings"] == []


def test_a_task_stays_from_outside_whichever_feedback_says_so(acme, model):
    before = draft(acme, model, task_ref="T-1")
    give(acme.app, event="positive", task_ref="T-1", task_from_outside=True)
    after = draft(acme, model, "Another lesson.", task_ref="T-1")

    assert proposal(acme, before["id"])["warnings"] == after["warnings"] == ["outside_task"]


def test_reworded_text_is_tested_for_repeats_again(acme, model):
    copied = approve(acme, draft(acme, model), text=f"Remember: {COMPLAINT}")
    fresh = approve(acme, draft(acme, model, "Another lesson."), text="State the gross price.")

    assert (copied["trust"], fresh["trust"]) == ("unchecked", "trusted")


def test_a_rewording_has_at_most_300_characters(acme, model):
    item = draft(acme, model)

    assert decide(acme.manager, item, "approve", text="a" * 301).status_code == 400
    assert approve(acme, item, text="a" * 300)["text"] == "a" * 300


def test_a_member_approves_only_as_drafted_and_may_retire_the_lesson(acme, model):
    item = draft(acme, model)

    assert decide(acme.member, item, "approve", text="Other words.").status_code == 403
    assert decide(acme.member, item, "approve", to_company=True).status_code == 403
    note = ok(decide(acme.member, item, "approve", text=LESSON))["note"]
    ok(acme.member.api.delete(at(note)))
    assert acme.support.context()["text"] == ""


def test_a_lesson_sent_to_the_company_is_marked_unless_checked(acme, model):
    plain = approve(acme, draft(acme, model), to_company=True)
    approve_checked(acme, draft(acme, model, "Keep replies short."), to_company=True)

    assert fields_of(plain, "agent", "trust") == (None, "unchecked")
    assert LESSON in acme.sales.context()["information"]
    assert "Keep replies short." in acme.sales.context()["instructions"]


@pytest.mark.parametrize("decision", [None, approve, decline])
def test_a_draft_equal_to_one_waiting_held_or_declined_is_dropped(acme, model, decision):
    item = draft(acme, model)
    if decision:
        decision(acme, item)

    assert drafting(acme, model, "quote  TOTALS with tax included!") == "duplicate"
    assert len(listed(acme.manager.api, "proposals")) == 1
    assert drafting(acme, model, LESSON, agent="sales") == "drafted"


def test_a_retired_lesson_can_be_drafted_again(acme, model):
    ok(acme.manager.api.delete(at(approve(acme, draft(acme, model)))))

    assert drafting(acme, model, LESSON) == "drafted"


def test_lookalike_drafts_are_both_kept(acme, model):
    written = [text for pair in LOOKALIKES for text in pair]

    for text in written:
        approve(acme, draft(acme, model, text))

    assert texts(listed(acme.support, "notes")) == written[::-1]


def test_save_as_lesson_skips_the_queue_with_the_persons_own_words(acme):
    given = give(acme.portal.api, event="positive", task_from_outside=True)

    response = save_as_lesson(acme, given, LESSON)
    run_jobs()

    assert response.status_code == 201
    note = response.json()
    assert fields_of(note, "kind", "trust", "agent") == ("lesson", "trusted", "support")
    assert fields_of(note, "origin", "origin_id") == ("feedback", given["id"])
    assert listed(acme.manager.api, "proposals") == []


@pytest.mark.parametrize(("from_outside", "trust"), [(False, "unchecked"), (True, "outside")])
def test_save_as_lesson_marks_words_copied_from_the_feedback(acme, from_outside, trust):
    given = give(acme.manager.api, task_from_outside=from_outside)

    assert ok(save_as_lesson(acme, given, f"Note: {COMPLAINT.upper()}"))["trust"] == trust


def test_save_as_lesson_does_not_raise_a_marked_duplicate(acme):
    marked = acme.support.save(LESSON, kind="lesson")

    again = ok(save_as_lesson(acme, give(acme.manager.api), LESSON))

    assert fields_of(again, "id", "trust") == (marked["id"], "unchecked")
