"""Who said it and where, what senders are told, the Portal's agents, and a change of manager."""

import pytest

from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.actions.company import agents, people
from governance.mcp.tools import TOOLS
from governance.models import Feedback
from tests.cast import ok, refused, run_jobs
from tests.oversight.scanning import tables_holding
from tests.steps import approve, decline, draft_of, fields_of, give, propose

REVIEW = {
    "project": "webshop",
    "subject": "cust-1001",
    "url": "https://code.example/pull/7#comment-1",
    "author": "Zoë <b>Marsh</b>",
}


def page(person, address):
    return " ".join(person.browser().get(address).text.split())


def unread(person):
    return company_lookups.notifications(person.actor).filter(read=False).count()


def test_a_review_shows_who_said_it_and_links_back(acme):
    given = give(acme.app, **REVIEW)
    item = draft_of(acme, given)

    assert fields_of(given, *REVIEW) == tuple(REVIEW.values())
    for address in ("/admin/agents/support/feedback/", f"/admin/review/{item['id']}/"):
        shown = page(acme.manager, address)
        assert "Zoë &lt;b&gt;Marsh&lt;/b&gt;" in shown
        assert "according to Helpdesk" in shown
        assert f'href="{REVIEW["url"]}"' in shown


def test_a_name_that_an_app_gives_earns_no_trust(acme):
    item = draft_of(acme, give(acme.app, author=acme.admin.email))

    assert "agent_or_app_author" in item["warnings"]
    assert item["author_name"] == "Helpdesk"


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "//a.example", "https://", "https://a@b.example", "http://[", "a b"],
)
def test_only_a_plain_web_address_is_taken(acme, url):
    assert acme.app.post("feedback", agent="support", event="negative", url=url).status_code == 400


def test_feedback_cannot_name_another_customer_than_its_sessions(acme):
    about = {"agent": "support", "event": "negative"}
    session = acme.support.start(subject="ann").session

    assert acme.app.post("feedback", **about, session=session, subject="bob").status_code == 400
    assert ok(acme.app.post("feedback", **about, session=session))["subject"] is None
    assert Feedback.objects.get().subject == "ann"


def test_an_agent_passes_on_a_review_with_the_tool(acme):
    tool = TOOLS["give_feedback"]
    actor = Actor.with_key(company_lookups.keys(acme.operator).get(agent__slug="support"))

    tool.run(actor, tool.takes(text="Use tabs.", **REVIEW))

    stored = Feedback.objects.values_list("agent__slug", "project__slug", "said_by", "url").get()
    assert stored == ("support", "webshop", REVIEW["author"], REVIEW["url"])


def test_the_name_and_the_link_are_exported_and_erased_with_the_customer(acme):
    give(acme.app, **REVIEW)
    run_jobs()

    exported = acme.admin.api.get("subjects/cust-1001/export").getvalue().decode()
    ok(acme.admin.api.delete("subjects/cust-1001"))

    assert "Marsh" in exported
    assert REVIEW["url"] in exported
    assert not tables_holding("Marsh")
    assert not tables_holding("code.example")


@pytest.mark.parametrize(
    ("decide", "told"), [(approve, "it became a lesson"), (decline, "decided not to make it")]
)
def test_members_and_portal_people_see_what_became_of_their_feedback(acme, decide, told):
    pages = [(acme.portal, "/portal/"), (acme.member, "/admin/agents/sales/feedback/")]
    for n, (person, address) in enumerate(pages):
        item = draft_of(acme, give(person.api, f"Never use bay {n}.", agent="sales"))
        assert "Passed on for a person to review." in page(person, address)

        decide(acme, item)

        assert told in page(person, address)


def test_a_person_finds_their_own_proposals_but_no_agent_or_lent_key_does(acme):
    propose(acme, acme.support, "Bay 4 is shut.")
    decline(acme, propose(acme, acme.member.api, "Bay 5 is shut."))
    draft_of(acme, give(acme.member.api))
    acme.member.key()
    keys = company_lookups.keys(acme.operator)

    assert [one.status for one in lookups.proposals_by(acme.member.actor)] == ["declined"]
    lent = Actor.with_key(keys.latest("created_at"), acme.member.membership)
    for actor in (lent, Actor.with_key(keys.get(agent__slug="support"))):
        assert not lookups.proposals_by(actor)


def test_the_portal_has_only_the_agents_that_an_admin_lists(acme):
    acme.add_agent("payroll")
    sent = {"event": "negative", "text": "Too slow."}
    assert "payroll" not in page(acme.portal, "/portal/")
    assert refused(acme.portal.api.post("feedback", agent="payroll", **sent))[0] == 404

    acme.admin.browser().post("/admin/settings/portal/", {"agents": ["payroll"]})

    assert "support" not in page(acme.portal, "/portal/")
    acme.portal.browser().post("/portal/", {"agent": "support", **sent})
    acme.portal.browser().post("/portal/", {"agent": "payroll", **sent})
    assert Feedback.objects.get().agent.slug == "payroll"
    assert give(acme.app)["drafting"] == "queued"


def test_notifications_of_waiting_drafts_follow_the_manager(acme):
    item = draft_of(acme, give(acme.app))
    successor = acme.add_person("successor", "member")

    for _ in range(2):
        agents.update(actor=acme.admin.actor, slug="support", fields={"manager": successor.email})

    assert (unread(acme.member), unread(successor)) == (0, 1)
    assert item["id"] in page(successor, "/admin/notifications/")
    former = page(acme.member, "/admin/notifications/")
    assert "No longer yours to review" in former
    assert item["id"] not in former


def test_admins_hear_of_waiting_drafts_when_the_manager_leaves(acme):
    draft_of(acme, give(acme.app))

    people.remove(actor=acme.admin.actor, membership_id=acme.member.membership.id)

    assert (unread(acme.admin), unread(acme.manager)) == (1, 1)


def test_a_decided_items_notification_says_who_decided(acme):
    decline(acme, draft_of(acme, give(acme.app)))

    assert "Declined by manager" in page(acme.member, "/admin/notifications/")
