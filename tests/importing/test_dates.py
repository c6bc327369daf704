"""Exports and imports keep when each note held, and what it said before."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory.models import Note
from tests.cast import ok
from tests.importing.exports import archive_of, export, markdown_of, rewrite
from tests.importing.imports import (
    bring,
    imported,
    imported_archive,
    outcomes,
)
from tests.importing.plans import BASIC, JANUARY, JUNE, MARCH, PRO, TRIAL, exported, held, remarks
from tests.outcomes.steps import withdraw
from tests.steps import at, check, listed

PLAN_FILE = "notes/support/plan.md"
FORMATS = pytest.mark.parametrize("format", ["markdown", "archive"])


def soon(days=30):
    return (timezone.now() + timedelta(days=days)).isoformat()


def by_key(api, old, text, **fields):
    return api.save(text, key="plan", **fields)


def by_superseding(api, old, text, **fields):
    return ok(api.post(f"notes/{old['id']}/supersede", text=text, **fields))


@pytest.fixture
def folder(acme, tmp_path):
    return exported(acme, tmp_path)


@FORMATS
@pytest.mark.parametrize("change", [by_key, by_superseding])
def test_every_time_has_the_same_answer_after_a_round_trip(acme, globex, tmp_path, format, change):
    api = acme.support.start()
    trial = api.save(TRIAL, key="plan")
    mistake = change(api, trial, "Mei is on the Basci plan.", valid_from=JANUARY)
    basic = ok(api.patch(at(mistake), text=BASIC))
    change(api, change(api, basic, PRO, valid_from=JUNE), "Mei has left.", valid_from=soon())
    api.save("Closed.", valid_from="2024-01-01", valid_until="2024-02-01")
    times = ("2024-01-15", "2024-06-01", MARCH, JUNE, soon(31))
    expected = [f"Closed. {TRIAL}", TRIAL, BASIC, PRO, "Mei has left.", PRO]
    export(acme, out := tmp_path / "out.zip", f"--format={format}")

    bring(globex, out)

    assert held(globex, *times) == held(acme, *times) == expected
    for cast in (acme, globex):
        assert "0 new, 0 changed" in (said := bring(cast, out)) and "0 failed" in said


def test_a_note_that_was_a_mistake_or_was_deleted_is_in_no_markdown_file(acme):
    api = acme.support.start()
    api.save(TRIAL, key="plan", valid_from=JANUARY)
    basic = api.save(BASIC, key="plan", valid_from=MARCH)
    pro = by_superseding(api, basic, PRO, was_wrong=True)
    by_superseding(api, pro, "Mei has left.", valid_from=JUNE)
    ok(acme.admin.api.delete(at(pro)))

    files = str(markdown_of(acme))

    assert TRIAL in files and BASIC not in files and PRO not in files


def test_a_reader_that_knows_no_dates_is_told_to_refuse_them(acme, folder):
    assert archive_of(acme)["minutebook"] == 2
    assert "minutebook: 2\n" in (folder / PLAN_FILE).read_text()


@FORMATS
def test_an_earlier_value_from_outside_stays_so(acme, globex, tmp_path, format):
    acme.support.start(outside=True).save(BASIC, key="plan", valid_from=JANUARY)
    check(acme, acme.support.save(PRO, key="plan", valid_from=JUNE))
    export(acme, out := tmp_path / "out.zip", f"--format={format}")

    bring(globex, out)

    [then], [now] = (listed(globex.support, "notes", as_of=when) for when in (MARCH, JUNE))
    assert (then["trust"], now["trust"]) == ("outside", "unchecked")


@FORMATS
def test_an_export_joins_the_timeline_of_a_key_that_is_there(acme, globex, folder, format):
    export(acme, out := folder / "out.zip", f"--format={format}")
    globex.support.save(TRIAL, key="plan", valid_from="2024-01-01")

    bring(globex, out)

    assert held(globex, "2024-06-01", MARCH) == [TRIAL, BASIC, PRO]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(f"'{JUNE}T00:00:00+00:00'", "2025-08-01")], [BASIC, BASIC, PRO]),
        ([("valid_until: ''", "valid_until: 2025-08-01")], [BASIC, PRO, ""]),
        ([(PRO, TRIAL)], [BASIC, TRIAL, TRIAL]),
        ([(PRO, TRIAL), (f"'{JUNE}T00:00:00+00:00'", "2025-08-01")], [BASIC, PRO, TRIAL]),
        ([(BASIC, TRIAL)], [TRIAL, PRO, PRO]),
        ([(JANUARY, "2025-04-01")], ["", PRO, PRO]),
    ],
    ids=["start", "end", "correction", "change", "earlier words", "earlier start"],
)
def test_editing_a_markdown_file_is_an_update_that_can_be_withdrawn(acme, folder, edits, expected):
    for old, new in edits:
        rewrite(folder / PLAN_FILE, old, new)
    content = (folder / PLAN_FILE).read_text()

    run = imported(acme, content, "plan.md")

    assert run["counts"] == {"changed": 1}
    assert held(acme, MARCH, "2025-07-01") == expected
    assert imported(acme, content, "plan.md")["counts"] == {"unchanged": 1}
    withdraw(acme, run)
    assert held(acme, MARCH, "2025-07-01") == [BASIC, PRO, PRO]


def test_an_old_file_brings_back_no_earlier_value_that_has_gone(acme, folder):
    ok(acme.admin.api.post(f"notes/{Note.objects.get().id}/restore", to_version=1))
    assert "0 changed" in bring(acme, folder)

    rewrite(folder / PLAN_FILE, BASIC, TRIAL)

    assert "changed both in the file and here" in bring(acme, folder)
    assert held(acme, MARCH) == [BASIC, BASIC]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("valid_until: ''", "valid_until: 2020-01-01", "must end after it begins"),
        ("valid_until: ''", "valid_until: soonish", "isn't a date"),
        (JANUARY, "2025-12-01", "must begin before the next"),
        ("- text:", "- words:", "has no “words”"),
        ("earlier:\n", "earlier: [1]\nothers:\n", "should be a list"),
        ("type: note", "status: superseded\ntype: note", "needs its valid_until"),
    ],
)
def test_a_markdown_file_with_bad_dates_says_why(acme, globex, folder, old, new, cause):
    rewrite(folder / PLAN_FILE, old, new)

    assert cause in bring(acme, folder) and cause in bring(globex, folder)
    assert (held(acme, MARCH), held(globex)) == ([BASIC, PRO], [""])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"valid_until": "2020-01-01"}, "must end after it begins"),
        ({"valid_from": "June"}, "isn't a time"),
        ({"valid_from": 7}, "wrong type"),
        ({"past_versions": [9]}, "isn't in the note's history"),
        ({"history": []}, "isn't in the note's history"),
        ({"past_versions": [[1]]}, "whole numbers"),
        ({"past_versions": "1"}, "whole numbers"),
        ({"message_id": "m1"}, "message's id"),
        ({"quote": ["words"]}, "wrong type"),
        ({"quote": "word " * 300}, "limit"),
    ],
)
def test_a_bad_value_in_an_archive_fails_its_note_whole(acme, globex, folder, damage, cause):
    [note] = archive_of(acme)["notes"]

    run = imported_archive(globex, notes=[note | damage])

    assert outcomes(globex, run) == ["failed"] and cause in remarks(globex, run)
    assert not Note.history.filter(company=globex.company).exists()


def test_past_versions_follow_the_numbers_that_versions_get_here(acme, globex, folder):
    [note] = archive_of(acme)["notes"]
    history = [note["history"][0] | {"version": 4}]

    imported_archive(
        globex, notes=[note | {"version": 9, "past_versions": [4], "history": history}]
    )

    assert held(globex, MARCH) == [BASIC, PRO]
