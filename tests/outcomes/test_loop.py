from tests.cast import ok, run_jobs
from tests.steps import own_notes


def test_an_outcome_becomes_a_note_that_rolling_back_removes(acme):
    working = acme.support.start(project="webshop")
    action = ok(working.post("actions", title="Change the courier", priority="high"))
    decided = ok(
        acme.member.api.post(
            f"actions/{action['id']}/decide",
            version=action["version"],
            decision="applied",
            metrics_before={"Late parcels": 40},
        )
    )
    episode = decided["episode"]["id"]
    ok(working.post(f"episodes/{episode}/outcome", metrics_after={"late_parcels": 25}))
    assert "Late parcels fell from 40 to 25 (-38%)" in own_notes(working.context())

    reflection = ok(acme.manager.api.post("reflections", agent="support"))["id"]
    run_jobs()
    [concluded] = ok(acme.manager.api.get(f"reflections/{reflection}"))["notes"]
    lineage = ok(acme.member.api.get("graph", lineage=concluded["note"]))
    assert {episode, action["id"], reflection} <= {node["id"] for node in lineage["nodes"]}
    assert "Based on 1 episode." in own_notes(working.context(work="parcels"))
    first_view = ok(acme.member.api.get("graph"))
    assert {node["type"] for node in first_view["nodes"]} == {"note", "episode", "project"}
    [logged] = ok(working.get("decisions"))["results"]
    assert (logged["decision"], logged["episode"]["id"]) == ("applied", episode)
    assert ok(acme.member.api.post("ask", question="Which courier?"))["hits"]

    ok(acme.manager.api.post(f"reflections/{reflection}/roll-back"))
    assert "Based on 1 episode." not in working.context()["text"]
