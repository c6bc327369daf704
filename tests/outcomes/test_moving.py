"""Actions, episodes and reflections in an export and an import."""

import json

import pytest
from django.urls import reverse

from governance.actions.importing import runs
from memory.models import Action, Episode
from tests.cast import Cast, ok
from tests.copies import copy_of
from tests.importing import imports
from tests.importing.exports import archive_of, entries, export, markdown_of
from tests.outcomes.steps import (
    COURIER,
    apply,
    concluded,
    decide,
    measured,
    nothing_is_new,
    put_back,
    recommend,
    reflect,
    report,
    withdraw,
)
from tests.oversight.pages import on_one_line
from tests.steps import CREDENTIAL, later, links, listed

CARRIED = {
    "actions": (
        *("title", "description", "priority", "status", "reason", "metrics_before", "project"),
        *("created_at", "decided_at"),
    ),
    "episodes": ("summary", "outcome", "changes", "project", "created_at", "measured_at"),
}


def with_a_record():
    with later(days=-30):
        cast = Cast("acme")
        working = cast.support.start(project="webshop")
        measured(cast, working, outcome="Fewer calls.")
        reflect(cast)
        measured(cast, cast.support.start(outside=True), "Repaint", 0.5, 0.25)
        apply(cast, recommend(working, "Hire", description="A packer.", priority="high"))
        ok(decide(cast.manager.api, recommend(working, "Fire"), "rejected", reason="Too soon."))
        recommend(working, "Wait")
    return cast, archive_of(cast)


@pytest.fixture
def source(db):
    return copy_of(with_a_record)


def bring(cast, archive):
    return imports.imported(cast, json.dumps(archive), "memory.json", agent=None)


def carried(cast):
    return [
        [item[name] for name in names]
        for path, names in CARRIED.items()
        for item in listed(cast.admin.api, path)
    ]


def trusts(cast):
    return {item["trust"] for path in CARRIED for item in listed(cast.admin.api, path)}


@pytest.mark.parametrize("batch", [500, 6])
def test_an_archive_carries_the_record_to_another_company(source, globex, monkeypatch, batch):
    acme, archive = source
    monkeypatch.setattr(runs, "BATCH", batch)
    foreseen = imports.preview(globex, json.dumps(archive), "memory.json", agent=None)

    run = imports.progress(globex, imports.confirm(globex, foreseen))

    assert run["counts"] == foreseen["counts"] and not run["counts"].get("failed")
    assert carried(globex) == carried(acme)
    assert trusts(globex) == {"unchecked", "outside"}
    [note] = listed(globex.admin.api, "notes", agent="support")
    episode = Episode.objects.get(company=globex.company, summary=COURIER)
    assert links(globex, note) == {("derived_from", str(episode.id))}
    assert [old.outcome for old in episode.history.order_by("version")] == ["", "Fewer calls."]
    assert episode.action.decided_by_name == "manager (as imported)"
    assert listed(globex.admin.api, "reflections") == []


def test_a_second_run_changes_nothing_wherever_it_goes(source, globex):
    acme, archive = source
    bring(globex, archive)
    archive["episodes"][0]["outcome"] = "Rewritten."
    archive["actions"][-1]["status"] = "approved"

    for cast in (globex, acme):
        before = carried(cast)
        counts = bring(cast, archive)["counts"]
        assert not any(counts.get(name) for name in ("new", "changed", "failed"))
        assert carried(cast) == before
    assert trusts(acme) == {"own", "outside"}


def test_only_outcomes_that_came_with_no_note_are_reflected_on(source, globex):
    bring(globex, source[1])

    reflect(globex)

    assert [note["text"].splitlines()[0] for note in concluded(globex)] == ["Result of “Repaint”:"]
    episode = Episode.objects.get(company=globex.company, summary=COURIER)
    ok(report(globex.manager.api, {"id": episode.id}, "Even fewer."))
    assert not nothing_is_new(globex)


def test_they_are_checked_on_a_page_that_shows_all_their_words(source, globex):
    run, browser = bring(globex, source[1]), globex.admin.browser()
    address = reverse("admin:check_import", args=[run["id"]])
    items = [
        row for model in (Action, Episode) for row in model.objects.filter(company=globex.company)
    ]

    page = browser.get(address).content.decode()
    browser.post(address, {"item": [f"{item.id}:{item.version}" for item in items]})

    for words in ("A packer.", "Too soon.", "Fewer calls.", "late fell from 40 to 25", "<dd>0.5"):
        assert words in on_one_line(page)
    assert trusts(globex) == {"trusted"}


def test_they_are_withdrawn_with_their_import_and_put_back(source, globex):
    run = bring(globex, source[1])
    reflect(globex)
    before = carried(globex)

    withdraw(globex, run)

    assert carried(globex) == concluded(globex) == []
    put_back(globex, run)
    assert carried(globex) == before


def test_a_bad_record_fails_alone_and_takes_only_its_episode(source, globex):
    archive = source[1]
    courier, repaint, hire, fire, _ = archive["actions"]
    courier["metrics_before"] = {"late": "many"}
    repaint["status"] = "rejected"
    hire |= {"description": f"Use {CREDENTIAL}", "decided_at": "8000-01-01"}
    fire["priority"] = 7
    archive["episodes"] += [archive["episodes"][2] | {"id": fire["id"], "subject": "ann"}]

    lines = imports.report(globex, bring(globex, archive))

    def outcomes(type_):
        return [line["outcome"] for line in lines if line["type"] == type_]

    assert outcomes("action") == ["failed", "new", "new", "failed", "new"]
    assert outcomes("episode")[:3] == ["skipped", "failed", "new"]
    hired = Episode.objects.get(company=globex.company).action
    assert CREDENTIAL not in hired.description and hired.decided_at.year < 8000


def test_the_markdown_export_has_a_decision_log_that_import_skips(source, globex, tmp_path):
    acme, _ = source
    export(acme, out := tmp_path / "out")

    assert "Fewer calls." in (out / "decisions.csv").read_text()
    [skipped] = entries(out, "skipped")
    assert skipped.place == "decisions.csv" and "for reading" in skipped.remark
    assert "decisions.csv" not in markdown_of(acme, "sales") | markdown_of(globex)
