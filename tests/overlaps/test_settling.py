"""Tidy up: its groups, who may settle what, and undoing it."""

import pytest

from governance.access.actor import Actor
from governance.actions.overlaps import settling
from governance.errors import NeedsConfirmation
from governance.models import Settlement
from memory.models import Overlap
from tests.cast import ok, refused, run_jobs
from tests.overlaps.steps import (
    ALWAYS,
    NEVER,
    NEW_PORT,
    NEW_PORT_AGAIN,
    OLD_PORT,
    OLD_PORT_AGAIN,
    TIDY_UP,
    by_admin,
    hard_rules,
    overlaps,
    page,
    settle,
    tidy_up,
)
from tests.oversight.pages import put_back, withdraw
from tests.steps import at, company_note, current, found, listed, texts

MERGED = "The billing service listens on port 9090, and no longer on 8080."


@pytest.fixture
def ports(acme, judge):
    """The agent's own notes: the old port twice, and then the new one twice."""
    working = acme.support.start()
    notes = [working.save(text) for text in (OLD_PORT, OLD_PORT_AGAIN, NEW_PORT, NEW_PORT_AGAIN)]
    judge.says("same", OLD_PORT, OLD_PORT_AGAIN)
    judge.says("same", NEW_PORT, NEW_PORT_AGAIN)
    judge.finds("conflict", notes[0], notes[2])
    return notes


def served(cast):
    return texts(cast.support.context()["items"])


def undo(person):
    latest = Settlement.objects.latest("created_at")
    return person.api.post(f"settlements/{latest.id}/undo")


def test_one_press_keeps_one_and_supersedes_the_rest(acme, ports):
    tab = tidy_up(acme.admin)
    assert "These 4 notes disagree" in tab.words
    assert "<mark>9090</mark>" in tab.page.text

    assert tab.send(keep=ports[2]["id"])

    assert "Kept it, and replaced 3 notes." in tab.words
    assert served(acme) == found(acme.support, "billing port") == [NEW_PORT]
    assert "8080" not in acme.support.context(work="billing port")["text"]
    assert current(acme, ports[0])["status"] == "superseded"
    assert (overlaps(acme), len(overlaps(acme, status="settled"))) == ([], 3)


def test_undoing_brings_every_note_and_the_group_back(acme, ports):
    before = acme.support.context()["text"]
    tidy_up(acme.admin).send(keep=ports[2]["id"])

    assert ok(undo(acme.admin))["status"] == "undone"

    assert acme.support.context()["text"] == before
    assert "These 4 notes disagree" in page(acme.admin)
    assert listed(acme.admin.api, "links", note=ports[2]["id"]) == []
    assert refused(undo(acme.admin)) == (409, "already_decided")


def test_a_note_can_be_kept_beside_the_chosen_one(acme, ports):
    assert tidy_up(acme.admin).send(keep=ports[2]["id"], spare=ports[0]["id"])

    assert (served(acme), overlaps(acme)) == ([OLD_PORT, NEW_PORT], [])


def test_keeping_all_is_remembered_until_the_words_change(acme, judge, ports):
    assert tidy_up(acme.manager).send(keep="all")
    ok(acme.manager.api.post("overlaps/scan", agent="support"))
    run_jobs()
    assert (overlaps(acme), len(served(acme))) == ([], 4)

    edited = ok(acme.admin.api.patch(at(ports[0]), text=OLD_PORT.replace("8080", "7070")))
    judge.finds("conflict", edited, ports[2])
    assert len(overlaps(acme)) == 1


def test_keeping_all_holds_again_when_the_kept_words_come_back(acme, judge, ports):
    assert tidy_up(acme.manager).send(keep="all")
    editing = acme.support.start()
    ok(editing.patch(at(ports[0]), text=OLD_PORT.replace("8080", "7070")))
    run_jobs()

    withdraw(acme, editing)
    run_jobs()

    assert current(acme, ports[0])["text"] == OLD_PORT
    assert (overlaps(acme), len(overlaps(acme, status="kept"))) == ([], 3)


def test_notes_that_only_share_an_opponent_are_not_one_group(acme, judge):
    first, second, third = (by_admin(acme, f"{NEVER} Take {n}.") for n in "abc")
    judge.says("conflict", first["text"], second["text"])
    judge.finds("conflict", second, third)

    assert "2 groups to settle These 2 notes disagree" in page(acme.admin)


def test_the_most_served_group_comes_first(acme, judge):
    judge.says("conflict", OLD_PORT, NEW_PORT)
    acme.sales.save(OLD_PORT), acme.sales.save(NEW_PORT)
    judge.finds("conflict", acme.support.save(NEVER), acme.support.save(ALWAYS))
    acme.support.context()
    assert NEVER in page(acme.admin).partition("Next, the most")[0]

    acme.sales.context(), acme.sales.context()

    assert "8080" in page(acme.admin).partition("Next, the most")[0]
    assert "8080" not in page(acme.admin, "/admin/agents/support/tidy-up/")


@pytest.mark.parametrize(
    ("role", "agent", "kind", "allowed"),
    [
        ("admin", "support", "fact", True),
        ("manager", "support", "fact", False),
        ("manager", "sales", "lesson", True),
        ("manager", None, "fact", True),
        ("member", "support", "lesson", True),
        ("member", "sales", "lesson", False),
        ("member", None, "lesson", False),
    ],
)
def test_the_role_table_decides_and_others_propose(acme, judge, role, agent, kind, allowed):
    old, new = (
        by_admin(acme, text, agent, kind=kind) if agent else company_note(acme, text, kind=kind)
        for text in (OLD_PORT, NEW_PORT)
    )
    judge.finds("conflict", old, new)
    person = getattr(acme, role)
    if not allowed:
        assert refused(settle(person, keep=new["id"])) == (403, "needs_proposal")
    tab = tidy_up(person)
    assert ("Propose keeping only this" in tab.words) is not allowed

    assert tab.send(keep=new["id"])

    assert current(acme, old)["status"] == ("superseded" if allowed else "active")
    assert "These 2 notes" not in tab.words
    assert (f"{role} proposes keeping note 1" in page(acme.admin)) is not allowed


def test_a_proposed_choice_is_told_to_admins_and_ends_when_one_is_made(acme, ports):
    tidy_up(acme.manager).send(keep=ports[2]["id"])
    assert "manager proposed which" in page(acme.admin, "/admin/notifications/")
    assert refused(undo(acme.admin)) == (403, "forbidden")

    tidy_up(acme.admin).send(keep=ports[3]["id"])

    assert [*Settlement.objects.values_list("state", flat=True)] == ["made"]


def test_only_someone_who_could_settle_it_undoes_it(acme, ports):
    tidy_up(acme.admin).send(keep=ports[2]["id"])

    assert refused(undo(acme.manager)) == (403, "forbidden")


def test_superseding_asks_who_you_are(acme, ports):
    actor = Actor.in_browser(acme.admin.membership, confirmed=False)
    overlap = Overlap.objects.open().first()

    with pytest.raises(NeedsConfirmation):
        settling.settle(actor=actor, choice=settling.Choice([overlap.id], [overlap.note_id]))


def test_a_choice_about_notes_that_have_changed_does_nothing(acme, ports):
    tab = tidy_up(acme.admin)
    ok(acme.admin.api.patch(at(ports[1]), tags=["old"]))

    assert not tab.send(keep="merge", text=MERGED)

    assert "has changed since you saw it" in tab.words
    assert MERGED in tab.page.text
    assert len(listed(acme.admin.api, "notes", agent="support", status="active")) == 4


def test_a_group_that_somebody_else_settled_keeps_the_typed_words(acme, ports):
    tab = tidy_up(acme.admin)
    tidy_up(acme.manager).send(keep="all")

    assert not tab.send(keep="merge", text=MERGED)

    assert "settled this already" in tab.words
    assert f"Your wording, which wasn't saved {MERGED}" in tab.words


def test_a_merged_wording_is_an_edit_that_raises_no_trust(acme, ports):
    tab = tidy_up(acme.admin)
    assert not tab.send(keep=ports[2]["id"], text=MERGED)

    assert tab.send(keep="merge")

    merged = current(acme, ports[3])
    assert (merged["text"], merged["version"], merged["trust"]) == (MERGED, 2, "own")
    assert served(acme) == [MERGED]
    ok(undo(acme.admin))
    assert current(acme, ports[3])["text"] == NEW_PORT_AGAIN
    assert current(acme, ports[0])["status"] == "active"


def test_merging_marked_words_into_an_instruction_needs_the_tick(acme, judge):
    rule, marked = by_admin(acme, OLD_PORT), acme.support.save(NEW_PORT)
    judge.finds("conflict", rule, marked)
    assert refused(settle(acme.admin, keep=rule["id"], text=MERGED)) == (409, "needs_check")
    tab = tidy_up(acme.admin)
    assert not tab.send(keep="merge", text=MERGED)
    assert current(acme, marked)["status"] == "active"

    assert tab.send(keep="merge", checked="on")

    assert MERGED in acme.support.context()["instructions"]


def test_a_manager_cant_reword_a_lesson_by_merging(acme, judge):
    old, new = (by_admin(acme, text, kind="lesson") for text in (OLD_PORT, NEW_PORT))
    judge.finds("conflict", old, new)

    assert refused(settle(acme.manager, keep=new["id"], text=MERGED))[0] == 403
    assert "Merge them" not in page(acme.manager)
    assert current(acme, old)["status"] == "active"


def test_keeping_a_lesser_note_is_warned_of_and_raises_no_trust(acme, judge):
    shared, marked = company_note(acme, OLD_PORT), acme.support.save(NEW_PORT)
    judge.finds("conflict", shared, marked)
    tab = tidy_up(acme.admin)
    assert "Other agents would lose note 1" in tab.words
    assert "It wouldn't become an instruction in place of note 1" in tab.words

    assert tab.send(keep=marked["id"])

    assert current(acme, marked)["trust"] == "unchecked"


def test_a_profiles_rule_is_kept_and_never_superseded(acme, judge):
    profile, note = hard_rules(acme, NEVER), acme.support.save(ALWAYS)
    judge.finds("conflict", note, {"text": NEVER})
    tab = tidy_up(acme.admin)
    assert tab.words.count("Keep only this") == 1

    assert tab.send(keep=str(profile.id))

    assert served(acme) == [NEVER]


def test_withdrawing_the_kept_note_brings_back_those_that_it_replaced(acme, ports):
    tidy_up(acme.admin).send(keep=ports[2]["id"])

    batch = withdraw(acme, ports[2])
    assert current(acme, ports[0])["status"] == "active"

    put_back(acme, batch)
    assert served(acme) == [NEW_PORT]


@pytest.mark.parametrize(
    "body", [{}, {"keep_all": False}, {"keep": "0" * 32}, {"keep_all": True, "text": "x"}]
)
def test_a_choice_must_name_what_to_keep(acme, ports, body):
    assert refused(settle(acme.admin, **body)) == (400, "invalid")


def test_an_auditor_reads_the_page_and_gets_no_buttons(acme, ports):
    words = page(acme.auditor)

    assert "These 4 notes disagree" in words
    assert "Keep" not in words
    assert acme.auditor.browser().post(TIDY_UP, {"keep": "all"}).status_code == 403
