"""Importing a file again after it has changed. What a person checked stays until a new check."""

import json

import pytest

from governance.actions.importing import checking, editions
from governance.errors import Stale
from governance.models import Import
from memory.models import Note
from tests.cast import ok
from tests.importing.imports import (
    bring,
    check_all,
    imported,
    in_memory,
    outcomes,
    preview,
    report,
    rows,
    to_check,
)
from tests.importing.refunds import GONE, KEPT, NEW, OLD, instructions
from tests.items.steps import paragraphs, reread, write
from tests.outcomes.steps import erase, put_back, withdraw
from tests.oversight.pages import on_one_line
from tests.sources.test_source_pages import url
from tests.steps import at, current


def bullets(*texts):
    return "".join(f"- {text}\n" for text in texts)


def edition(name, *texts):
    if name.endswith(".json"):
        return json.dumps({"results": [{"id": "1", "memory": text} for text in texts]}), name
    return (rows(*texts) if name.endswith(".csv") else bullets(*texts)), name


EVERY_FORMAT = pytest.mark.parametrize("name", ["CLAUDE.md", "MEMORY.md", "a.csv", "mem0.json"])


@EVERY_FORMAT
def test_checking_a_changed_file_retires_the_old_words_and_not_before(acme, name):
    check_all(acme, imported(acme, *edition(name, OLD, KEPT, GONE)))

    run = imported(acme, *edition(name, NEW, KEPT))

    assert instructions(acme) == {OLD, GONE, KEPT}
    check_all(acme, run)
    assert instructions(acme) == {NEW, KEPT}
    assert "€50" not in acme.support.context()["text"]
    assert set(outcomes(acme, imported(acme, *edition(name, NEW, KEPT)))) == {"unchanged"}


@EVERY_FORMAT
def test_going_back_to_the_first_edition_is_an_update_too(acme, name):
    for texts in ((OLD, KEPT, GONE), (NEW, KEPT), (OLD, KEPT, GONE)):
        check_all(acme, imported(acme, *edition(name, *texts)))

    assert instructions(acme) == {OLD, GONE, KEPT}


@EVERY_FORMAT
def test_withdrawing_the_update_brings_back_the_old_instructions(acme, name):
    check_all(acme, imported(acme, *edition(name, OLD, KEPT, GONE)))
    check_all(acme, run := imported(acme, *edition(name, NEW, KEPT)))

    withdraw(acme, run)
    assert instructions(acme) == {OLD, GONE, KEPT}
    put_back(acme, run)
    assert instructions(acme) == {NEW, KEPT}


def test_the_preview_shows_before_and_after_and_what_has_left(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE), "CLAUDE.md"))

    run = preview(acme, bullets(NEW), "CLAUDE (1).md")

    assert outcomes(acme, run) == ["changed", "left"]
    page = on_one_line(acme.admin.browser().get(url("import", run["id"])).text)
    assert "<del>50</del><ins>20</ins>" in page and f"<del>{GONE}</del>" in page
    assert "1 item has left the file" in page
    assert GONE not in acme.auditor.browser().get(url("import", run["id"])).text


def test_unchecked_words_change_at_once_but_none_is_deleted_without_a_tick(acme):
    imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md")

    imported(acme, bullets(NEW, KEPT), "CLAUDE.md")

    assert in_memory(acme) == sorted([NEW, GONE, KEPT])


def test_a_rewording_that_was_made_here_is_not_overwritten_unasked(acme):
    imported(acme, bullets(OLD, KEPT), "CLAUDE.md")
    note = {"id": str(Note.objects.get(text=OLD).id)}
    ok(acme.admin.api.patch(at(note), text="Refund up to €35 unasked.", version=1))

    imported(acme, bullets(NEW, KEPT), "CLAUDE.md")

    assert "€35" in current(acme, note)["text"]


def test_a_later_edition_takes_over_what_an_earlier_one_left_waiting(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md"))
    skipped = imported(acme, bullets("Refund up to €30 unasked.", KEPT), "CLAUDE.md")

    check_all(acme, imported(acme, bullets(NEW, KEPT), "CLAUDE.md"))

    assert instructions(acme) == {NEW, KEPT}
    assert to_check(acme, skipped) == {}


def tick_of(text):
    note = Note.objects.get(text=text)
    return f"{note.id}:{note.version}"


def test_one_page_checks_a_change_and_keeps_what_left_though_all_were_ticked(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md"))
    run = imported(acme, bullets(NEW, KEPT), "CLAUDE.md")

    ticks = {"item": [tick_of(OLD), tick_of(GONE)], "kept": tick_of(GONE)}
    done = acme.admin.browser().post(url("check_import", run["id"]), ticks, follow=True)

    assert "1 item is now trusted. 1 stays as it is." in done.text
    assert to_check(acme, run) == {} and instructions(acme) == {NEW, GONE, KEPT}


def test_a_person_can_keep_what_the_file_changed_or_dropped(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md"))
    run, browser = imported(acme, bullets(NEW, KEPT), "CLAUDE.md"), acme.admin.browser()

    browser.post(url("check_import", run["id"]), {"kept": tick_of(OLD)})
    assert outcomes(acme, run) == ["skipped", "unchanged", "left"]
    browser.post(url("keep_from_import", run["id"]))

    assert to_check(acme, run) == {} and instructions(acme) == {OLD, GONE, KEPT}


def test_a_note_that_was_kept_once_is_still_the_files_to_change(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md"))
    declined = imported(acme, bullets("Refund up to €30 unasked.", KEPT), "CLAUDE.md")
    for item_id in to_check(acme, declined):
        checking.keep(actor=acme.admin.actor, import_id=declined["id"], item_ids=[item_id])

    check_all(acme, imported(acme, bullets(NEW, KEPT), "CLAUDE.md"))

    assert instructions(acme) == {NEW, GONE, KEPT}


def test_what_left_a_file_before_editions_were_compared_is_offered_now(acme, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(editions, "compare", lambda _: None)
        for texts in ((OLD, GONE, KEPT), (NEW, KEPT)):
            check_all(acme, imported(acme, bullets(*texts), "CLAUDE.md"))

    check_all(acme, imported(acme, bullets(NEW, KEPT), "CLAUDE.md"))

    assert instructions(acme) == {NEW, KEPT}


def test_a_general_note_leaves_once_its_row_names_a_customer(acme):
    check_all(acme, imported(acme, rows(OLD)))

    check_all(acme, imported(acme, rows(f"{OLD},cust-1", header="text,userId")))

    assert instructions(acme) == set() and in_memory(acme) == [OLD]


def test_the_check_page_shows_the_change_and_one_tick_each_settles_it(acme):
    check_all(acme, imported(acme, bullets(OLD, GONE, KEPT), "CLAUDE.md"))
    run, browser = imported(acme, bullets(NEW, KEPT), "CLAUDE.md"), acme.admin.browser()

    page = browser.get(address := url("check_import", run["id"]))
    ticks = [f"{row['item'].id}:{row['item'].version}" for row in page.context["rows"]]
    done = browser.post(address, {"item": ticks}, follow=True)

    assert NEW in page.text and "This has left the file" in page.text
    assert "data-warned" not in page.text
    assert "1 item is now trusted. 1 that had left the file was deleted." in done.text
    assert instructions(acme) == {NEW, KEPT}


def test_a_tick_does_not_cover_a_note_that_has_changed_since(acme):
    check_all(acme, imported(acme, bullets(OLD, KEPT), "CLAUDE.md"))
    seen = to_check(acme, run := imported(acme, bullets(NEW, KEPT), "CLAUDE.md"))
    [(note_id, version)] = seen.items()
    ok(acme.admin.api.patch(f"notes/{note_id}", importance=0.1, version=version))

    with pytest.raises(Stale):
        checking.check(actor=acme.admin.actor, import_id=run["id"], seen=seen)


def test_another_batch_under_the_same_name_changes_nothing_of_the_first(acme):
    first, second = ([f"Order {n} was late." for n in some] for some in ((1, 2), (3, 4)))
    imported(acme, rows(*first))

    run = imported(acme, rows(*second))

    assert in_memory(acme) == [*first, *second]
    page = acme.admin.browser().get(url("check_import", run["id"]))
    assert [row["warned"] for row in page.context["rows"]] == [False, False, True, True]
    assert outcomes(acme, imported(acme, rows("Tea is at four."))) == ["new"]


def test_a_table_in_which_only_the_amounts_changed_is_the_same_table(acme):
    check_all(acme, imported(acme, rows(OLD, "Reply within 3 days.")))

    run = imported(acme, rows(NEW, "Reply within 2 days."))

    assert outcomes(acme, run) == ["changed", "changed"] and instructions(acme) == {OLD}
    check_all(acme, run)
    assert instructions(acme) == {NEW}


def test_another_days_amount_doesnt_overwrite_an_unchecked_one(acme):
    imported(acme, rows("Refunded €40."))

    imported(acme, rows("Refunded €15."))

    assert in_memory(acme) == ["Refunded €15.", "Refunded €40."]


def test_checked_rows_that_a_rewritten_table_lacks_are_shown_with_a_warning(acme):
    check_all(acme, imported(acme, rows(GONE)))

    run = imported(acme, rows(KEPT))

    assert outcomes(acme, run) == ["new", "left"]
    assert "may be another file" in report(acme, run)[1]["remark"]


@pytest.mark.parametrize("name", ["january.json", "february.json"])
@pytest.mark.parametrize(("user", "expected"), [("c-1", "changed"), ("c-2", "new")])
def test_a_memory_that_keeps_its_id_is_updated_from_any_file(acme, name, user, expected):
    def export_of(text, user):
        memory = {"id": "7f3b1c52-9a41-4c1e-8d55-0b6f2e7a9c10", "memory": text, "user_id": user}
        return json.dumps({"results": [memory]})

    check_all(acme, imported(acme, export_of(GONE, "c-1"), "january.json"))

    check_all(acme, run := imported(acme, export_of(KEPT, user), name))

    assert outcomes(acme, run)[0] == expected
    assert expected == "new" or in_memory(acme) == [KEPT]


@pytest.mark.parametrize("name", ["june.json", "january.json"])
def test_an_older_export_never_replaces_a_later_one(acme, name):
    def export_of(text, updated):
        memory = {"id": "7f3b1c52-9a41-4c1e-8d55-0b6f2e7a9c10", "memory": text}
        return json.dumps([memory | {"created_at": "2025-01-10", "updated_at": updated}])

    imported(acme, export_of(NEW, "2025-06-03T09:00:00Z"), "june.json")

    for _ in range(2):
        [line] = report(acme, imported(acme, export_of(OLD, None), name))
        assert line["outcome"] == "skipped" and "later state" in line["remark"]
    assert in_memory(acme) == [NEW]
    imported(acme, export_of(KEPT, "2025-07-01T09:00:00Z"), name)
    assert in_memory(acme) == [KEPT]


def test_a_table_that_rolls_on_does_not_turn_its_oldest_row_into_its_newest(acme):
    imported(acme, rows(*(f"Order {n} was late." for n in (1, 2, 3))))

    run = imported(acme, rows(*(f"Order {n} was late." for n in (2, 3, 4))))

    assert outcomes(acme, run) == ["unchanged", "unchanged", "new", "left"]


def test_one_customers_row_never_rewords_anothers(acme):
    imported(acme, rows(f"{KEPT},", f"{OLD},cust-1", header="text,user_id"))

    run = imported(acme, rows(f"{KEPT},", f"{NEW},cust-2", header="text,user_id"))

    assert outcomes(acme, run) == ["unchanged", "new", "left"]


def test_a_note_that_the_file_only_matched_is_not_its_to_remove(acme):
    acme.support.save(GONE)
    imported(acme, bullets(KEPT, GONE), "CLAUDE.md")

    assert outcomes(acme, imported(acme, bullets(KEPT), "CLAUDE.md")) == ["unchanged"]


def test_a_folders_rewritten_and_deleted_files_are_updates(acme, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    for name, text in (("Ana", "Pays late."), ("Bo", "Likes tea."), ("Cy", "Long. " * 400)):
        (vault / f"{name}.md").write_text(text)
    bring(acme, vault, "--agent=support")
    (vault / "Ana.md").write_text("Has left us.")
    (vault / "Cy.md").unlink()

    assert "1 changed, 1 unchanged, 0 skipped, 0 failed, 1 left" in bring(
        acme, vault, "--agent=support"
    )
    check_all(acme, {"id": Import.objects.latest("created_at").id})

    assert in_memory(acme) == ["Ana: Has left us.", "Bo: Likes tea."]
    assert ok(acme.support.get("documents"))["results"] == []


def test_a_rows_other_columns_are_updated_too(acme):
    imported(acme, rows(f"{KEPT},old", header="text,tags"))

    assert outcomes(acme, imported(acme, rows(f"{KEPT},new", header="text,tags"))) == ["changed"]
    assert Note.objects.get().tags == ["new"]


def test_erasing_a_note_takes_the_words_that_were_held_for_it(acme):
    check_all(acme, imported(acme, bullets(OLD, KEPT), "CLAUDE.md"))
    run = imported(acme, bullets(NEW, KEPT), "CLAUDE.md")

    erase(acme, {"id": Note.objects.get(text=OLD).id})

    assert not Import.objects.get(id=run["id"]).lines.filter(entry__isnull=False).exists()


def test_what_was_written_here_stays_in_an_updated_document(acme):
    document = write(acme.support.start(), "MEMORY.md", KEPT)
    check_all(acme, imported(acme, OLD, "MEMORY.md"))

    check_all(acme, imported(acme, NEW, "MEMORY.md"))

    assert paragraphs(reread(acme, document)) == [(KEPT, "trusted"), (NEW, "trusted")]
