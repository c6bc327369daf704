"""Importing Minutebook's own export after editing it, or after memory has moved on."""

import pytest

from governance.models import Import
from memory.models import Note, Task
from tests.cast import ok
from tests.importing.exports import export, rewrite
from tests.importing.imports import (
    bring,
    check_all,
    imported,
    report,
    rows,
)
from tests.importing.refunds import KEPT, NEW, OLD, instructions
from tests.items.steps import write
from tests.steps import company_note, current, fields_of


def test_a_file_alone_does_not_cancel_a_persons_task(acme, tmp_path):
    ok(acme.admin.api.post("tasks", title="Count", assignee="support"))
    export(acme, out := tmp_path / "out")
    rewrite(out / "tasks/support/count.md", "status: todo", "status: cancelled")

    assert "1 changed" in bring(acme, out) and Task.objects.get().is_open
    check_all(acme, {"id": Import.objects.get().id})
    assert not Task.objects.get().is_open


def test_a_checked_profile_stays_in_force_until_its_change_is_checked(acme, tmp_path):
    ok(acme.manager.api.patch("company/profile", one_liner="Desks.", hard_rules=[KEPT]))
    export(acme, out := tmp_path / "out")
    rewrite(out / "profiles/company.md", "Desks.", "Chairs.")

    assert "wait until an admin checks" in bring(acme, out)
    assert instructions(acme) == {KEPT} and "Chairs" not in acme.support.context()["text"]
    check_all(acme, {"id": Import.objects.get().id})
    assert instructions(acme) == {KEPT} and "Chairs" in acme.support.context()["instructions"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("project: webshop", "project: ''"), ("expires_at: ''", "expires_at: '2999-01-01'")],
)
def test_a_file_alone_neither_widens_nor_ends_an_instruction(acme, tmp_path, old, new):
    note = company_note(acme, OLD, project="webshop")
    export(acme, out := tmp_path / "out")
    rewrite(next((out / "notes").iterdir()), old, new)

    assert "1 changed" in bring(acme, out)
    assert fields_of(current(acme, note), "project", "expires_at") == ("webshop", None)


def test_an_agents_exported_note_is_not_copied_to_every_agent(acme, tmp_path):
    acme.support.save(OLD, key="limit")
    export(acme, out := tmp_path / "out")
    rewrite(out / "notes/support/limit.md", "agent: support", "agent: ''")

    assert "one agent's note" in bring(acme, out) and Note.objects.count() == 1


def test_a_task_that_was_handed_over_since_the_export_stays_with_one_agent(acme, tmp_path):
    task = ok(acme.admin.api.post("tasks", title="Count", assignee="support"))
    acme.support.save(OLD, key="limit")
    export(acme, out := tmp_path / "out")
    ok(acme.admin.api.patch(f"tasks/{task['id']}", assignee="sales", version=1))
    rewrite(out / "notes/support/limit.md", "€50", "€20")

    said = bring(acme, out)

    assert "0 new, 1 changed" in said and "since gone to" in said
    assert Task.objects.get().agent.slug == "sales"


@pytest.mark.parametrize(
    ("file", "old", "new", "remark"),
    [
        ("tasks/support/count.md", "from_outside: false", "from_outside: true", "“from_outside”"),
        ("tasks/support/count.md", "agent: support", "agent: sales", "Hand it over"),
        ("documents/support/topics/a.md", "path: topics/a.md", "path: topics/b.md", "“path”"),
        ("documents/support/topics/a.md", "subject: ''", "subject: ana", "“subject”"),
    ],
)
def test_an_edit_that_no_import_makes_gets_a_remark(acme, tmp_path, file, old, new, remark):
    ok(acme.support.post("tasks", title="Count"))
    write(acme.support, "topics/a.md", KEPT)
    export(acme, out := tmp_path / "out")
    rewrite(out / file, old, new)

    assert remark in bring(acme, out)
    assert Task.objects.count() == 1


def test_an_older_file_says_why_it_does_not_undo_a_later_change(acme, tmp_path):
    acme.support.save(OLD, key="limit")
    export(acme, out := tmp_path / "out")
    imported(acme, file := rows(f"limit,{NEW}", header="key,text"))

    assert "that change stays" in bring(acme, out)
    ok(acme.admin.api.patch(f"notes/{Note.objects.get().id}", text=KEPT, version=2))
    assert "that change stays" in report(acme, imported(acme, file))[0]["remark"]
