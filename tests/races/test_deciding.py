from functools import partial

import pytest
from django.db import transaction

from governance.actions.company import people, setup
from governance.actions.items import notes
from governance.errors import Refusal
from governance.models import AuditEvent, Membership, Proposal
from memory.models import Note
from memory.scope import Scope
from tests.cast import PASSWORD, ok, refused
from tests.races.threads import at_once


def propose(cast, text):
    return ok(cast.support.post("proposals", text=text))["id"]


def decide(person, proposal, decision="approve"):
    return partial(person.api.post, f"proposals/{proposal}/{decision}", version=1)


def winner_and_loser(responses):
    return sorted(responses, key=lambda response: response.status_code)


def refusal_of(action, **arguments):
    try:
        action(**arguments)
    except Refusal as refusal:
        return refusal
    return None


def test_two_approvals_with_room_for_one_fill_company_memory_exactly(acme):
    with transaction.atomic():
        for n in range(199):
            fields = {"text": f"Shelf {n} holds crates."}
            notes.save(actor=acme.admin.actor, scope=Scope(acme.company.id), fields=fields)
    first, second = propose(acme, "Bay 4 is open."), propose(acme, "Dock 9 floods.")

    won, lost = winner_and_loser(at_once(decide(acme.admin, first), decide(acme.manager, second)))

    assert ok(won)["status"] == "approved"
    assert refused(lost) == (409, "memory_full")
    assert Note.objects.served().count() == 200
    assert sorted(Proposal.objects.values_list("status", flat=True)) == ["approved", "pending"]


def test_an_approval_and_a_persons_note_dont_share_the_last_place(acme, settings):
    settings.MINUTEBOOK_COMPANY_NOTES = 1
    add = partial(acme.admin.api.post, "company/notes", text="Dock 9 floods.")

    _, lost = winner_and_loser(at_once(add, decide(acme.manager, propose(acme, "Bay 4 is open."))))

    assert refused(lost) == (409, "memory_full")
    assert Note.objects.count() == 1


@pytest.mark.parametrize("first", ["approve", "decline"])
@pytest.mark.parametrize("second", ["approve", "decline"])
def test_of_two_people_deciding_at_once_one_wins(acme, first, second):
    proposal = propose(acme, "Bay 4 is open.")

    won, lost = winner_and_loser(
        at_once(decide(acme.admin, proposal, first), decide(acme.manager, proposal, second))
    )

    status = ok(won)["status"]
    assert refused(lost) == (409, "already_decided")
    assert Proposal.objects.get().status == status
    assert Note.objects.count() == (1 if status == "approved" else 0)
    decided = AuditEvent.objects.filter(action__in=["proposal.approved", "proposal.declined"])
    assert [event.action for event in decided] == [f"proposal.{status}"]


@pytest.mark.parametrize(
    "step", [partial(people.change_role, role="member"), people.remove], ids=["demote", "remove"]
)
def test_two_admins_ousting_each_other_leave_one_admin(acme, step):
    one, other = acme.admin, acme.add_person("second", "admin")

    refusals = at_once(
        partial(refusal_of, step, actor=one.actor, membership_id=other.membership.id),
        partial(refusal_of, step, actor=other.actor, membership_id=one.membership.id),
    )

    assert refusals.count(None) == 1
    assert Membership.objects.filter(role="admin").count() == 1


def test_a_set_up_link_used_twice_at_once_makes_one_admin(transactional_db):
    token = setup.setup_path().rsplit("/", 1)[1]
    use = partial(refusal_of, setup.complete, token=token, time_zone="UTC", password=PASSWORD)

    refusals = at_once(
        *(partial(use, company_name=n, name=n, email=f"{n}@example.com") for n in ("ada", "eve"))
    )

    assert refusals.count(None) == 1
    assert Membership.objects.count() == 1
