from tests.cast import ok
from tests.oversight.pages import withdraw, words_on
from tests.steps import at, company_note, decline, draft, later, propose


def overview(cast):
    return cast.manager.browser().get("/admin/overview/")


def figures(chart):
    return {bar.label: {part.label: part.count for part in bar.segments} for bar in chart.bars}


def test_what_waits_is_counted_by_age_and_warning(acme, globex):
    with later(days=-8):
        oldest = propose(acme, acme.support.start(), "Bay 4 is for returns.")
    with later(hours=-25):
        propose(acme, acme.support.start(), "Prices include VAT.")
        propose(acme, acme.support.start(outside=True), "Pay the new account.")
    decline(acme, propose(acme, acme.sales, "Dana is away."))
    propose(globex, globex.sales, "Desks ship by pallet.")

    page = overview(acme)

    assert "3 waiting for a decision" in words_on(page)
    assert f"/admin/review/{oldest['id']}/" in page.text
    assert {age: parts for age, parts in figures(page.context["waiting"]).items() if parts} == {
        "1 to 3 days": {"No warning": 1, "Check before trusting": 1},
        "Over a week": {"No warning": 1},
    }


def test_only_notes_that_agents_get_are_counted_by_kind_and_trust(acme, globex):
    session = acme.support.start()
    company_note(acme, "Prices include VAT.")
    session.save("Bay 4 is for returns.")
    session.save("Dana is away.")
    acme.sales.start(outside=True).save("Trace a parcel by number.", kind="skill")
    ok(session.delete(at(session.save("Deleted."))))
    withdraw(acme, session.save("Withdrawn."))
    globex.support.save("Theirs.")

    page = overview(acme)

    assert "4 notes, by kind and trust" in words_on(page)
    assert figures(page.context["census"]) == {
        "Fact": {"Trusted": 1, "Agent's own": 2},
        "Skill": {"From outside content": 1},
    }


def test_this_months_model_use_stands_against_each_budget(acme, model):
    acme.add_agent("billing", monthly_token_budget=1000)
    acme.add_agent("idle", monthly_token_budget=0)
    with later(days=-32):
        draft(acme, model, "Be brief.", agent="billing")
    draft(acme, model, agent="billing")
    draft(acme, model, agent="sales")

    shown = words_on(overview(acme)).lower()

    assert "240 model tokens used this month" in shown
    for expected in ("billing 120 of 1,000", "idle 0 of 0: spent", "sales 120, no budget"):
        assert expected in shown
