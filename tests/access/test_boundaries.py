"""Cases that one row can't state: two companies at once, changing roles, tampered forms."""

import pytest

from governance.actions.company import people
from governance.models import Proposal
from memory.models import Note
from tests.access.matrix import PAGES
from tests.access.planted import IN_SUBJECT_NOTES
from tests.access.rows import one_for_each_route
from tests.access.world import METRICS_KEY, Caller, attempt, shared_client, stored
from tests.access.world_knowledge import STATEMENT
from tests.cast import Api, Person, ok, refused

pytestmark = pytest.mark.django_db


def test_a_role_in_one_company_gives_nothing_in_another(world, globex):
    email = world.cast.portal.email
    as_admin = Person(people.add(actor=globex.operator, email=email, role="admin"))
    browser, note = Caller.signed_in(as_admin), world.names["note"]

    def opens(path, company):
        return browser.send("GET", path, query={"company": company}).status_code

    assert opens("/admin/people/", "globex") == 200
    assert opens("/admin/people/", world.cast.slug) == 403
    assert opens(f"/admin/notes/{note}/", "globex") == 404
    assert refused(as_admin.api.get(f"notes/{note}")) == (404, "not_found")
    assert refused(world.cast.portal.api.get(f"notes/{note}")) == (403, "forbidden")


def test_a_demotion_reaches_open_browsers_and_issued_keys_at_once(world):
    manager = world.cast.manager
    people.change_role(
        actor=world.cast.operator, membership_id=manager.membership.id, role="portal"
    )

    assert refused(manager.api.get("company/notes")) == (403, "forbidden")
    assert world.callers["manager"].send("GET", "/admin/company-memory/").status_code == 403


def test_a_removed_person_is_shut_out_of_an_open_browser(world):
    people.remove(actor=world.cast.operator, membership_id=world.cast.manager.membership.id)

    response = world.callers["manager"].send("GET", "/admin/")

    assert response["Location"].startswith("/accounts/login/")


def test_a_member_who_adds_fields_to_the_form_still_approves_as_drafted(world):
    draft = Proposal.objects.get(id=world.names["draft"])
    form = {"version": 1, "decision": "approve", "text": "My own words.", "to_company": "on"}

    world.callers["member"].send("POST", f"/admin/review/{draft.id}/", body=form)

    lesson = Note.objects.get(origin_id=draft.id)
    assert (lesson.text, lesson.agent_id) == (draft.text, draft.agent_id)


def test_an_agents_key_cant_be_given_the_decide_scope(world):
    path = f"/admin/agents/{world.names['agent']}/keys/"

    world.callers["admin"].send("POST", path, body={"label": "wide", "scopes": ["decide"]})

    assert world.cast.company.keys.get(label="wide").scopes == ["read", "write"]


def test_a_session_is_of_use_only_to_its_own_agent(world, globex):
    session, note = world.names["session"], f"notes/{world.names['subject_note']}"

    ok(Api(world.agent.key, session).get(note))
    for other in (world.cast.sales, globex.support):
        assert refused(Api(other.key, session).get(note)) == (404, "not_found")
    assert refused(Api(world.cast.admin.api.key, session).get(note)) == (400, "invalid")


def test_a_subjects_id_reaches_only_the_callers_own_company(world, globex):
    before, subject = stored(world.cast.company), f"subjects/{world.word}"
    globex.support.start(subject=world.word).save("Prefers mornings.")

    exported = globex.admin.api.get(f"{subject}/export").text
    ok(globex.admin.api.delete(subject, derived="all"))

    assert "mornings" in exported
    assert IN_SUBJECT_NOTES not in exported
    assert stored(world.cast.company) == before


def test_exporting_and_erasing_take_the_erase_scope_and_no_other(world):
    subject, admin = f"subjects/{world.word}", world.cast.admin
    without, alone = admin.key("read,write,decide"), admin.key("erase")

    assert refused(without.get(f"{subject}/export")) == (403, "forbidden")
    assert refused(without.delete(subject)) == (403, "forbidden")
    assert IN_SUBJECT_NOTES in alone.get(f"{subject}/export").text
    ok(alone.delete(subject))


@pytest.mark.parametrize("role", ["manager", "member", "auditor"])
def test_an_audit_names_a_findings_proposal_only_to_those_who_may_open_it(world, role):
    audit = f"sources/{world.names['source']}/audit"

    for answer in (
        world.callers[f"{role}_key"].send("GET", f"/api/v1/{audit}"),
        world.callers[role].send("GET", f"/admin/{audit}/"),
    ):
        assert STATEMENT in answer.text
        assert (world.names["findings_proposal"] in answer.text) == (role == "manager")


def test_metrics_open_to_no_companys_key_and_name_no_company(world):
    for caller in ("admin_decide", "agent", "app"):
        assert world.callers[caller].send("GET", "/metrics").status_code == 401

    shown = Caller.holding(Api(METRICS_KEY)).send("GET", "/metrics")

    assert "minutebook_waiting_proposals" in shown.text
    assert world.word not in shown.text
    assert refused(Api(METRICS_KEY).get("me")) == (401, "unauthenticated")


def test_a_keys_public_prefix_with_another_secret_is_no_key(world):
    forged = world.agent.key[:16] + world.cast.sales.key[16:]

    assert refused(Api(forged).get("me")) == (401, "unauthenticated")


@pytest.mark.parametrize(
    "row", one_for_each_route(row for row in PAGES if row.method == "POST"), ids=str
)
def test_a_form_without_its_token_is_refused(world, untouched, row, monkeypatch):
    monkeypatch.setattr(shared_client().handler, "enforce_csrf_checks", True)

    with attempt(untouched) as changed:
        assert row.send(world).status_code == 403
        assert not changed()
