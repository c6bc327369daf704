"""Contexts from a memory with more notes than the lists read."""

from datetime import timedelta
from unittest import mock

from django.utils import timezone

from memory import sql
from memory.context import notes
from memory.context.items import Assignment
from memory.scope import Scope
from tests.cast import ok
from tests.memory.search.steps import stock
from tests.steps import at, own_notes, texts, unmarked

SMALL = {"max_chars": 1000}


def ago(days):
    return timezone.now() - timedelta(days=days)


def crowd(acme, kind, count=150, **fields):
    lines = [f"Routine {kind} number {n} about the weekly paperwork" for n in range(count)]
    stock(acme, lines, kind=kind, **fields)


def test_an_old_important_note_and_a_useful_one_are_served_from_far_down(acme):
    crowd(acme, "fact", importance=0.3)
    stock(acme, ["Important"], newest=ago(30), importance=1, confidence=1)
    stock(acme, ["Faded"], newest=ago(300), importance=1, confidence=1)
    [useful] = stock(acme, ["Useful"], newest=ago(300), importance=0.4)
    assert "Useful" not in acme.support.context(**SMALL)["text"]

    ok(acme.support.start().post(at(useful, "useful")))
    context = acme.support.context(**SMALL)

    assert {"Important", "Useful", "Faded"} & set(texts(context["items"])) == {
        *("Important", "Useful")
    }
    assert context["left_out"] == 153 - len(context["items"])


def test_the_one_matching_lesson_and_an_old_trusted_rule_are_served_among_many(acme):
    crowd(acme, "lesson")
    crowd(acme, "fact")
    faded = {"newest": ago(400), "importance": 0.1}
    stock(acme, ["Quote totals with tax included."], kind="lesson", **faded)
    stock(
        acme, ["Keep bays dry."], kind="constraint", trust="trusted", person_approved=True, **faded
    )

    idle = unmarked(acme.support.context(**SMALL))
    working = acme.support.context(work="Send the weekly quote with totals", **SMALL)

    assert "Keep bays dry." in idle
    assert "Quote totals" not in idle
    assert "Quote totals" in own_notes(working)
    assert len(working["text"]) <= SMALL["max_chars"]


def test_the_best_notes_and_lessons_are_read_in_order_from_their_indexes(acme):
    """The migration repeats the query's expression, and any difference would mean a sort."""
    crowd(acme, "lesson", 20)
    with mock.patch.object(sql, "prepared", wraps=sql.prepared) as asked:
        notes.lists(Scope(acme.company.id, acme.agents["support"].id), 1000, Assignment())
    (query, params), options = asked.call_args

    [[[explained]]] = sql.prepared(f"EXPLAIN (FORMAT JSON) {query}", params, **options)

    assert {"note_best", "note_best_lesson"} <= set(limited_scans(explained["Plan"]))


def limited_scans(node):
    for child in node.get("Plans", ()):
        if node["Node Type"] == "Limit":
            yield child.get("Index Name")
        yield from limited_scans(child)
