"""Searching notes through the API, by keyword and by meaning."""

import pytest

from memory.search import embedders
from tests.cast import ok, run_jobs
from tests.steps import at, check, company_note, fields_of, found, later, now, texts

REFUNDS = "Refunds need approval from a manager."
OTHERS = ["Park behind the depot.", "The printer is on the second floor.", "Dana works mornings."]


@pytest.fixture
def local(settings):
    settings.MINUTEBOOK_EMBEDDINGS = "local"
    # On a first run, this waits for the download.
    embedders.embed_passages(["Ready."])


@pytest.fixture
def remote(settings, model, monkeypatch):
    monkeypatch.setattr(embedders, "_embedders", {})
    settings.MINUTEBOOK_EMBEDDINGS = "openai:small"
    return model


def search(api, query, **options):
    return ok(api.post("search", query=query, **options))


def pending(acme):
    return ok(acme.support.get("status"))["pending_embeddings"]


def fill(api):
    notes = [api.save(text) for text in (REFUNDS, *OTHERS)]
    run_jobs()
    return notes[0]


def test_without_embeddings_search_is_by_keyword_and_says_so(acme):
    acme.support.start(outside=True).save(REFUNDS)
    acme.support.save(OTHERS[0])

    result = search(acme.support, "who approves a refund?")

    assert result["mode"] == "keyword"
    assert "keyword matches only" in result["notice"]
    [hit] = result["results"]
    assert fields_of(hit, "type", "text", "origin") == ("note", REFUNDS, "session")
    assert fields_of(hit, "trust", "marked") == ("outside", True)
    assert pending(acme) == 0


def test_better_matches_come_first_and_the_newest_among_equals(acme):
    for text in ("Pallet wrap red", "Pallet one", "Pallet two", "Pallet six"):
        acme.support.save(text)

    assert found(acme.support, "pallet wrap", limit=3) == [
        *("Pallet wrap red", "Pallet six", "Pallet two")
    ]


def test_each_filter_narrows_the_hits(acme):
    acme.support.start().save("Bay own", kind="skill", tags=["yard", "new"])
    middle = now()
    acme.support.save("Bay marked", tags=["yard"], entities=["Dana"])
    company_note(acme, "Bay company")
    cases = [
        ({"kind": ["skill"]}, {"Bay own"}),
        ({"trust": ["trusted", "own"]}, {"Bay own", "Bay company"}),
        ({"origin": ["person"]}, {"Bay company"}),
        ({"tag": ["yard"]}, {"Bay own", "Bay marked"}),
        ({"tag": ["yard", "new"]}, {"Bay own"}),
        ({"entity": ["Dana"]}, {"Bay marked"}),
        ({"since": middle}, {"Bay marked", "Bay company"}),
        ({"until": middle}, {"Bay own"}),
        ({"types": ["document"]}, set()),
    ]

    for filters, expected in cases:
        assert set(found(acme.support, "bay", **filters)) == expected, filters


def test_the_trust_filter_follows_a_check_and_a_late_report(acme):
    working = acme.support.start()
    reported = working.save("Bay reported")
    working.read_outside(at=reported["created_at"])
    check(acme, acme.support.save("Bay checked"))

    assert found(acme.support, "bay", trust=["trusted", "own"]) == ["Bay checked"]


def test_a_person_searches_every_memory_and_can_narrow_to_one(acme, globex):
    acme.support.save("Bay shop", project="webshop")
    acme.support.save("Bay Ann", subject="ann")
    acme.sales.save("Bay sales")
    globex.sales.save("Bay Globex")
    person = acme.member.api

    assert set(found(person, "bay")) == {"Bay shop", "Bay Ann", "Bay sales"}
    assert found(person, "bay", agent="sales") == ["Bay sales"]
    assert found(person, "bay", project="webshop") == ["Bay shop"]
    assert found(person, "bay", subject="ann") == ["Bay Ann"]


def test_a_note_is_found_by_meaning_with_no_word_in_common(acme, local):
    fill(acme.support)

    result = search(acme.support, "giving money back")

    assert fields_of(result, "mode", "notice") == ("hybrid", None)
    assert texts(result["results"])[0] == REFUNDS


def test_search_by_meaning_keeps_to_the_scope_and_the_filters(acme, globex, local):
    for api in (acme.sales, globex.support, acme.support.start(subject="ann")):
        api.save(REFUNDS)
    acme.support.save("Reimburse within a week.")
    acme.support.save(OTHERS[0], kind="skill")
    run_jobs()

    assert found(acme.support, "giving money back", limit=1) == ["Reimburse within a week."]
    assert found(acme.support, "giving money back", kind=["skill"]) == [OTHERS[0]]


def test_search_by_meaning_follows_edits_and_deletions(acme, local):
    note = fill(acme.support)
    ok(acme.support.patch(at(note), text="The guard dog bites."))
    run_jobs()

    assert found(acme.support, "a dangerous animal")[0] == "The guard dog bites."
    ok(acme.support.delete(at(note)))
    assert set(found(acme.support, "a dangerous animal")) <= set(OTHERS)


def test_a_note_with_no_vector_yet_leads_on_its_keyword(acme, local):
    fill(acme.support)
    acme.support.save("The forklift needs charging.")

    assert pending(acme) == 1
    assert found(acme.support, "forklift")[0] == "The forklift needs charging."


def test_context_picks_what_matches_the_work_by_meaning(acme, local):
    acme.support.save(REFUNDS, importance=0)
    fill(acme.support)
    one_note = {"max_chars": 260}

    assert REFUNDS not in acme.support.context(**one_note)["text"]
    assert REFUNDS in acme.support.context(work="give a customer money back", **one_note)["text"]


def test_a_save_works_with_the_model_embedder_and_workers_all_down(acme, remote):
    text = "Bay 4 is for returns."
    remote.refuse("input", "messages")

    assert acme.support.start().save(text)["text"] == text

    assert remote.requests == []
    result = search(acme.support, "returns")
    assert (result["mode"], texts(result["results"])) == ("keyword", [text])
    assert result["notice"]
    assert text in acme.support.context(work="returns")["text"]
    assert pending(acme) == 1

    remote.refused.clear()
    embedders._embedders.clear()  # As a worker that starts afresh.
    run_jobs()
    assert pending(acme) == 0
    assert search(acme.support, "returns")["mode"] == "hybrid"


def test_embedding_that_failed_resumes_unaided(acme, remote):
    remote.refuse("input")
    fill(acme.support)
    assert fields_of(ok(acme.support.get("status")), "pending_embeddings", "stuck_jobs") == (4, 1)

    remote.refused.clear()
    embedders._embedders.clear()
    with later(minutes=10):
        run_jobs()

    assert fields_of(ok(acme.support.get("status")), "pending_embeddings", "stuck_jobs") == (0, 0)


def test_search_keeps_working_while_a_new_model_embeds_again(acme, remote, settings):
    fill(acme.support)
    settings.MINUTEBOOK_EMBEDDINGS, remote.dimensions = "openai:large", 96

    assert pending(acme) == 4
    assert found(acme.support, "refunds") == [REFUNDS]
    run_jobs()
    assert pending(acme) == 0
    assert found(acme.support, "refunds")[0] == REFUNDS
