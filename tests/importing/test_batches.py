"""What must hold when many records are planned and stored together."""

import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.actions.review.always_served import MOST
from memory.models import Note
from tests.importing.imports import (
    archive,
    bring,
    confirm,
    imported,
    in_memory,
    outcomes,
    preview,
    progress,
    report,
    rows,
    sheet,
)


def as_foreseen(cast, *file, **options):
    """Import a file, and return the outcomes, which the preview must have given too."""
    run = preview(cast, *file, **options)
    foreseen = [(line["outcome"], line["remark"]) for line in report(cast, run)]
    progress(cast, confirm(cast, run))
    assert [(line["outcome"], line["remark"]) for line in report(cast, run)] == foreseen
    return outcomes(cast, run)


def test_a_record_meets_the_words_and_keys_of_earlier_ones_in_its_batch(acme):
    table = rows(
        "Tea is at four.,tea,",
        "Tea  is at four.,,",
        "The dock is 3.,dock,2020-01-01",
        "Lamps are in bay 1.,,",
        "The dock is 5.,dock,2021-01-01",
        header="text,key,valid_from",
    )

    assert as_foreseen(acme, table) == ["new", "unchanged", "new", "new", "changed"]
    assert in_memory(acme) == ["Lamps are in bay 1.", "Tea is at four.", "The dock is 5."]


def test_a_bad_record_leaves_the_rest_of_its_batch(acme):
    table = rows("Tea is at four.,", f"Be brief.,{'k' * 201}", "The dock is 3.,", header="text,key")

    assert as_foreseen(acme, table) == ["new", "failed", "new"]
    assert in_memory(acme) == ["Tea is at four.", "The dock is 3."]


def test_a_preview_counts_the_always_served_lessons_of_its_batch(acme):
    lesson = {"kind": "lesson", "agent": "support", "always_served": True}
    lessons = [lesson | {"text": f"Check bay {n}."} for n in range(MOST + 1)]

    assert set(as_foreseen(acme, archive(notes=lessons), "memory.json", agent=None)) == {"new"}
    assert Note.objects.filter(company=acme.company, always_served=True).count() == MOST


def test_each_note_and_its_history_keep_values_that_only_python_takes_for_equal(acme):
    sent = [{"text": f"Bay {n}.", "metadata": {"lit": lit}} for n, lit in enumerate([1, True])]

    imported(acme, json.dumps(sent), "notes.json")

    for stored in (Note.objects, Note.history):
        kept = stored.filter(company=acme.company).order_by("text").values_list("metadata")
        assert json.dumps(list(kept)) == '[[{"lit": 1}], [{"lit": true}]]'


def test_more_rows_in_a_batch_take_no_more_queries(acme, tmp_path):
    def queries(count):
        lines = [f"Bay {n} of {count}.,bay-{n}-{count}" for n in range(count)]
        with CaptureQueriesContext(connection) as made:
            said = bring(acme, sheet(tmp_path, *lines, header="text,key"), "--agent=support")
        assert f"{count} new" in said
        return len(made)

    queries(1)
    assert queries(2) == queries(60)
