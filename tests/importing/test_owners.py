"""Who gets an imported note. A file never makes one customer's everybody's."""

import json
from datetime import time

import pytest
from django.utils.timezone import localtime

from governance.models import Import
from memory.models import Note
from tests.cast import run_jobs
from tests.importing.imports import (
    confirm,
    imported,
    outcomes,
    preview,
    progress,
    report,
    rows,
    to_check,
)
from tests.outcomes.steps import withdraw
from tests.oversight.pages import on_one_line
from tests.readers.memory.reading import opened, read
from tests.sources.test_source_pages import url
from tests.steps import found

NUTS = "Is allergic to nuts"


def mem0(**fields):
    return "a.json", json.dumps({"results": [{"id": "1", "memory": NUTS, **fields}]})


@pytest.mark.parametrize(
    "file",
    [
        *(
            mem0(**{name: "c-2"})
            for name in ("userId", "UserID", "customer", "end_user_id", "runId")
        ),
        mem0(user={"id": "c-2", "name": "Mei"}),
        mem0(user_ids=["c-2"]),
        *(mem0(**{name: "c-2"}) for name in ("customer_code", "Kundennummer", "guest_id")),
        mem0(scope={"user_id": "c-2"}),
        *(mem0(**{name: "c-2"}) for name in ("lead_id", "chat_id", "id_user", "contact_email")),
        *(mem0(scope=scope) for scope in ({"type": "user", "id": "c-2"}, "user:c-2")),
        mem0(entity_type="customer", entity_id="c-2"),
        mem0(participants=[{"role": "x"}, {"user_id": "c-2"}]),
        mem0(metadata=[{"key": "user_id", "value": "c-2"}]),
        mem0(extra='{"user_id": "c-2"}'),
        *(
            ("a.csv", f"{name},Notes\nc-2,{NUTS}")
            for name in (
                "Customer Email Address",
                "Account Name",
                "Full name",
                "ID Cliente",
                "User ID (CRM)",
                "Company",
            )
        ),
        *(("a.csv", f"{line}\n\ntext,tags\n{NUTS},a") for line in ("Customer:,c-2", "Guest: c-2")),
        mem0(metadata={"subject": "c-2"}),
        mem0(subject="Food", customer_id="c-2"),
        ("a.csv", f"text,user_id,user_id\n{NUTS},,c-2"),
        mem0(metadata={"customerId": "c-2"}),
        mem0(run_id="r-1", userId="c-2"),
        ("a.json", json.dumps({"memories": [{"memory": NUTS}], "user_id": "c-2"})),
        ("a.json", json.dumps([{"fact": NUTS, "group_id": "c-2"}])),
        ("a.json", json.dumps([{"name": "Mei", "observations": [NUTS], "userId": "c-2"}])),
        ("a.csv", f"text,Customer ID\n{NUTS},c-2"),
        *(("a.csv", f"text,{name}\n{NUTS},c-2") for name in ("E-mail", "Phone", "Person")),
        *(mem0(**{name: "c-2"}) for name in ("belongs_to", "author_id")),
        mem0(email="mei@example.com", customer_id="c-2"),
        ("a.csv", f'text,metadata\n{NUTS},"{{""tenant"": ""c-2""}}"'),
        ("Mei.md", f"---\nclient: c-2\n---\n{NUTS}"),
        ("CLAUDE.md", f"---\nuser: c-2\n---\n- {NUTS}"),
        ("Mei.md", f"---\ncustomer_id: c-2\n---\n{NUTS * 200}"),
    ],
    ids=lambda file: file[1][-45:],
)
def test_a_field_that_names_an_owner_becomes_the_subject(file):
    assert [entry.subject for entry in read(*file)] == ["c-2"]


@pytest.mark.parametrize(
    "fields",
    [
        {"author": "Bo"},
        {"group_id": "default"},
        {"user": None},
        {"type": "user"},
        {"order_id": 7},
        {"comments": [{"author_id": 7}]},
        {"contact": {"hours": "9-5"}},
    ],
)
def test_other_fields_name_nobody(fields):
    assert [entry.subject for entry in read(*mem0(**fields))] == [""]


@pytest.mark.parametrize("line", ["email: a@example.com", "staff: [{email: a@example.com}]"])
def test_an_address_on_a_suppliers_page_names_no_customer(line):
    [entry] = read("Mill Lane.md", f"---\n{line}\n---\nPays late.")
    assert (entry.type, entry.subject) == ("note", "")


@pytest.mark.parametrize("line", ["Owner: Finance", "Customer: All"])
def test_a_title_that_names_no_customer_leaves_the_table_general(line):
    assert [one.subject for one in read("a.csv", f"{line}\ntext,tags\n{NUTS},a")] == [""]


@pytest.mark.parametrize(
    "fields", [{"users": ["c-1", "c-2"]}, {"with": [{"user_id": "c-1"}, {"user_id": "c-2"}]}]
)
def test_a_record_with_several_owners_is_refused(fields):
    [entry] = read(*mem0(**fields))
    assert entry.type == "bad" and f"“{min(fields)}” seems to say whose" in entry.remark


def test_a_customers_note_reaches_no_other_session(acme):
    imported(acme, *reversed(mem0(userId="c-2")), agent=None)

    assert found(acme.support.start(subject="c-2"), "nuts")
    assert found(acme.support.start(subject="c-3"), "nuts") == found(acme.support, "nuts") == []


def test_another_systems_agents_note_is_not_given_to_every_agent(acme):
    refused = imported(acme, *reversed(mem0(agent_id="helper")), agent=None)
    imported(acme, *reversed(mem0(agent_id="helper")), agent="support")
    imported(acme, *reversed(mem0(metadata={"agent": "Sales"})), agent=None)

    assert "Choose an agent" in report(acme, refused)[0]["remark"]
    assert sorted(note.agent.slug for note in Note.objects.all()) == ["sales", "support"]


def test_a_preview_says_that_subjects_are_customers_and_lets_them_be_tags(acme):
    said = ("Take five days.,Refunds,", f"{NUTS},Food,c-2", "Likes tea,,c-3")
    file = rows(*said, header="text,Subject,customer_id")
    run, browser = preview(acme, file), acme.admin.browser()
    page = browser.get(url("import", run["id"])).text
    assert "“Refunds”" in page and "make them tags" in page

    browser.post(url("subjects_as_tags", run["id"]))
    run_jobs()
    assert "make them tags" not in browser.get(url("import", run["id"])).text
    progress(acme, confirm(acme, run))

    stored = Note.objects.order_by("text").values_list("subject", "tags")
    assert [*stored] == [("c-2", ["Food"]), ("c-3", []), ("", ["Refunds"])]
    again = preview(acme, file)
    browser.post(url("subjects_as_tags", again["id"]))
    assert progress(acme, again)["counts"] == {"unchanged": 3}


def test_a_users_id_is_never_offered_as_a_tag(acme):
    run, browser = preview(acme, *reversed(mem0(user_id="c-2"))), acme.admin.browser()
    assert "make them tags" not in browser.get(url("import", run["id"])).text

    browser.post(url("subjects_as_tags", run["id"]))
    progress(acme, confirm(acme, progress(acme, run)))

    assert Note.objects.get().subject == "c-2"


def test_a_day_of_expiry_is_the_last_day_and_is_shown(acme):
    run = imported(acme, rows("The sale is on.,30/12/2036", header="text,expires"))

    assert localtime(Note.objects.get().expires_at).time() == time.max
    assert "until 2036-12-30 23:59" in report(acme, run)[0]["remark"]
    assert "30 Dec 2036, 23:59" in acme.admin.browser().get(url("check_import", run["id"])).text


def test_a_row_that_has_expired_says_so(acme):
    run = imported(acme, rows("The sale is on.,30/12/2020", header="text,expires"))

    assert "It expired at 2020-12-30" in report(acme, run)[0]["remark"]


def test_the_template_imports_as_it_is(acme):
    template = acme.admin.browser().get(url("import_template")).getvalue()

    assert outcomes(acme, imported(acme, template)) == ["new"] * 3
    assert Import.objects.get().format == "CSV"


def test_a_customers_long_file_is_no_document_for_every_session(acme):
    imported(acme, f"---\nclient: c-2\n---\n{f'{NUTS}. ' * 200}", "Mei.md", agent=None)

    assert found(acme.support.start(subject="c-2"), "nuts")
    assert found(acme.support.start(subject="c-3"), "nuts") == found(acme.support, "nuts") == []


def test_a_preview_counts_the_records_that_any_session_could_get(acme):
    run = preview(acme, rows(f"{NUTS},c-2", "Opens at nine.,", header="text,customer"))

    page = on_one_line(acme.admin.browser().get(url("import", run["id"])).text)

    assert "1 new record names no customer" in page


@pytest.mark.parametrize("text", [NUTS, f"{NUTS} now"])
@pytest.mark.parametrize(("header", "key"), [("text,customer", ""), ("text,customer,key", ",diet")])
def test_a_row_that_loses_its_customer_fails_each_time_and_its_note_stays(acme, header, key, text):
    imported(acme, rows(f"{NUTS},c-2{key}", header=header))

    for _ in range(2):
        run = imported(acme, rows(f"{text},{key}", header=header))
        [line] = report(acme, run)
        assert line["outcome"] == "failed" and "now names none" in line["remark"]
        assert to_check(acme, run) == {}

    withdraw(acme, run)
    assert [*Note.objects.values_list("subject", "status")] == [("c-2", "active")]


def test_a_memory_that_keeps_its_id_and_loses_its_user_fails_until_it_is_withdrawn(acme):
    id_ = "7f3b1c52-9a41-4c1e-8d55-0b6f2e7a9c10"
    first = imported(acme, mem0(id=id_, user_id="c-2")[1], "a.json")
    later = mem0(id=id_, memory="Has asthma")[1], "b.json"

    assert outcomes(acme, imported(acme, *later)) == ["failed"]
    withdraw(acme, first)
    assert outcomes(acme, imported(acme, *later)) == ["new"]


def test_subjects_that_were_imported_as_customers_can_still_become_tags(acme):
    imported(acme, file := rows("Take five days.,Refunds", header="text,subject"))
    run = preview(acme, file)

    acme.admin.browser().post(url("subjects_as_tags", run["id"]))
    run_jobs()

    assert outcomes(acme, run) == ["new", "left"]


def chat(number, **fields):
    said = [{"uuid": "a", "sender": "human", "text": NUTS}]
    return {"uuid": str(number), "chat_messages": said, **fields}


@pytest.mark.parametrize(
    ("records", "subjects"),
    [
        ([chat(1, user_id="c-2")], ["c-2"]),
        ([chat(n, account={"uuid": "a"}) for n in (1, 2)], ["", ""]),
        ([chat(n, account={"uuid": n}) for n in "ab"], ["a", "b"]),
    ],
)
def test_a_chat_is_kept_for_its_user_or_for_one_of_several_accounts(records, subjects):
    assert [one.subject for one in read("conversations.json", json.dumps(records))] == subjects


def test_one_memory_in_an_export_of_several_accounts_is_kept_for_its_own():
    chats = [chat(n, account={"uuid": n}) for n in "ab"]
    kept = [{"conversations_memory": NUTS, "account_uuid": "a"}]

    files = {"conversations.json": json.dumps(chats), "memories.json": json.dumps(kept)}

    assert [one.subject for one in opened(files).entries] == ["a", "b", "a"]


def test_each_accounts_memory_is_kept_for_that_account(acme):
    kept = [{"conversations_memory": f"{NUTS}, says {n}.", "account_uuid": n} for n in "ab"]

    run = imported(acme, json.dumps(kept), "memories.json")

    assert outcomes(acme, run) == ["new", "new"]
    assert len(found(acme.support.start(subject="a"), "nuts")) == 1
    assert found(acme.support.start(subject="c-3"), "nuts") == []
