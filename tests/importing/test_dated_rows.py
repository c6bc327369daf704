"""Rows with dates make a timeline for their key."""

import json

import pytest

from governance.actions.importing import runs
from memory.models import Note
from tests.cast import ok
from tests.importing.imports import (
    check_all,
    imported,
    outcomes,
    preview,
    rows,
)
from tests.importing.plans import BASIC, JANUARY, JUNE, MARCH, PRO, TRIAL, exported, held, remarks
from tests.outcomes.steps import withdraw


def dated(*lines):
    return rows(*lines, header="key,text,valid_from,valid_until")


@pytest.fixture
def folder(acme, tmp_path):
    return exported(acme, tmp_path)


@pytest.mark.parametrize("order", ["012", "210", "102", "201"])
@pytest.mark.parametrize("batch", [1, 500])
def test_rows_for_one_key_make_one_timeline_in_any_order(acme, monkeypatch, order, batch):
    monkeypatch.setattr(runs, "BATCH", batch)
    lines = [f"plan,{BASIC},{JANUARY},", f"plan,{PRO},{MARCH},", f"plan,{BASIC},{JUNE},"]
    file = dated(*(lines[int(at)] for at in order))

    assert outcomes(acme, imported(acme, file)) == ["new", "changed", "changed"]

    assert held(acme, "2025-01-09", JANUARY, MARCH, JUNE) == ["", BASIC, PRO, BASIC, BASIC]
    assert imported(acme, file)["counts"] == {"unchanged": 3}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("start", [JANUARY, ""])
def test_a_row_that_has_ended_never_displaces_one_with_no_date(acme, step, start):
    imported(acme, dated(*[f"plan,{BASIC},{start},{JUNE}", f"plan,{PRO},,"][::step]))
    assert held(acme, MARCH) == [BASIC, PRO]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (f"plan,{TRIAL},,", [BASIC, PRO, TRIAL]),
        (f"plan,{TRIAL},{JUNE},", [BASIC, TRIAL, TRIAL]),
        (f"plan,{TRIAL},{JANUARY},", [TRIAL, PRO, PRO]),
        (f"plan,{TRIAL},2025-03-01,", [TRIAL, PRO, PRO]),
        (f"plan,{TRIAL},2999-01-01,", [BASIC, PRO, PRO]),
        (f"plan,{PRO},2025-08-01,", [BASIC, BASIC, PRO]),
        (f"plan,{PRO},{JUNE},2025-08-01", [BASIC, PRO, ""]),
        (f"plan,{BASIC},{JANUARY},2025-02-01", ["", PRO, PRO]),
    ],
)
def test_a_row_changes_or_corrects_by_its_date_until_it_is_withdrawn(acme, folder, row, expected):
    run = imported(acme, dated(row))
    assert held(acme, MARCH, "2025-07-01") == expected

    withdraw(acme, run)
    assert held(acme, MARCH, "2025-07-01") == [BASIC, PRO, PRO]


def test_two_values_for_one_key_and_date_are_named(acme):
    run = imported(acme, dated(f"plan,{BASIC},{JUNE},", f"plan,{PRO},{JUNE}T02:00+02:00,"))
    assert outcomes(acme, run) == ["new", "failed"] and "same key and date" in remarks(acme, run)


def test_a_deleted_timeline_does_not_come_back(acme):
    imported(acme, dated(f"plan,{BASIC},{JANUARY},", f"plan,{PRO},{JUNE},"))
    ok(acme.admin.api.delete(f"notes/{Note.objects.get().id}"))

    imported(acme, dated(f"plan,{BASIC},{JANUARY},2999-01-01", f"plan,{PRO},{JUNE},"))

    assert held(acme, MARCH) == ["", ""]


def test_rows_that_expire_at_different_times_can_share_a_key(acme):
    lines = [f"plan,{BASIC},{JANUARY},{MARCH}", f"plan,{PRO},{JUNE},"]
    imported(acme, rows(*lines, header="key,text,valid_from,expires_at"))
    assert held(acme) == [PRO]


def test_a_file_alone_neither_ends_a_trusted_rule_nor_puts_it_back_in_force(acme):
    rule = "Refund at most 50 euros."
    acme.admin.api.save(rule, agent="support", kind="constraint", key="limit", valid_from=JANUARY)

    for until, is_outdated in ((JUNE, False), ("2999-01-01", True)):
        run = imported(acme, dated(f"limit,{rule},{JANUARY},{until}"))
        assert Note.objects.get().outdated == is_outdated
        check_all(acme, run)
        assert Note.objects.get().outdated != is_outdated
    assert Note.objects.get().trust == "trusted"


def test_a_preview_shows_dates_and_changes_nothing(acme):
    acme.support.save(BASIC, valid_from=JANUARY, valid_until=MARCH)

    run = preview(acme, dated(f",{BASIC},{JUNE},", f"plan,{PRO},{JANUARY},{JUNE}"))

    assert run["counts"] == {"changed": 1, "new": 1} and Note.history.count() == 1
    page = acme.admin.browser().get(f"/admin/imports/{run['id']}/").text
    assert f"It holds from {JUNE}." in page and f"from {JANUARY} until {JUNE}." in page


def test_words_with_no_key_can_hold_twice(acme):
    imported(acme, dated(f",{BASIC},{JANUARY},{MARCH}", f",{BASIC},{JUNE},"))
    assert held(acme, JANUARY, MARCH) == [BASIC, "", BASIC]


def test_a_date_alone_is_midnight_in_utc_as_in_the_api(acme):
    type(acme.company).objects.update(time_zone="Asia/Tokyo")
    imported(acme, dated(f"plan,{PRO},{JUNE},"))
    assert held(acme, "2025-06-02", JUNE) == ["", PRO, PRO]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"Text;Valid From;Valid To\n{BASIC};10.01.2025;3 June 2025"),
        ("a.csv", f"text,effective_from,effective_to,status\n{BASIC},{JANUARY},{JUNE},superseded"),
        ("a.json", json.dumps([{"text": BASIC, "validFrom": JANUARY, "validUntil": JUNE}])),
        ("a.json", json.dumps([{"memory": BASIC, "valid_at": JANUARY, "invalid_at": JUNE}])),
        ("a.jsonl", json.dumps({"fact": BASIC, "valid_at": JANUARY, "expired_at": JUNE})),
        ("Mei.md", f"---\nvalid_from: {JANUARY}\nvalid_until: {JUNE}\n---\n{BASIC}"),
        ("CLAUDE.md", f"---\nvalid_from: {JANUARY}\nvalid_until: {JUNE}\n---\n- {BASIC}"),
    ],
)
def test_dates_are_read_under_their_usual_names(acme, name, content):
    imported(acme, content, name)
    assert held(acme, "2025-01-09", MARCH, JUNE) == ["", BASIC, "", ""]


def test_a_later_zep_export_ends_the_facts_that_it_has_invalidated(acme):
    def edges(*facts):
        blank = {"uuid": "e", "name": "ON_PLAN", "fact_embedding": [0.1] * 3000, "invalid_at": None}
        return json.dumps({"edges": [blank | fact for fact in facts]})

    basic = {"fact": BASIC, "valid_at": JANUARY}
    imported(acme, edges(basic), "zep.json")
    ended = {"expired_at": "2025-09-01T00:00:00Z"} | basic | {"invalid_at": JUNE}

    run = imported(acme, edges(ended, {"fact": PRO, "valid_at": JUNE}), "zep.json")

    assert (run["format"], outcomes(acme, run)) == ("Zep or Graphiti facts", ["changed", "new"])
    assert held(acme, MARCH, JUNE) == [BASIC, PRO, PRO]
