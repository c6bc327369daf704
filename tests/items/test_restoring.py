"""Restoring a version brings back every field that History shows."""

from governance.admin.items.views.notes import wording
from tests.cast import ok
from tests.outcomes.page_steps import url
from tests.steps import at, company_note, current, row
from tests.tabs import Tab


def restoring(cast, note, version):
    return Tab(cast.admin, url("restore_note", note["id"], version), holding="checked")


def test_every_field_that_history_shows_is_restored_either_way(acme):
    note = company_note(acme, "Use bay 2.")
    changes = {"kind": "skill", "key": "bay", "summary": "Bays", "tags": ["yard"]}
    changes |= {"entities": ["Leeds"], "metadata": {"a": 1}, "importance": 0.1, "confidence": 0.2}
    ok(acme.admin.api.patch(at(note), project="webshop", expires_at="2999-01-02T03:04Z", **changes))

    for version in (1, 2):
        assert restoring(acme, note, version).send()
        assert wording(row(note)) == wording(row(note).history.get(version=version))


def test_the_page_says_that_the_project_will_change(acme):
    note = company_note(acme, "Use bay 2.")
    ok(acme.admin.api.patch(at(note), project="webshop"))

    assert "Project is webshop, and will be empty." in restoring(acme, note, 1).words


def test_an_expiry_that_has_passed_is_dropped_and_the_page_says_so(acme):
    note = company_note(acme, "Use bay 2.")
    ok(acme.admin.api.patch(at(note), expires_at="2020-01-02T03:04Z"))
    tab = restoring(acme, note, 2)

    assert "last day has passed" in tab.words
    assert tab.send()

    assert "so it now has none" in tab.words
    assert current(acme, note)["expires_at"] is None


def test_a_clash_with_another_note_is_told_without_an_id(acme):
    note = company_note(acme, "Use bay 2.")
    ok(acme.admin.api.patch(at(note), project="webshop"))
    other = company_note(acme, "Use bay 2.")
    tab = restoring(acme, note, 1)

    assert not tab.send()

    assert "Another active note has the same words." in tab.words
    assert other["id"] not in tab.words
