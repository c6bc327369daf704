"""Proposing, and deciding what was proposed."""

from dataclasses import replace

import pytest

from governance.actions.oversight import retention
from governance.errors import NeedsConfirmation
from tests.cast import ok, refused
from tests.steps import (
    approve,
    approve_checked,
    at,
    company_note,
    current,
    decide,
    decline,
    draft,
    fields_of,
    found,
    later,
    listed,
    outcome,
    proposal,
    propose,
    texts,
    unmarked,
)

WORDS = "Bay 4 is for returns."


def test_a_proposal_reaches_no_agent_until_it_is_approved(acme):
    response = acme.support.start().post("proposals", text=WORDS)

    assert (response.status_code, list(response.json())) == (202, ["id"])
    for agent in (acme.support, acme.sales):
        assert (agent.context()["text"], found(agent, "returns")) == ("", [])

    note = approve(acme, proposal(acme, response.json()["id"]))

    assert fields_of(note, "agent", "origin", "trust") == (None, "proposal", "unchecked")
    assert fields_of(note, "origin_id", "author_name") == (response.json()["id"], "support")
    assert WORDS in acme.sales.context()["information"]
    assert unmarked(acme.sales.context()) == ""


def test_a_members_proposal_is_unchecked_too(acme):
    assert approve(acme, propose(acme, acme.member.api, WORDS))["trust"] == "unchecked"


def test_a_proposal_from_a_marked_session_says_so_and_stays_outside_when_reworded(acme):
    item = propose(acme, acme.support.start(outside=True), WORDS)

    assert item["warnings"] == ["outside_session"]
    assert approve(acme, item, text="Entirely new words.")["trust"] == "outside"


def test_the_check_makes_a_proposal_an_instruction_for_every_agent(acme):
    item = propose(acme, acme.support.start(outside=True), WORDS)

    assert approve_checked(acme, item)["trust"] == "trusted"
    assert WORDS in acme.sales.context()["instructions"]


def test_an_unconfirmed_check_approves_nothing(acme):
    item = propose(acme, acme.support, WORDS)

    with pytest.raises(NeedsConfirmation):
        approve_checked(acme, item, actor=replace(acme.manager.actor, confirmed=False))
    assert proposal(acme, item["id"])["status"] == "pending"


def test_approving_can_change_words_kind_tags_and_project(acme):
    changes = {"text": "Use bay 5.", "kind": "constraint", "tags": ["yard"], "project": "webshop"}

    note = approve(acme, propose(acme, acme.support, WORDS), **changes)

    assert {name: note[name] for name in changes} == changes


@pytest.mark.parametrize("decision", [None, approve, decline])
def test_proposing_again_adds_nothing_and_tells_nothing(acme, decision):
    first = acme.support.post("proposals", text=WORDS)
    item = proposal(acme, first.json()["id"])
    if decision:
        decision(acme, item)

    again = acme.support.post("proposals", text=f" {WORDS}\n")

    assert (again.status_code, again.json()) == (first.status_code, first.json())
    assert len(listed(acme.manager.api, "proposals")) == 1
    assert acme.support.get(f"proposals/{item['id']}").status_code in (403, 404)


def test_another_companys_proposal_is_no_repeat(acme, globex):
    decline(globex, propose(globex, globex.support, WORDS))

    assert propose(acme, acme.support, WORDS)["status"] == "pending"


def test_declining_keeps_its_reason_and_is_final(acme):
    item = propose(acme, acme.support, WORDS)

    assert decline(acme, item, reason="It is bay 5.") == {"status": "declined"}

    declined = proposal(acme, item["id"])
    assert declined["decline_reason"] == "It is bay 5."
    assert decide(acme.admin, declined, "approve").status_code == 409
    assert listed(acme.support, "company/notes") == []


def test_a_decision_names_the_version_seen_and_only_the_first_counts(acme):
    item = propose(acme, acme.support, WORDS)

    assert acme.manager.api.post(f"proposals/{item['id']}/approve").status_code == 400
    assert refused(decide(acme.manager, item, "approve", version=2)) == (409, "stale_version")
    approve(acme, item)
    assert decide(acme.admin, item, "decline").status_code == 409
    assert decide(acme.admin, item, "approve", text="Other").status_code == 409
    assert texts(listed(acme.support, "company/notes")) == [WORDS]


def test_approving_what_memory_already_says_neither_doubles_nor_lowers_it(acme):
    item = propose(acme, acme.support, WORDS)
    existing = company_note(acme, WORDS)

    assert fields_of(approve(acme, item), "id", "trust") == (existing["id"], "trusted")


def test_a_change_to_trusted_words_is_approved_only_with_the_check(acme):
    note = company_note(acme, "Bay 2.", tags=["yard"])
    item = propose(acme, acme.support.start(), "Bay 4.", note=note["id"])

    assert item["type"] == "change"
    assert refused(decide(acme.manager, item, "approve")) == (409, "needs_check")
    assert current(acme, note)["text"] == "Bay 2."

    changed = approve_checked(acme, item)
    assert fields_of(changed, "id", "version", "text") == (note["id"], 2, "Bay 4.")
    assert fields_of(changed, "trust", "tags") == ("trusted", ["yard"])


def test_an_approved_change_to_marked_words_keeps_the_lower_mark(acme):
    note = approve(acme, propose(acme, acme.sales.start(outside=True), "Bay 2."))

    item = propose(acme, acme.support.start(), "Bay 4.", note=note["id"])

    assert fields_of(approve(acme, item), "text", "trust") == ("Bay 4.", "outside")


def test_a_change_whose_target_has_moved_shows_the_conflict(acme):
    note = approve(acme, propose(acme, acme.sales, "Bay 2."))
    item = propose(acme, acme.support, "Bay 4.", note=note["id"])
    ok(acme.manager.api.patch(at(note), text="Bay 3."))

    assert refused(decide(acme.manager, item, "approve")) == (409, "target_changed")
    assert approve(acme, item, target_version=2)["text"] == "Bay 4."


def test_a_change_does_not_revive_a_deleted_note(acme):
    note = approve(acme, propose(acme, acme.sales, "Bay 2."))
    item = propose(acme, acme.support, "Bay 4.", note=note["id"])
    ok(acme.manager.api.delete(at(note)))

    assert decide(acme.manager, item, "approve", target_version=2).status_code == 409
    assert current(acme, note)["status"] == "deleted"


def test_each_agent_has_a_limit_on_waiting_proposals(acme, settings):
    settings.MINUTEBOOK_WAITING_PROPOSALS = 1
    item = propose(acme, acme.support, "One")

    assert refused(acme.support.post("proposals", text="Two")) == (409, "too_many_proposals")
    ok(acme.sales.post("proposals", text="Three"))
    decline(acme, item)
    ok(acme.support.post("proposals", text="Two"))


def test_proposals_go_ninety_days_after_their_decision_and_notes_stay(acme, model):
    approved, declined, _ = (propose(acme, acme.support, text) for text in ("A", "B", "Waiting"))
    lesson = draft(acme, model)
    with later(days=10):
        notes = [approve(acme, approved), approve(acme, lesson)]
        decline(acme, declined)

    with later(days=99):
        retention.clean_up()
        assert len(listed(acme.manager.api, "proposals")) == 4
    with later(days=101):
        retention.clean_up()

    assert texts(listed(acme.manager.api, "proposals")) == ["Waiting"]
    assert [current(acme, note) for note in notes] == notes
    [version] = listed(acme.admin.api, at(notes[0], "history"))
    assert "support" in version["reason"]
    assert "manager" in version["changed_by_name"]
    assert outcome(acme, {"id": lesson["feedback"][0]})["drafting"] == "drafted"
