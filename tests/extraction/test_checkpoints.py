from tests.cast import ok, refused
from tests.items.steps import each, end, state
from tests.steps import CREDENTIAL, approve, at, check, fields_of, listed, propose, texts

SUMMARY = "Refunds fell by a tenth. Two carriers were late."


def checkpoint(session, *notes, summary=SUMMARY):
    return session.post(f"sessions/{session.session}/checkpoint", summary=summary, notes=notes)


def test_each_note_has_its_own_outcome_and_a_retry_saves_nothing_twice(acme):
    session = acme.support.start(project="webshop")
    session.save("Bay 4 is open.")
    session.save("DHL", key="carrier")
    check(acme, session.save("Dana", key="approver"))
    expected = [
        ({"text": "Dock 9 floods.", "kind": "constraint"}, "created", None),
        ({"text": "Bay 4 is open."}, "duplicate", None),
        ({"text": "UPS", "key": "carrier"}, "updated", None),
        ({"text": "FedEx", "key": "carrier"}, "refused", "duplicate"),
        ({"text": "Me", "key": "approver"}, "refused", "needs_proposal"),
        ({"text": f"Use {CREDENTIAL}"}, "refused", "credential"),
        ({"text": "x" * 2001}, "refused", "too_long"),
        ({"text": "Half saved.", "corrects": session.session}, "refused", "not_found"),
        ({"text": "Chase DHL\nThey owe us.", "kind": "task"}, "created", None),
    ]
    notes = [note for note, *_ in expected]

    first = ok(checkpoint(session, *notes))
    saved = listed(session, "notes")
    again = ok(checkpoint(session, *notes))

    outcomes = [fields_of(result, "outcome", "code") for result in first["results"]]
    assert outcomes == [(outcome, code) for _, outcome, code in expected]
    assert fields_of(first["summary"], "kind", "summary", "origin", "confidence", "project") == (
        "episodic",
        "Refunds fell by a tenth.",
        "session_report",
        1,
        "webshop",
    )
    assert set(texts(saved)) == {SUMMARY, "Dock 9 floods.", "Bay 4 is open.", "UPS", "Dana"}
    assert again["summary"] == first["summary"] | {"outcome": "duplicate"}
    assert each(again["results"], "id") == each(first["results"], "id")
    assert set(each(again["results"], "outcome")) == {"duplicate", "refused"}
    assert listed(session, "notes") == saved
    [task] = listed(session, "tasks")
    assert fields_of(task, "id", "title", "description") == (
        first["results"][-1]["id"],
        "Chase DHL",
        "They owe us.",
    )


def test_a_faulty_checkpoint_saves_nothing_and_a_full_one_takes_the_sessions_trust(acme):
    session = acme.support.start(outside=True)
    notes = [{"text": f"Shelf {n} holds crates."} for n in range(51)]
    assert refused(checkpoint(session, *notes)) == (400, "too_many")
    for summary, code in [(" ", "invalid"), ("x" * 10_001, "too_long"), (CREDENTIAL, "credential")]:
        assert refused(checkpoint(session, notes[0], summary=summary)) == (400, code)
    assert listed(session, "notes") == []

    saved = ok(checkpoint(session, *notes[:50], summary="x" * 10_000))

    assert each([saved["summary"], *saved["results"]], "trust") == ["outside"] * 51


def test_ending_with_a_summary_is_safe_to_retry_and_closes_the_session(acme):
    session = acme.support.start()
    path = f"sessions/{session.session}/end"
    assert refused(session.post(path, summary=CREDENTIAL)) == (400, "credential")
    assert state(session)["ended_at"] is None

    ended = end(session, summary=SUMMARY)

    assert ended["ended_at"] and end(session, summary=SUMMARY) == end(session) == ended
    for late in (
        session.post(path, summary="Something else."),
        checkpoint(session),
        session.post("tasks", title="Chase DHL"),
        session.post("documents", path="MEMORY.md", text="Late."),
    ):
        assert refused(late) == (409, "session_ended")
    assert texts(listed(acme.support, "notes")) == [SUMMARY]


def test_only_a_checkpoint_makes_a_summary_and_its_headline_follows_every_change(acme):
    session = acme.support.start()
    summary, fact = ok(checkpoint(session))["summary"], session.save("Bay 4 is open.")
    for refusal in (
        session.post("notes", text="A day.", kind="episodic"),
        session.post("proposals", text="A day.", kind="episodic"),
        session.patch(at(fact), kind="episodic"),
        session.patch(at(summary), kind="fact"),
        session.patch(at(summary), text="x" * 10_001),
    ):
        assert refusal.status_code == 400

    edited = ok(session.patch(at(summary), text="Refunds rose. " + "Why? " * 1000))
    assert fields_of(edited, "summary", "version") == ("Refunds rose.", 2)
    proposed = propose(acme, session, "Refunds held. Good.", note=summary["id"])
    assert fields_of(approve(acme, proposed), "summary", "kind") == ("Refunds held.", "episodic")
