"""Filtering the audit log, and exporting it."""

import csv
import io
from datetime import UTC, datetime
from urllib.parse import urlencode
from uuid import uuid4

import pytest
import time_machine

from governance.lib.spreadsheets import csv_lines
from governance.models import AuditEvent
from tests.cast import ok
from tests.oversight.pages import erase, put_back, withdraw, words_on
from tests.steps import listed

LOG = "/admin/audit-log/"


def parsed(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def export(cast, **filters):
    response = cast.auditor.browser().post(f"{LOG}?{urlencode(filters)}")
    return parsed(b"".join(response.streaming_content).decode())


def on_page(cast, **filters):
    rows = cast.auditor.browser().get(LOG, filters).context["list"].result_list
    return [(event.action, str(event.target_id)) for event in rows]


def in_csv(cast, **filters):
    return [(row["action"], row["target_id"]) for row in export(cast, **filters)]


def by_api(cast, **filters):
    events = listed(cast.auditor.api, "audit-events", **filters)
    return [(event["action"], event["target_id"]) for event in events]


@pytest.mark.parametrize("events", [on_page, in_csv, by_api])
def test_each_filter_narrows_the_log_newest_first(acme, globex, events):
    ours, theirs = acme.support.save("Bay 2.")["id"], acme.sales.save("Pallets.")["id"]
    ok(acme.support.patch(f"notes/{ours}", text="Bay 4."))
    withdraw(acme, {"id": theirs})
    foreign = globex.support.save("Bay 9.")["id"]
    created, edited = ("note.created", ours), ("note.edited", ours)
    key = AuditEvent.objects.get(action="note.edited").key_prefix

    assert events(acme, action="note.created") == [("note.created", theirs), created]
    assert events(acme, actor=acme.agents["support"].id) == [edited, created]
    assert acme.support.key.startswith(key)
    assert events(acme, key=key) == events(acme, target=ours) == [edited, created]
    assert events(acme, target=theirs, channel="page") == [("note.withdrawn", theirs)]
    assert events(acme, target=foreign) == []


def test_days_on_the_page_are_whole_days_in_the_companys_time_zone(acme):
    acme.company.time_zone = "Asia/Tokyo"
    acme.company.save()
    notes = []
    for day, hour, minute in (1, 14, 59), (1, 15, 1), (2, 14, 59), (2, 15, 1):
        with time_machine.travel(datetime(2024, 3, day, hour, minute, tzinfo=UTC)):
            notes.append(("note.created", acme.support.save(f"Note {len(notes)}.")["id"]))
    day = {"since": "2024-03-02", "until": "2024-03-02"}
    times = {"since": "2024-03-01T15:00:00Z", "until": "2024-03-02T15:00:00Z"}

    assert on_page(acme, **day) == in_csv(acme, **day) == by_api(acme, **times) == notes[2:0:-1]


def test_a_mistyped_filter_exports_nothing(acme):
    response = acme.auditor.browser().post(f"{LOG}?target=nonsense")

    assert "Enter a valid UUID" in words_on(response)


def test_withdrawing_erasing_and_exporting_are_logged_with_who_did_it(acme):
    note = acme.support.save("Bay 2.")
    put_back(acme, withdraw(acme, note))
    erase(acme, note)
    ok(acme.admin.api.get("subjects/ann/export"))
    ok(acme.admin.api.delete("subjects/ann"))
    export(acme)

    logged = {(row["action"], row["actor_name"], row["channel"]) for row in export(acme)}

    assert logged >= {
        *((action, "admin", "page") for action in ("batch.withdrawn", "batch.put_back")),
        *((action, "admin", "api") for action in ("subject.exported", "subject.erased")),
        ("note.erased", "admin", "page"),
        ("audit_log.exported", "auditor", "page"),
    }


def test_a_name_that_looks_like_a_formula_is_exported_as_text(acme):
    acme.add_agent("sly", name="=1+1").save("Bay 2.")

    [row] = export(acme, action="note.created")

    assert row["actor_name"] == "'=1+1"


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "\r1", " =1", "\uff1d1"])
def test_a_cell_that_a_spreadsheet_would_run_gets_an_apostrophe(cell):
    assert parsed("".join(csv_lines(["cell"], [[cell]]))) == [{"cell": f"'{cell}"}]


@pytest.mark.parametrize("cell", ["1+1=2", 'a",=1', "a;=1", "a\n=1", "田中", ""])
def test_any_other_cell_stays_whole_and_unchanged(cell):
    assert parsed("".join(csv_lines(["cell"], [[cell]]))) == [{"cell": cell}]


def test_a_long_export_holds_each_row_once_even_when_times_are_equal(acme):
    like = {"company": acme.company, "action": "note.created", "actor_type": "system"}
    with time_machine.travel(datetime(2024, 3, 1, tzinfo=UTC), tick=False):
        events = AuditEvent.objects.bulk_create(
            AuditEvent(target_id=uuid4(), **like) for _ in range(2100)
        )

    rows = export(acme, action="note.created")

    assert sorted(row["target_id"] for row in rows) == sorted(str(e.target_id) for e in events)


def test_each_export_of_the_decision_log_is_logged_and_a_refused_one_is_not(acme):
    address = "/admin/decisions/export/"
    acme.member.browser().get(address)
    acme.manager.api.get("decisions/export")
    acme.admin.browser(confirmed=False).get(address)
    acme.support.get("decisions/export")

    rows = export(acme, action="decision_log.exported")

    assert [(row["actor_name"], row["channel"]) for row in rows] == [
        ("manager", "api"),
        ("member", "page"),
    ]
