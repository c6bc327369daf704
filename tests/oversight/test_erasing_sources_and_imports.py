"""After erasing, no table holds the words that a source or an import brought."""

import json

import pytest

from tests.cast import ok
from tests.importing.imports import (
    archive,
    confirm,
    imported,
    in_memory,
    items,
    preview,
    progress,
    rows,
    upload,
)
from tests.oversight.scanning import WORD, tables_holding
from tests.oversight.undoing import erase
from tests.sources.conftest import site
from tests.sources.steps import (
    DELIVERY,
    add,
    audit,
    claim,
    draft_profile,
    fact,
    finding,
    finds,
    of,
    pick,
    propose_finding,
    read,
    waiting,
)
from tests.steps import approve, company_note, decline, found

__all__ = ["site"]

SECRET = f"The codeword is {WORD} this year."


def test_a_source_goes_with_its_facts_findings_and_what_it_changed(acme, model):
    old = acme.support.start().save("The codeword is Tulip.")
    model.reply({"facts": [fact(SECRET, f"{n}: say {WORD}.") for n in range(3)]})
    source = add(acme, SECRET, title=WORD, url=f"https://shop.example/{WORD}", project="webshop")
    approved, declined, _ = waiting(acme)
    approve(acme, approved)
    decline(acme, declined, reason=WORD)
    result = audit(acme, model, source, finding("update", SECRET, old["text"], SECRET))
    approve(acme, propose_finding(acme, *result["findings"]))
    session = acme.sales.start(project="webshop")
    ok(session.get(of(source)))
    session.save(f"Note that the codeword is {WORD} this year.")
    assert {"memory_source", "governance_auditfinding", "memory_note"} <= tables_holding()

    erase(acme, source)

    assert tables_holding() == set()
    assert not any(ok(acme.manager.api.get("attention")).values())


@pytest.mark.parametrize("drafted_again", [False, True])
def test_a_source_goes_with_the_profile_that_was_drafted_from_it(acme, model, site, drafted_again):
    url = site.publish(f"/{WORD}", SECRET)
    [link] = draft_profile(acme, model, [url], claim("one_liner", SECRET))["links"]
    if drafted_again:
        draft_profile(acme, model, [site.publish("/", DELIVERY)], claim("one_liner", DELIVERY))

    erase(acme, {"id": link["source"]})

    assert tables_holding() == set()


@pytest.mark.parametrize("note_text", [SECRET, f"Say {WORD} at the door."])
def test_a_note_from_a_source_takes_its_quote_out_of_that_source(acme, model, note_text):
    finds(model)
    wrapped = SECRET.replace(" this", "\nthis")
    source = add(acme, f"{wrapped} {DELIVERY}")
    picked, _ = pick(acme, source, fact(SECRET, note_text), fact(SECRET, "There is a codeword."))
    note = approve(acme, picked)
    audit(acme, model, source, finding("gap", SECRET, text="Ask for the codeword."))

    erase(acme, note)

    assert tables_holding() == set()
    assert read(acme, source)["text"] == f"[erased] {DELIVERY}"
    assert found(acme.admin.api, "delivery", types=["source"])


def test_an_imported_note_leaves_reports_previews_and_files_that_wait(acme):
    file = rows(SECRET, SECRET, DELIVERY)
    note = items(acme, imported(acme, file))[0]
    shown, unread = preview(acme, file, agent="sales"), upload(acme, file)
    assert {"governance_upload", "governance_importline"} <= tables_holding()

    erase(acme, note)

    assert tables_holding() == set()
    assert "erased" in progress(acme, unread)["error"]
    assert progress(acme, confirm(acme, shown))["status"] == "done"
    assert in_memory(acme) == [DELIVERY, DELIVERY]


def test_an_imported_source_leaves_a_preview_that_is_older_than_it(acme):
    file = archive(sources=[{"text": SECRET}])
    preview(acme, file, "memory.json", agent=None)

    erase(acme, *items(acme, imported(acme, file, "memory.json", agent=None)))

    assert tables_holding() == set()


def test_a_file_that_was_named_after_its_one_note_loses_its_name(acme):
    run = imported(acme, rows(SECRET), f"codeword-{WORD}.csv")

    erase(acme, *items(acme, run))

    assert tables_holding() == set()


def test_a_subject_takes_their_sources_signals_findings_and_imports(acme, model):
    file = json.dumps([{"id": "1", "memory": SECRET, "user_id": WORD}])
    kept, session = (
        company_note(acme, DELIVERY),
        acme.support.start(subject=WORD, project="webshop"),
    )
    model.reply({"facts": [fact(SECRET)]})
    theirs = add(acme, SECRET, by=session)
    audit(acme, model, theirs, finding("gap", SECRET, text=SECRET))
    ok(session.post("signals", kind="anomaly", description=SECRET))
    imported(acme, file, f"{WORD}.json")
    audit(acme, model, add(acme), finding("update", DELIVERY, SECRET, f"{SECRET} Always."))
    preview(acme, file, f"{WORD}.json", agent="sales")
    upload(acme, file, f"{WORD}.json")

    ok(acme.admin.api.delete(f"subjects/{WORD}"))

    assert tables_holding() == set()
    assert in_memory(acme) == [kept["text"]]
