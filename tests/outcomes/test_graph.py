from governance.reports import graph
from tests.cast import ok
from tests.outcomes.steps import concluded, measured, reflect, roll_back
from tests.steps import at, company_note, draft, propose


def ids(api, **query):
    found = ok(api.get("graph", **query))
    nodes = {node["id"] for node in found["nodes"]}
    assert {edge[end] for edge in found["edges"] for end in ("from_id", "to_id")} <= nodes
    return nodes


def test_it_never_shows_another_companys_rows(acme, globex, working):
    episode = measured(acme, working)
    run, note = reflect(acme), company_note(acme, "The courier comes at noon.")

    assert ids(globex.admin.api) == ids(globex.admin.api, query="courier") == set()
    for id_ in (episode["id"], episode["action"], run["id"], note["id"], acme.project.id):
        for view in ("around", "lineage"):
            assert globex.admin.api.get("graph", **{view: id_}).status_code == 404
    for api in (working, acme.app, acme.portal.api):
        assert api.get("graph").status_code == 403


def test_it_shows_only_the_proposals_that_the_person_may_see(acme, working, model):
    note = company_note(acme, "The courier comes at noon.")
    change = propose(acme, working, "The courier comes at one.", note=note["id"])["id"]
    managed = draft(acme, model, "Name the courier.")["id"]
    other = draft(acme, model, "Thank the courier.", agent="sales")["id"]

    for person, visible in (
        (acme.manager, {change, managed, other}),
        (acme.member, {managed}),
        (acme.auditor, set()),
    ):
        assert ids(person.api) == ids(person.api, query="courier") == {note["id"], *visible}
        assert (change in ids(person.api, around=note["id"])) == (change in visible)
        opens = person.api.get("graph", lineage=other).status_code == 200
        assert opens == (other in visible)


def test_filters_narrow_the_first_view(acme, working):
    episode = measured(acme, working)["id"]
    marked = acme.sales.start(outside=True).save("Wants a discount.")["id"]
    placed = company_note(acme, "Desks sell well.", project="webshop")["id"]

    assert ids(acme.member.api, type="episode") == {episode}
    assert ids(acme.member.api, trust="outside") == ids(acme.member.api, agent="sales") == {marked}
    assert ids(acme.member.api, project="webshop") == {placed, str(acme.project.id)}
    assert acme.member.api.get("graph", around=placed, type="note").status_code == 400


def test_neighbours_come_a_page_at_a_time(acme, working, monkeypatch):
    monkeypatch.setattr(graph, "NEIGHBOURS", 2)
    centre = working.save("Couriers vary.")["id"]
    near = {working.save(f"Courier {n}.", derived_from=[centre])["id"] for n in range(3)}

    first = ok(acme.member.api.get("graph", around=centre))
    second = ok(acme.member.api.get(first["next"]))

    assert {node["id"] for node in first["nodes"] + second["nodes"]} == {centre, *near}
    assert (len(first["nodes"]), second["next"]) == (3, None)


def test_what_has_left_memory_says_so_in_a_lineage(acme, working):
    measured(acme, working)
    run = reflect(acme)
    [note] = concluded(acme)
    roll_back(acme, run)
    ok(working.delete(at(gone := working.save("Gone."))))

    assert gone["id"] not in ids(acme.member.api)
    lineage = ok(acme.member.api.get("graph", lineage=note["id"]))["nodes"]
    assert {node["id"] for node in lineage if not node["in_memory"]} == {note["id"], run["id"]}
