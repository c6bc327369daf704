"""Several companies, the last admin, and leaving."""

import pytest

from governance.actions.company import people
from memory.models import Note
from tests.access.pages import Page
from tests.cast import Person, ok, refused
from tests.company.steps import NEW_PASSWORD, invite, join, opens, remove, role_of, sign_in


@pytest.fixture
def at_globex(acme, globex):
    """Acme's manager, who is an admin at Globex too."""
    return Person(people.add(actor=globex.operator, email=acme.manager.email, role="admin"))


def test_a_form_posts_to_its_own_company_after_another_tab_has_switched(acme, at_globex):
    browser, path = acme.manager.browser(), "/admin/company-memory/add/"
    form = Page(browser.get(path, {"company": "acme"})).hidden_values
    assert opens(browser, "globex")

    browser.post(path, form | {"text": "Bay 4 is shut.", "kind": "fact"})

    assert Note.objects.get().company == acme.company


def test_a_switch_lasts_and_brings_that_companys_role(acme, at_globex):
    browser = acme.manager.browser()

    for slug, status in [("globex", 200), ("acme", 403)]:
        assert opens(browser, slug)
        assert browser.get("/admin/people/").status_code == status


def test_the_last_admin_cant_be_removed_or_demoted_until_there_is_another(acme):
    browser, path = acme.admin.browser(), f"/admin/people/{acme.admin.membership.id}/"

    assert "only admin" in remove(acme, acme.admin).text
    assert "only admin" in browser.post(path, {"role": "member"}).text
    assert role_of(acme, acme.admin.email) == "admin"

    browser.post(f"/admin/people/{acme.manager.membership.id}/", {"role": "admin"})
    remove(acme, acme.admin)

    assert role_of(acme, acme.admin.email) is None


def test_removal_ends_every_sign_in_but_only_that_companys_keys(acme, at_globex):
    browser, here, there = sign_in(acme.manager.email), acme.manager.api, at_globex.api

    remove(acme, acme.manager)

    assert refused(here.get("me")) == (401, "unauthenticated")
    ok(there.get("me"))
    assert not opens(browser, "globex")
    again = sign_in(acme.manager.email)
    assert opens(again, "globex")
    assert not opens(again, "acme")


def test_removing_an_admin_ends_the_invitations_that_they_made(acme):
    link, successor = invite(acme, "friend@acme.example", "admin"), acme.add_person("bo", "admin")

    successor.browser().post(f"/admin/people/{acme.admin.membership.id}/remove/")

    assert not opens(join(link))


def test_a_closed_account_that_is_invited_again_starts_afresh(acme):
    email, key = acme.member.email, acme.member.api
    old_browser = sign_in(email)
    remove(acme, acme.member)
    assert "_auth_user_id" not in sign_in(email).session

    assert opens(join(invite(acme, email, "auditor")))

    assert role_of(acme, email) == "auditor"
    assert opens(sign_in(email, NEW_PASSWORD))
    assert not opens(sign_in(email))
    assert not opens(old_browser)
    assert refused(key.get("me")) == (401, "unauthenticated")
