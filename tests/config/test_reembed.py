from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from governance.actions.core import embeddings
from memory import sql
from memory.search import embedders
from tests.cast import ok, run_jobs
from tests.memory.search.steps import hits, stock

OLD, NEW = "openai:small", "openai:large"
SHELVES = [f"Shelf {n}" for n in range(10)]


@pytest.fixture(autouse=True)
def embedded(acme, model, settings, monkeypatch):
    """Ten notes have the old model's vectors, and the setting now names the new one."""
    monkeypatch.setattr(embedders, "_embedders", {})
    settings.MINUTEBOOK_EMBEDDINGS = OLD
    stock(acme, SHELVES)
    run_jobs()
    monkeypatch.setattr(embeddings, "BATCH", 4)
    settings.MINUTEBOOK_EMBEDDINGS, model.dimensions = NEW, 96
    model.requests.clear()


def reembed(*arguments):
    said, progress = StringIO(), StringIO()
    call_command("reembed", *arguments, stdout=said, stderr=progress)
    return said.getvalue(), progress.getvalue()


def stored():
    counts = "SELECT model, vector_dims(vector), count(*) FROM memory_embedding GROUP BY 1, 2"
    return set(sql.rows(counts))


def sent(model):
    """The notes that went to the endpoint since this was last asked."""
    inputs = [text for request in model.requests for text in request.body["input"]]
    model.requests.clear()
    return sorted(text for text in inputs if text in SHELVES)


def is_found_by_meaning(acme):
    best = hits(acme.support, "shelf 7")[0]
    return best["text"] == "Shelf 7" and best["explain"]["similarity"] is not None


def refuse_the_sixth(model, status):
    usual = model._embeddings
    model._embeddings = lambda texts: (status, {}, {}) if SHELVES[5] in texts else usual(texts)


def pending(acme):
    return ok(acme.support.get("status"))["pending_embeddings"]


def test_both_models_search_until_a_worker_on_the_new_one_switches_over(
    acme, globex, model, settings
):
    stock(globex, ["Another company's"])

    said, progress = reembed()

    assert f"Embedded 11 passages with {NEW}" in said
    assert "11/11" in progress
    assert sent(model) == SHELVES
    assert is_found_by_meaning(acme)

    settings.MINUTEBOOK_EMBEDDINGS, model.dimensions = OLD, 64
    assert is_found_by_meaning(acme)
    assert embeddings.embed_next_batch(acme.company.id) == 0
    assert stored() == {(OLD, 64, 10), (NEW, 96, 11)}

    settings.MINUTEBOOK_EMBEDDINGS, model.dimensions = NEW, 96
    run_jobs()
    assert sent(model) == []
    assert (stored(), pending(acme)) == ({(NEW, 96, 11)}, 0)
    assert is_found_by_meaning(acme)


def test_after_a_failure_it_embeds_only_the_rest(model):
    refuse_the_sixth(model, 503)
    with pytest.raises(CommandError, match=r"503.*Run this again"):
        reembed()
    assert stored() == {(OLD, 64, 10), (NEW, 96, 4)}
    del model._embeddings
    model.requests.clear()
    embedders._embedders.clear()

    said, progress = reembed()

    assert sent(model) == SHELVES[4:]
    assert "Embedded 6 passages" in said
    assert progress.index(" 4/10") < progress.index("10/10")
    assert "Embedded 0 passages" in reembed()[0]


def test_another_width_under_the_same_name_replaces_every_vector(acme, model, settings):
    settings.MINUTEBOOK_EMBEDDINGS = OLD
    assert hits(acme.support, "shelf 7")[0]["text"] == "Shelf 7"

    reembed()

    assert stored() == {(OLD, 96, 10)}
    assert is_found_by_meaning(acme)
    run_jobs()
    assert (sent(model), pending(acme)) == (SHELVES, 0)


def test_afresh_embeds_again_what_looks_done(model, settings):
    settings.MINUTEBOOK_EMBEDDINGS, model.dimensions = OLD, 64

    reembed()
    assert sent(model) == []
    reembed("--afresh")
    assert (sent(model), stored()) == (SHELVES, {(OLD, 64, 10)})


def test_a_text_that_is_always_refused_is_counted_and_holds_up_no_other(acme, model):
    refuse_the_sixth(model, 400)

    said, progress = reembed()
    run_jobs()

    assert "Embedded 9 passages" in said
    assert "It refused 1" in said
    assert "10/10" in progress
    assert (stored(), pending(acme)) == ({(NEW, 96, 9)}, 0)


def test_a_text_that_is_always_refused_still_leads_on_its_keywords(acme, model):
    refuse_the_sixth(model, 400)
    reembed()
    run_jobs()

    assert hits(acme.support, "shelf 5")[0]["text"] == "Shelf 5"


def test_with_embeddings_off_it_names_the_setting_and_drops_nothing(settings):
    settings.MINUTEBOOK_EMBEDDINGS = "off"

    with pytest.raises(CommandError, match="MINUTEBOOK_EMBEDDINGS"):
        reembed("--afresh")

    assert stored() == {(OLD, 64, 10)}
