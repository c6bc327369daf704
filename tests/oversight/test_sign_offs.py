"""An item's own pages say who approved or checked it, and when."""

import csv
import io

import pytest

from governance.actions.items import profiles
from governance.actions.oversight import retention
from governance.actions.review import decisions
from governance.admin.core import sign_offs
from governance.models import AuditEvent, Proposal
from memory.models import Note
from tests.cast import ok
from tests.items.steps import write
from tests.outcomes import steps as outcomes
from tests.oversight import working
from tests.oversight.pages import words_on
from tests.steps import approve, approve_checked, check, draft, later, listed, propose

TICKED = ", who ticked “I checked this”"


def page(cast, path):
    response = cast.auditor.browser().get(f"/admin/{path}/")
    assert response.status_code == 200
    return words_on(response)


def approved(cast, **fields):
    made = ok(cast.support.start().post("proposals", **fields))
    return decisions.approve(
        actor=cast.manager.actor, proposal_id=made["id"], seen_version=1, edit=decisions.Edit()
    )


def test_a_lesson_names_its_approver_after_edits_and_once_the_proposal_is_deleted(acme, model):
    note = approve(acme, draft(acme, model, by=acme.member.api))
    at = AuditEvent.objects.get(action="proposal.approved").created_at
    ok(acme.admin.api.patch(f"notes/{note['id']}", text="Reworded.", version=1))
    with later(days=91):
        retention.clean_up()

    said = page(acme, f"notes/{note['id']}")

    assert not Proposal.objects.exists()
    assert f"Approved by manager · {at.day} {at:%b %Y, %H:%M} (version 1)" in said
    assert "A lesson from what member said" in said
    assert "Approved by manager" in page(acme, f"notes/{note['id']}/history")
    restoring = acme.admin.browser().get(f"/admin/notes/{note['id']}/restore/1/")
    assert "Approved by manager" in words_on(restoring)


@pytest.mark.parametrize(
    ("made", "fields"),
    [
        ("note", {"text": "Bay 2."}),
        ("document", {"path": "bays.md", "text": "Bay 2."}),
        ("task", {"assignee": "sales", "text": "Clear bay 2"}),
    ],
)
def test_each_type_of_proposal_leaves_its_approver_on_the_item_and_its_history(acme, made, fields):
    path = f"{made}s/{getattr(approved(acme, **fields), f'{made}_id')}"

    assert "Approved by manager ·" in page(acme, path)
    assert "Approved by manager" in page(acme, f"{path}/history")


def test_a_documents_version_shows_only_the_approvals_up_to_it(acme):
    document = ok(acme.admin.api.post("company/documents", path="bays.md", text="Bay 1."))
    approved(acme, path="bays.md", append="Bay 2.")
    ok(acme.admin.api.patch(f"documents/{document['id']}", append="Bay 3.", version=2))

    assert "Approved by" not in page(acme, f"documents/{document['id']}/history/1")
    assert "Approved by manager" in page(acme, f"documents/{document['id']}/history/2")


def test_approving_words_that_memory_already_holds_is_shown_too(acme):
    waiting = propose(acme, acme.support, "Bay 2.")
    note = ok(acme.admin.api.post("company/notes", text="Bay 2."))
    approve(acme, waiting)

    assert "Approved by manager" in page(acme, f"notes/{note['id']}")
    assert "Created by admin" in page(acme, f"notes/{note['id']}/history")


def test_a_reason_that_claims_an_approval_is_not_one(acme):
    note = acme.support.save("Bay 2.")
    ok(acme.support.patch(f"notes/{note['id']}", text="Bay 4.", reason="Approved a proposal."))

    assert "Approved by" not in page(acme, f"notes/{note['id']}")


def test_an_approval_whose_event_names_no_version_is_matched_to_its_own(acme):
    made = approve(acme, propose(acme, acme.support, "Bay 2."))
    ok(acme.admin.api.patch(f"notes/{made['id']}", text="Bay 4.", version=1))
    event = AuditEvent.objects.get(action="proposal.approved")
    del event.details["version"]

    assert [one.version for one in sign_offs._approvals(Note.objects.get(), [event])] == [1]


def test_each_type_of_item_names_who_checked_it(acme):
    note, task = acme.support.save("Bay 2."), working.add_task(acme.support, "Clear bay 2")
    document = write(acme.support, "topics/bays.md", "Bay 2.")
    episode = outcomes.measured(acme, acme.support)
    check(acme, note)
    working.check_task(acme, task)
    working.check_document(acme, document)
    outcomes.check_episode(acme, episode)
    profile = {"project": None, "fields": {"one_liner": "A shop."}, "seen_version": None}
    profiles.save(actor=acme.admin.actor, checked=True, **profile)
    ticked = approve_checked(acme, propose(acme, acme.support, "Bay 9."))
    items = {"notes": note, "tasks": task, "documents": document, "episodes": episode}

    for path in ("profile", *(f"{name}/{item['id']}" for name, item in items.items())):
        assert "Sign-off" in page(acme, path), path
        assert "Checked by " in page(acme, path), path
    assert f"Approved by manager{TICKED}" in page(acme, f"notes/{ticked['id']}")


def test_applying_an_action_does_not_hide_who_approved_it(acme):
    action = outcomes.recommend(acme.support)
    ok(outcomes.decide(acme.manager.api, action, "approved"))
    episode = ok(outcomes.decide(acme.admin.api, action | {"version": 2}, "applied"))["episode"]
    own = f"actions/{action['id']}"

    exported = b"".join(acme.admin.api.get("decisions/export").streaming_content).decode()

    for path in own, f"{own}/history", f"episodes/{episode['id']}", "decisions":
        assert "Approved by manager" in page(acme, path), path
        assert "Applied by admin" in page(acme, path), path
    assert "Approved by manager" in page(acme, "agents/support/actions")
    assert "manager approved the action" in page(acme, "audit-log")
    assert "admin marked the action" in page(acme, "audit-log")
    [row] = csv.DictReader(io.StringIO(exported))
    assert (row["approved_by"], row["decided_by"]) == ("manager", "admin")
    assert listed(acme.admin.api, "decisions")[0]["approved_by"] == "manager"
