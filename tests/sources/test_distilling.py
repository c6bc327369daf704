"""How a source's facts reach the inbox, and memory."""

import pytest

from governance.jobs import runner
from governance.llm import metered
from governance.models import Job, JobKind
from tests.cast import ok, refused, run_jobs
from tests.sources.steps import (
    DELIVERY,
    REFUNDS,
    TERMS,
    add,
    fact,
    material,
    of,
    pick,
    read,
    waiting,
)
from tests.steps import (
    CREDENTIAL,
    approve,
    approve_checked,
    company_note,
    decline,
    fields_of,
    found,
    links,
    listed,
    texts,
    unmarked,
)

BAD = [fact("These words were never there."), fact(REFUNDS, f"Use {CREDENTIAL}."), "prose", {}]
LONG = "\n\n".join(f"Bay {n} holds {'oak desks and ' * 40}lamps." for n in range(30))


def first_bay(body):
    return {"facts": [fact(" ".join(material(body)["text"].split()[:5]))]}


def parts_shown(model):
    return [material(request.body)["text"] for request in model.requests]


@pytest.mark.parametrize(
    ("facts", "status", "proposed"),
    [(BAD, "failed", []), ([], "done", []), ([BAD[0], fact(DELIVERY)], "partial", [DELIVERY])],
)
def test_the_status_follows_the_models_items_and_the_source_stays(
    acme, model, facts, status, proposed
):
    model.reply({"facts": facts})

    source = add(acme)

    assert fields_of(source, "status", "text") == (status, TERMS)
    assert bool(source["error"]) == (status != "done")
    assert texts(waiting(acme)) == proposed


def test_a_source_is_kept_while_the_model_is_down_and_distilled_later(acme, model):
    model.fail(401)
    source = add(acme)
    assert fields_of(source, "status", "text") == ("failed", TERMS)

    model.reply({"facts": [fact(REFUNDS)]})
    ok(acme.manager.api.post(of(source, "distil")))
    run_jobs()

    assert fields_of(read(acme, source), "status", "error") == ("done", None)
    assert ok(acme.manager.api.get("attention"))["jobs"] == []


def test_a_long_source_is_read_whole_in_parts_that_fit_a_small_window(acme, model, settings):
    settings.MINUTEBOOK_MODEL_WINDOW = 4096
    model.answer = first_bay

    source = add(acme, LONG)

    parts = parts_shown(model)
    assert len(parts) > 2 and "".join(parts) == LONG
    assert fields_of(source["distilling"], "read", "proposed") == (len(LONG), len(parts))


def test_a_window_smaller_than_its_setting_gets_a_shorter_part(acme, model):
    model.fail(400, "This model's maximum context length is 2048 tokens.")
    model.answer = first_bay

    assert add(acme, LONG)["status"] == "done"
    too_long, *parts = parts_shown(model)
    assert len(parts[0]) < len(too_long) and "".join(parts) == LONG


def test_a_job_run_twice_and_a_source_distilled_again_propose_nothing_twice(acme, model):
    model.answer = lambda body: {"facts": [fact(REFUNDS), fact(DELIVERY), fact(DELIVERY)]}
    source = add(acme)
    runner.HANDLERS[JobKind.DISTIL](Job.objects.get(kind=JobKind.DISTIL))
    assert len(model.requests) == 1
    declined, left = waiting(acme)
    decline(acme, declined)

    ok(acme.manager.api.post(of(source, "distil")))
    run_jobs()

    assert texts(waiting(acme)) == [left["text"]]
    assert fields_of(read(acme, source)["distilling"], "proposed", "known") == (0, 3)


def test_with_the_budget_spent_it_waits_and_later_goes_on_from_there(acme, model):
    model.answer, api = first_bay, acme.manager.api
    ok(api.patch("agents/support", monthly_token_budget=100))

    source = add(acme, LONG, by=acme.support)

    assert source["status"] == "partial" and "budget" in source["error"]
    [job] = ok(api.get("attention"))["jobs"]
    assert fields_of(job, "state", "agent", "target") == ("over_budget", "support", source["id"])
    ok(api.patch("agents/support", monthly_token_budget=10_000))
    ok(api.post(of(source, "distil")))
    run_jobs()
    assert read(acme, source)["status"] == "done" and "".join(parts_shown(model)) == LONG


def test_it_stops_at_the_waiting_limit_and_goes_on_when_there_is_room(acme, model, settings):
    settings.MINUTEBOOK_WAITING_PROPOSALS = 1
    model.answer = first_bay
    source = add(acme, LONG)
    assert source["status"] == "partial" and "limit" in source["error"]

    decline(acme, *waiting(acme))
    ok(acme.manager.api.post(of(source, "distil")))
    run_jobs()

    assert len(waiting(acme)) == 1 and len(model.requests) == 2


def test_picking_never_passes_the_waiting_limit(acme, settings):
    settings.MINUTEBOOK_WAITING_PROPOSALS = 1
    facts = [fact(REFUNDS), fact(DELIVERY)]

    reply = acme.manager.api.post(of(add(acme), "facts"), facts=facts)

    assert refused(reply) == (409, "too_many_proposals") and waiting(acme) == []


def test_with_no_model_a_person_picks_from_its_statements(acme):
    company_note(acme, DELIVERY)
    source, api = add(acme), acme.manager.api
    assert source["distilling"]["with_model"] is False
    assert refused(api.post(of(source, "distil"))) == (409, "needs_model")
    assert listed(api, of(source, "statements")) == [REFUNDS, DELIVERY]
    assert listed(api, of(source, "statements"), cursor=10**6) == []
    uncited = api.post(of(source, "facts"), facts=[fact(REFUNDS), BAD[0]])
    assert refused(uncited) == (400, "uncited") and waiting(acme) == []

    picked, known = pick(acme, source, fact(REFUNDS, "We refund in five days."), fact(DELIVERY))

    assert fields_of(picked, "text", "quote", "trust") == (
        "We refund in five days.",
        REFUNDS,
        "outside",
    )
    assert known is None


def test_the_statements_of_a_long_source_come_a_page_at_a_time(acme):
    onward, seen = of(add(acme, LONG), "statements"), []
    while onward:
        page = ok(acme.manager.api.call("GET", onward))
        onward, seen = page["next"], seen + page["results"]
    assert seen == LONG.split("\n\n")


@pytest.mark.parametrize("agent", [None, "support"])
def test_an_approved_fact_joins_the_sources_owner_as_information(acme, model, agent):
    model.reply({"facts": [fact(REFUNDS, "We refund in five days.")]})
    source = add(acme, project="webshop", **({"agent": agent} if agent else {}))
    session = acme.support.start(project="webshop")
    assert found(session, "refund") == []

    note = approve(acme, *waiting(acme))

    assert fields_of(note, "agent", "project", "trust") == (agent, "webshop", "outside")
    assert fields_of(note, "origin", "origin_id") == ("source", source["id"])
    assert links(acme, note) == {("derived_from", source["id"])}
    context = session.context()
    assert note["text"] in context["information"] and note["text"] not in unmarked(context)
    assert bool(found(acme.sales.start(project="webshop"), "refund")) == (agent is None)


def test_a_checked_fact_is_an_instruction(acme):
    note = approve_checked(acme, *pick(acme, add(acme), fact(REFUNDS)))
    assert note["trust"] == "trusted" and REFUNDS in acme.sales.context()["instructions"]


def test_an_agents_manager_who_is_only_a_member_decides_none_of_its_facts(acme):
    [item] = pick(acme, add(acme, by=acme.support), fact(REFUNDS))
    reply = acme.member.api.post(f"proposals/{item['id']}/approve", version=item["version"])
    assert reply.status_code == 403


def test_a_source_deleted_while_the_model_reads_it_proposes_nothing(acme, model, monkeypatch):
    source, ask = ok(acme.manager.api.post("sources", text=TERMS)), metered.ask
    model.reply({"facts": [fact(REFUNDS)]})

    def slowly(job, question):
        ok(acme.manager.api.delete(of(source)))
        return ask(job, question)

    monkeypatch.setattr(metered, "ask", slowly)
    run_jobs()

    assert len(model.requests) == 1 and waiting(acme) == []
