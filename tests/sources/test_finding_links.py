"""A finding belongs to the words that it judged."""

from importlib import import_module
from importlib.resources import files

import pytest
from django.db import connection

from memory.models import Link
from tests.cast import ok
from tests.outcomes.page_steps import url
from tests.oversight.pages import words_on
from tests.sources.steps import REFUNDS, add, audit, finding, finds, propose_finding
from tests.steps import approve_checked, at, company_note

OLD = "Refunds take thirty days."
NEW = "Refunds take five days."


@pytest.fixture
def source(acme, model):
    finds(model)
    return add(acme)


@pytest.fixture
def note(acme, model, source):
    """A note that the source contradicts."""
    note = company_note(acme, OLD)
    audit(acme, model, source, finding("contradicts", REFUNDS, OLD))
    return note


def judged(note):
    return sorted(Link.objects.filter(to_id=note["id"]).values_list("kind", flat=True))


def test_a_corrected_note_is_supported_and_no_longer_contradicted(acme, model, source, note):
    found = [finding("update", REFUNDS, OLD, NEW), finding("contradicts", REFUNDS, OLD)]
    findings = audit(acme, model, source, *found)["findings"]
    [update] = [one for one in findings if one["kind"] == "update"]
    assert judged(note) == ["contradicts"]

    approve_checked(acme, propose_finding(acme, update))
    assert judged(note) == []
    audit(acme, model, source, finding("supports", REFUNDS, NEW))

    assert judged(note) == ["supports"]


def test_a_finding_outlasts_a_new_tag_and_comes_back_with_its_words(acme, note):
    ok(acme.admin.api.patch(at(note), tags=["money"]))
    assert judged(note) == ["contradicts"]

    ok(acme.admin.api.patch(at(note), text=NEW))
    ok(acme.admin.api.post(at(note, "restore"), to_version=1))

    assert judged(note) == ["contradicts"]


def test_the_latest_audit_of_the_same_words_stands(acme, model, source, note):
    audit(acme, model, source, finding("supports", REFUNDS, OLD))

    assert judged(note) == ["supports"]


def test_the_audit_shows_the_words_that_it_judged(acme, source, note):
    ok(acme.admin.api.patch(at(note), text=NEW))

    shown = words_on(acme.admin.browser().get(url("source_audit", source["id"])))

    assert f"said (it has changed since the audit) {OLD}" in shown
    assert NEW not in shown


def test_upgrading_drops_only_the_links_of_words_that_have_gone(acme, model, source, note):
    [stale] = Link.objects.filter(to_id=note["id"])
    ok(acme.admin.api.patch(at(note), text=NEW))
    audit(acme, model, source, finding("supports", REFUNDS, NEW))
    stale.save(force_insert=True)

    [path] = files("governance.migrations").glob("*_outdated_finding_links.py")
    with connection.cursor() as cursor:
        cursor.execute(import_module(f"governance.migrations.{path.stem}").DROP_OUTDATED)

    assert judged(note) == ["supports"]
