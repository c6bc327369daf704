from datetime import timedelta

import pytest
from django.utils import timezone

from governance.actions.items import notes
from memory.scope import Scope
from tests.cast import ok, refused
from tests.steps import (
    approve,
    at,
    company_note,
    current,
    decide,
    fields_of,
    found,
    later,
    links,
    listed,
    proposal,
    propose,
    texts,
)

LOOKALIKES = [
    ("Refunds need approval", "Refunds need no approval"),
    ("Cap is 1.5 kg", "Cap is 15 kg"),
    ("Billing reports to Ops", "Ops reports to Billing"),
    ("Use C", "Use C++"),
    ("10⁵ rows", "105 rows"),
]


def tomorrow():
    return (timezone.now() + timedelta(days=1)).isoformat()


def test_a_note_is_a_fact_that_names_its_agent_and_session(acme):
    working = acme.support.start()
    response = working.post("notes", text="Bay 4 is for returns.")

    assert response.status_code == 201
    note = response.json()
    assert fields_of(note, "kind", "status", "version", "agent") == ("fact", "active", 1, "support")
    assert fields_of(note, "origin", "origin_id") == ("session", working.session)


def test_each_kind_has_its_default_importance(acme):
    defaults = {"anti_pattern": 1.0, "constraint": 0.9, "correction": 0.9, "preference": 0.9}
    defaults |= {"lesson": 0.8, "fact": 0.7, "skill": 0.7, "contact": 0.6, "observation": 0.4}

    saved = {kind: acme.support.save("Bay 4.", kind=kind)["importance"] for kind in defaults}

    assert saved == defaults


def test_confidence_is_full_for_people_and_corrections_and_low_for_inferences(acme):
    assert company_note(acme, "We ship on Fridays.")["confidence"] == 1
    assert acme.support.save("It is bay 4, not 2.", kind="correction")["confidence"] == 1
    assert acme.support.save("Dana likes mornings.")["confidence"] == 0.4
    chosen = acme.support.save("It may rain.", importance=0, confidence=0)
    assert fields_of(chosen, "importance", "confidence") == (0, 0)


def test_a_caller_sets_neither_trust_nor_origin_nor_the_episodic_kind(acme):
    for field in ({"trust": "trusted"}, {"origin": "person"}, {"kind": "episodic"}):
        assert acme.support.post("notes", text="Bay 4.", **field).status_code == 400
    assert listed(acme.support, "notes") == []


def test_a_note_holds_2000_characters_however_many_bytes(acme):
    note = acme.support.save("倉" * 2000)

    too_long = acme.support.post("notes", text="倉" * 2001)
    assert too_long.status_code == 400
    assert "2,000" in too_long.json()["detail"]
    assert acme.support.patch(at(note), text="a" * 2001).status_code == 400
    assert texts(listed(acme.support, "notes")) == ["倉" * 2000]


def test_the_same_words_apart_from_spacing_and_composition_are_a_duplicate(acme):
    first = acme.support.save("Café opens at 8")

    again = acme.support.post("notes", text=" Cafe\u0301  opens\nat 8 ")

    assert again.status_code == 200
    assert fields_of(again.json(), "id", "version") == (first["id"], 1)


def test_another_owner_scope_kind_or_case_is_no_duplicate(acme):
    saved = [
        acme.support.save("Bay 4"),
        acme.support.save("bay 4"),
        acme.support.save("Bay 4", kind="skill"),
        acme.support.save("Bay 4", project="webshop"),
        acme.support.save("Bay 4", subject="ann"),
        acme.sales.save("Bay 4"),
        company_note(acme, "Bay 4"),
    ]

    assert len({note["id"] for note in saved}) == len(saved)


def test_lookalikes_are_both_kept_as_written(acme):
    written = [text for pair in LOOKALIKES for text in pair]
    for text in written:
        acme.support.save(text)

    assert texts(listed(acme.support, "notes")) == written[::-1]


def test_a_similar_note_is_reported_and_not_merged(acme):
    first = acme.support.save("Damaged parcels go to bay four for inspection.")
    acme.support.save("Invoices are sent monthly.")
    acme.sales.save("Damaged parcels go to bay six for inspection.")

    second = acme.support.save("Damaged parcels go to bay five for inspection.")

    assert second["similar"] == [first["id"]]
    assert current(acme, first)["version"] == 1


def test_changing_the_text_leaves_the_rest_and_search_follows(acme):
    working = acme.support.start()
    note = working.save("Use the forklift.", kind="skill", tags=["yard"], metadata={"a": 1})

    edited = ok(working.patch(at(note), text="Use the trolley."))

    kept = ("tags", "kind", "origin", "origin_id", "trust", "created_at", "metadata", "importance")
    assert fields_of(edited, *kept) == fields_of(note, *kept)
    assert found(working, "trolley") == ["Use the trolley."]
    assert found(working, "forklift") == []


def test_an_edit_of_a_version_that_has_passed_is_refused(acme):
    note = acme.support.save("Bay 2.")
    ok(acme.support.patch(at(note), text="Bay 3.", version=1))

    assert refused(acme.support.patch(at(note), text="Bay 4.", version=1)) == (409, "stale_version")
    assert current(acme, note)["text"] == "Bay 3."


def test_saving_to_a_key_again_makes_a_new_version(acme):
    first = acme.support.save("Returns go to bay 2.", key="returns")

    again = acme.support.post("notes", text="Returns go to bay 4.", key="returns")

    assert again.status_code == 200
    assert fields_of(again.json(), "id", "version") == (first["id"], 2)
    assert texts(listed(acme.support, "notes")) == ["Returns go to bay 4."]
    assert acme.support.save("Returns go to bay 4.", key="returns")["version"] == 2


def test_a_key_is_separate_for_each_owner_project_and_subject(acme):
    saved = [
        acme.support.save("One", key="bay"),
        acme.support.save("Two", key="bay", project="webshop"),
        acme.support.save("Three", key="bay", subject="ann"),
        acme.sales.save("Four", key="bay"),
        company_note(acme, "Five", key="bay"),
    ]

    assert [current(acme, note)["version"] for note in saved] == [1] * 5


def test_a_key_has_one_active_note(acme):
    first = acme.support.save("One", key="bay")
    other = acme.support.save("Two")
    assert acme.support.patch(at(other), key="bay").status_code == 409

    ok(acme.support.delete(at(first)))

    assert acme.support.save("Three", key="bay")["id"] != first["id"]
    assert acme.admin.api.post(at(first, "restore"), to_version=1).status_code == 409


def test_an_expired_note_is_served_nowhere(acme):
    note = acme.support.save("The lift is broken.", expires_at=tomorrow())
    assert "lift" in acme.support.context()["text"]

    with later(days=2):
        assert acme.support.context()["text"] == ""
        assert found(acme.support, "lift") == []
        assert listed(acme.support, "notes") == []
        assert acme.support.get(at(note)).status_code == 404


@pytest.mark.parametrize("fields", [{}, {"key": "lift"}])
def test_expired_words_can_be_saved_afresh(acme, fields):
    acme.support.save("The lift is broken.", expires_at=tomorrow(), **fields)

    with later(days=2):
        acme.support.save("The lift is broken.", **fields)
        assert found(acme.support, "lift") == ["The lift is broken."]


def test_company_memory_holds_200_notes(acme):
    for number in range(200):
        fields = {"text": f"Rule {number}"}
        notes.save(actor=acme.manager.actor, scope=Scope(acme.company.id), fields=fields)

    full = acme.manager.api.post("company/notes", text="One more")

    assert refused(full) == (409, "memory_full")
    assert "200" in full.json()["detail"]
    assert acme.support.post("notes", text="One more").status_code == 201


def test_a_full_memory_keeps_the_proposal_waiting_until_there_is_room(acme, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 1
    old = company_note(acme, "Old rule")
    item = propose(acme, acme.support, "New rule")

    assert refused(decide(acme.manager, item, "approve")) == (409, "memory_full")
    assert proposal(acme, item["id"])["status"] == "pending"

    ok(acme.manager.api.delete(at(old)))
    assert approve(acme, item)["text"] == "New rule"
    restoring = acme.manager.api.post(at(old, "restore"), to_version=1)
    assert refused(restoring) == (409, "memory_full")


def test_a_full_memory_can_still_be_edited_and_superseded(acme, globex, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 1
    company_note(globex, "Theirs")
    note = company_note(acme, "First")

    ok(acme.manager.api.patch(at(note), text="Second"))
    ok(acme.manager.api.post(at(note, "supersede"), text="Third"))

    assert texts(listed(acme.support, "company/notes")) == ["Third"]


def test_an_expired_company_note_frees_its_place(acme, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 1
    old = company_note(acme, "Sale on", expires_at=tomorrow())

    with later(days=2):
        company_note(acme, "Sale over")
        assert refused(acme.manager.api.patch(at(old), expires_at=None)) == (409, "memory_full")


def test_a_correction_links_to_the_note_that_it_contradicts(acme):
    wrong = acme.support.save("Bay 2.")

    right = acme.support.save("Bay 4, not 2.", kind="correction", corrects=wrong["id"])

    assert links(acme, right) == {("contradicts", wrong["id"])}


def test_a_link_is_made_once_and_only_to_what_the_agent_can_read(acme):
    one, two, theirs = acme.support.save("One"), acme.support.save("Two"), acme.sales.save("Three")
    link = {"kind": "supports", "from_id": one["id"]}

    for _ in range(2):
        ok(acme.support.post("links", **link, to_id=two["id"]))

    assert acme.support.post("links", **link, to_id=theirs["id"]).status_code == 404
    assert [link["to_id"] for link in listed(acme.support, "links", note=one["id"])] == [two["id"]]


def test_a_useful_note_rises_once_a_session_for_that_agent_alone(acme):
    note = company_note(acme, "We ship on Fridays.")
    first, second = acme.support.start(), acme.support.start()

    rises = [ok(api.post(at(note, "useful")))["importance"] for api in (first, first, second)]

    assert rises == [0.75, 0.75, 0.8]
    assert ok(acme.support.get(at(note)))["importance"] == 0.8
    assert ok(acme.sales.get(at(note)))["importance"] == 0.7
    assert fields_of(current(acme, note), "importance", "version") == (0.7, 1)


def test_usefulness_never_lifts_importance_past_one(acme):
    note = acme.support.save("Bay 4.", importance=0.98)

    assert ok(acme.support.start().post(at(note, "useful")))["importance"] == 1
