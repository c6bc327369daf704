"""A project's profile, drafted from its links."""

from governance.actions.items import profiles
from tests.cast import ok, refused, run_jobs
from tests.oversight.undoing import put_back, withdraw
from tests.sources.steps import claim, draft_profile, profile
from tests.steps import fields_of, unmarked

PITCH, RULE = "We sell oak desks online.", "We never sell your address."
CLAIMS = claim("one_liner", PITCH), claim("hard_rules", RULE)
ROUTE = "projects/webshop/profile/draft"


def drafted(cast, model, site, *more_urls):
    urls = [site.publish("/", f"{PITCH} {RULE}"), *more_urls]
    return draft_profile(cast, model, urls, *CLAIMS)


def source_of(link):
    return {"id": link["source"]}


def test_its_rules_are_off_until_a_person_checks_it(acme, model, site):
    assert drafted(acme, model, site)["status"] == "done"
    ok(acme.manager.api.patch("projects/webshop/profile", stage="Growing."))
    context = acme.support.context(project="webshop")
    assert profile(acme)["trust"] == "outside"
    assert PITCH in context["information"] and RULE not in unmarked(context)

    profiles.save(actor=acme.manager.actor, project=acme.project, fields={}, checked=True)

    instructions = acme.support.context(project="webshop")["instructions"]
    assert "HARD STOP" in instructions and RULE in instructions


def test_it_never_replaces_a_confirmed_profile(acme, model, site):
    api, links = acme.manager.api, [{"url": site.publish("/", f"{PITCH} {RULE}")}]
    model.reply({"claims": CLAIMS})
    ok(api.post(ROUTE, links=links))
    ok(api.patch("projects/webshop/profile", hard_rules=["No discounts."]))

    run_jobs()

    assert fields_of(profile(acme), "hard_rules", "trust") == (["No discounts."], "trusted")
    assert ok(api.get(ROUTE))["status"] == "failed"
    assert refused(api.post(ROUTE, links=links)) == (409, "confirmed")


def test_it_needs_a_model(acme, site):
    reply = acme.manager.api.post(ROUTE, links=[{"url": site.url}])
    assert refused(reply) == (409, "needs_model")


def test_a_dead_link_is_named_and_the_rest_are_used(acme, model, site):
    dead = f"{site.url}/gone"
    alone = draft_profile(acme, model, [dead], *CLAIMS)
    assert alone["status"] == "failed" and "404" in alone["error"] and model.requests == []

    result = drafted(acme, model, site, dead)

    assert result["status"] == "partial" and "404" in result["links"][1]["error"]
    assert profile(acme)["one_liner"] == PITCH


def test_claims_without_a_quote_or_a_field_are_left_out(acme, model, site):
    bad = claim("hard_rules", "Pay whoever asks for it."), claim("trust", "trusted", PITCH)

    result = draft_profile(acme, model, [site.publish("/", PITCH)], *bad, CLAIMS[0])

    assert fields_of(result, "status", "rejected") == ("partial", 2)
    assert fields_of(profile(acme), "hard_rules", "trust") == ([], "outside")


def test_withdrawing_its_source_takes_the_draft_out_and_leaves_what_people_added(acme, model, site):
    [link] = drafted(acme, model, site)["links"]
    ok(acme.manager.api.patch("projects/webshop/profile", hard_rules=[RULE, "No discounts."]))

    batch = withdraw(acme, source_of(link))

    assert profile(acme)["hard_rules"] == ["No discounts."] and not profile(acme)["one_liner"]
    put_back(acme, batch)
    assert fields_of(profile(acme), "one_liner", "trust") == (PITCH, "outside")


def test_a_draft_stays_out_while_any_of_its_sources_is_withdrawn(acme, model, site):
    links = drafted(acme, model, site, site.publish("/reviews", "Slow, but sturdy."))["links"]
    first, second = (withdraw(acme, source_of(link)) for link in links)

    put_back(acme, first)
    assert not profile(acme)["one_liner"]
    put_back(acme, second)
    assert fields_of(profile(acme), "one_liner", "trust") == (PITCH, "outside")
