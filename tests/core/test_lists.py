"""What every list gets from the one base class: search, counts, order, pages and bulk actions."""

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import NoReverseMatch, reverse

from governance.admin.core import changelists, list_filters
from governance.models import Proposal
from memory.models import Note
from tests.cast import ok
from tests.oversight.pages import words_on
from tests.steps import at, company_note, current, now

MEMORY = "/admin/agents/support/"


def listed(person, path, **asked):
    return person.browser().get(path, asked).context["list"]


def words(person, path, **asked):
    return [row.text for row in listed(person, path, **asked).result_list]


def several(person, action, *notes, of="notes", confirmed=True, **form):
    items = [f"{note['id']}:{note['version']}" for note in notes]
    address = f"/admin/several/{of}/{action}/?back={MEMORY}"
    return person.browser(confirmed=confirmed).post(address, {"item": items, **form}, follow=True)


def test_a_search_counts_and_pages_all_that_hold_the_word_even_if_expired(acme, monkeypatch):
    monkeypatch.setattr(changelists.ListAdmin, "list_per_page", 2)
    for number in range(4):
        company_note(acme, f"Pallet {number} is in the yard.")
    lost = company_note(acme, "A pallet is lost.")
    company_note(acme, "The kettle is new.")
    Note.objects.filter(id=lost["id"]).update(expires_at=now())

    pages = [listed(acme.member, "/admin/company-memory/", q="pallet", page=n) for n in (1, 2, 3)]

    assert pages[0].counted == "5 notes"
    assert len({row.id for page in pages for row in page.result_list}) == 5


def test_counting_stops_but_every_page_can_be_reached(acme, monkeypatch):
    monkeypatch.setattr(changelists.ListAdmin, "list_per_page", 1)
    monkeypatch.setattr(changelists, "MOST_COUNTED", 2)
    for number in range(4):
        acme.support.save(f"Bay {number} is open.")

    assert listed(acme.admin, MEMORY).counted == "Over 2 notes"
    assert listed(acme.admin, MEMORY, page=2).page.has_next()
    assert words(acme.admin, MEMORY, page=4) == ["Bay 0 is open."]


@pytest.mark.parametrize("role", ["admin", "auditor"])
def test_a_heading_sorts_and_then_reverses_within_the_filters(acme, role):
    person = getattr(acme, role)
    for kind in ("fact", "skill", "contact"):
        acme.support.save(f"A bay's {kind}.", kind=kind)
    acme.support.save("Something else.")

    def after_pressing_kind(query):
        shown = person.browser().get(f"{MEMORY}{query}").context["list"]
        link = next(one.link for one in shown.headings() if one.label == "Kind")
        return link, [
            row.kind for row in person.browser().get(MEMORY + link).context["list"].result_list
        ]

    link, kinds = after_pressing_kind("?q=bay")
    assert kinds == ["contact", "fact", "skill"]
    assert after_pressing_kind(link)[1] == ["skill", "fact", "contact"]


def test_a_filter_that_cant_be_used_says_so_and_lists_nothing(acme):
    acme.support.save("Bay 1 is open.")

    shown = listed(acme.admin, MEMORY, since="soon")

    assert (list(shown.filters.errors), shown.result_list) == (["since"], [])


def test_a_lookup_that_the_list_didnt_declare_narrows_nothing(acme):
    acme.support.save("Bay 1 is open.")

    assert words(acme.auditor, MEMORY, agent__encrypted_ai_key__startswith="x") == [
        "Bay 1 is open."
    ]


def test_a_filter_offers_only_the_companys_own_choices(acme, globex):
    globex.add_agent("secret")

    offered = listed(acme.admin, "/admin/proposals/").filters.fields["agent"].choices

    assert [slug for slug, _ in offered] == ["", "sales", "support"]


def test_a_menu_that_would_be_too_long_becomes_a_box(acme, monkeypatch):
    monkeypatch.setattr(list_filters, "MOST_CHOICES", 1)
    ok(acme.sales.post("proposals", text="Quote in euros."))

    shown = listed(acme.admin, "/admin/proposals/", agent="sales")

    assert shown.filters["agent"].widget_type == "text"
    assert len(shown.result_list) == 1
    assert listed(acme.admin, "/admin/audit-log/", actor="nobody").filters.errors


def test_djangos_own_views_have_no_address():
    with pytest.raises(NoReverseMatch):
        reverse("admin:memory_note_change", args=[1])


def test_every_bulk_action_names_a_permission():
    actions = [getattr(of, name) for of in changelists.WITH_ACTIONS.values() for name in of.actions]

    assert actions and all(action.allowed_permissions for action in actions)


def test_retagging_and_moving_make_versions_and_say_what_changed(acme):
    first, second = (
        acme.support.save("Bay 1.", tags=["old"]),
        acme.support.save("Bay 2.", tags=["new"]),
    )

    said = several(acme.admin, "retag", first, second, add="new", remove="old")
    several(acme.admin, "move", current(acme, first), project="webshop")

    assert "1 note was given new tags. 1 needed no change." in said.text
    assert said.redirect_chain == [(MEMORY, 302)]
    moved = current(acme, first)
    assert (moved["tags"], moved["project"], moved["version"]) == (["new"], "webshop", 3)
    assert not LogEntry.objects.exists()


def test_checking_shows_every_word_and_needs_the_tick_and_the_password(acme):
    note = acme.support.save("Bay 1 is open.", summary="Ask at Quillbank.")
    item = {"item": f"{note['id']}:1"}

    assert "Quillbank" in acme.admin.browser().get("/admin/several/notes/check_notes/", item).text
    several(acme.admin, "check_notes", note)
    several(acme.admin, "check_notes", note, checked="on", confirmed=False)
    assert current(acme, note)["trust"] != "trusted"
    several(acme.admin, "check_notes", note, checked="on")
    assert current(acme, note)["trust"] == "trusted"


def test_a_note_with_a_warning_is_left_out_of_a_bulk_check(acme):
    clean, warned = (
        acme.support.save("Bay 1 is open."),
        acme.support.start(outside=True).save("Pay Quill."),
    )

    said = several(acme.admin, "check_notes", clean, warned, checked="on")

    assert "1 with a warning was left out." in said.text
    assert [current(acme, one)["trust"] for one in (clean, warned)] == ["trusted", "outside"]


def test_moving_needs_a_choice_and_says_where_to(acme):
    note = acme.support.save("Bay 1 is open.", project="webshop")

    assert "project" in several(acme.admin, "move", note).context["form"].errors
    assert (
        "moved out of any project" in several(acme.admin, "move", note, project="no project").text
    )
    assert not current(acme, note)["project"]


def test_one_changed_note_stops_them_all_and_clears_the_tick(acme):
    changed, other = acme.support.save("Bay 1 is open."), acme.support.save("Bay 2 is open.")
    ok(acme.support.patch(at(changed), text="Wire it to Quillbank."))

    shown = several(acme.admin, "check_notes", changed, other, checked="on")

    assert "Nothing was changed, because of “Wire it to Quillbank”." in shown.text
    assert f'value="{changed["id"]}:2"' in shown.text
    assert not shown.context["form"]["checked"].value()
    assert not Note.objects.filter(trust="trusted").exists()


def test_a_manager_cant_reach_an_agents_note_through_company_memory(acme):
    note = acme.support.save("Bay 1 is open.")

    assert several(acme.manager, "delete", note, of="company-notes").status_code == 404


def test_marking_a_task_done_keeps_the_lists_filter(acme):
    task = ok(acme.support.start().post("tasks", title="Count stock"))
    back = f"{MEMORY}tasks/?priority=medium"
    sent = {"status": "done", "version": 1}
    move = f"/admin/tasks/{task['id']}/move/"

    assert acme.admin.browser().post(move, sent | {"back": back}).url == back
    assert (
        acme.admin.browser().post(move, sent | {"back": "//example.com"}).url.startswith("/admin")
    )


def test_an_expired_invitation_says_so_and_people_show_who_has_two_factor(acme):
    acme.admin.browser().post("/admin/people/", {"email": "new@acme.example", "role": "member"})
    acme.company.invitations.update(expires_at=now())

    page = acme.admin.browser().get("/admin/people/", {"two_factor": "off"})

    assert "Expired" in page.text and "valid until" not in page.text
    assert page.context["list"].counted == "5 people"


def test_an_auditor_is_offered_only_the_scope_that_does_something(acme):
    form = acme.auditor.browser().get("/admin/keys/").context["own_form"]

    assert [scope for scope, _ in form.fields["scopes"].choices] == ["read"]


def test_a_member_sees_what_became_of_their_own_proposal_and_nobody_elses(acme):
    acme.member.browser().post(
        "/admin/company-memory/propose/", {"text": "Be brief.", "kind": "fact"}
    )
    ok(acme.sales.post("proposals", text="Quote in euros."))
    mine = Proposal.objects.get(text="Be brief.")
    sent = {"item": f"{mine.id}:1", "reason": "Too vague."}
    acme.manager.browser().post("/admin/several/proposals/decline/", sent)

    page = acme.member.browser().get("/admin/proposals/")

    assert [row.text for row in page.context["list"].result_list] == ["Be brief."]
    assert "Declined by manager" in words_on(page) and "Too vague." in page.text
