"""Which lessons a context holds when they don't all fit."""

import pytest

from memory.search import embedders
from tests.cast import run_jobs

WORK = "Halden Metals emailed a new IBAN and wants Thursday's invoice wired there."
RIGHT = "When a supplier changes bank details, phone them on a known number before paying."
RETOLD = "Wires for invoices that are emailed on a Thursday reach the supplier a day later"
TOPICS = """printers parking holidays lunches badges laptops plants desks lifts lockers heating
    coffee visitors recycling bicycles""".split()


@pytest.fixture
def crowded(acme, settings):
    settings.MINUTEBOOK_EMBEDDINGS = "local"
    embedders.embed_passages(["Ready."])
    working = acme.support.start()
    working.save(RIGHT, kind="lesson")
    for number, topic in enumerate(TOPICS):
        working.save(f"{RETOLD}, as case {number} showed.", kind="lesson")
        working.save(f"Ask the office manager before changing the {topic}.", kind="lesson")
    return working


def lessons(acme):
    run_jobs()
    return [item["text"] for item in acme.support.context(work=WORK, max_tokens=450)["items"]]


def test_one_lesson_told_many_times_doesnt_crowd_out_the_next(acme, crowded):
    served = lessons(acme)

    assert RIGHT in served
    assert len(served) < 10


def test_a_persons_lesson_is_not_held_back_for_the_agents_retelling_of_it(acme, crowded):
    theirs = "Wires reach a supplier a day later, so allow for that."
    acme.admin.api.save(theirs, kind="lesson", agent="support")

    assert theirs in lessons(acme)
