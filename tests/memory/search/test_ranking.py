"""One ranking over every type, and the signals that go into it."""

import json
from datetime import UTC, datetime

import pytest

from governance.actions.company import companies
from memory.search import rerankers
from tests.cast import ok, run_jobs
from tests.items.steps import each, say, turn, write
from tests.loopback import LoopbackServer
from tests.memory.search.steps import hits, search, stock
from tests.steps import fields_of, found, now, texts

TYPES = ["note", "document", "message", "task", "profile"]
QUESTION, ANSWER = "Which carrier takes the pallets?", "Nordfrakt, since spring."


def said(api, query, **options):
    return found(api, query, types=["message"], **options)


def one_of_each(acme):
    session = acme.support.start()
    session.save("Pallet note", kind="skill", tags=["yard"], entities=["Dana"])
    write(session, "topics/yard.md", "Pallet document")
    middle = now()
    say(session, turn("Pallet message", speaker="Dana"))
    ok(acme.support.post("tasks", title="Pallet task"))
    ok(acme.manager.api.patch("company/profile", brand_voice="Pallet profile"))
    return middle


def test_every_filter_narrows_one_ranking_of_all_types(acme, globex):
    middle = one_of_each(acme)
    one_of_each(globex)
    cases = [
        ({}, TYPES),
        *(({"types": [name]}, [name]) for name in TYPES),
        ({"types": ["episode", "source"]}, []),
        ({"kind": ["skill"]}, ["note"]),
        ({"tag": ["yard"]}, ["note"]),
        ({"entity": ["Dana"]}, ["note"]),
        ({"trust": ["trusted"]}, ["profile"]),
        ({"trust": ["unchecked"]}, ["task"]),
        ({"origin": ["person"]}, ["profile"]),
        ({"until": middle}, ["note", "document"]),
        ({"since": middle}, ["message", "task", "profile"]),
    ]

    for filters, expected in cases:
        results = hits(acme.support, "pallet", **{"types": TYPES} | filters)

        assert sorted(each(results, "type")) == sorted(expected), filters
        assert each(results, "score") == sorted(each(results, "score"), reverse=True)
        assert all(hit["trust"] and hit["origin"] for hit in results)
    assert each(hits(acme.sales, "pallet", types=TYPES), "type") == ["profile"]
    for name in TYPES:
        assert hits(acme.support, f"pallet {name}", types=TYPES)[0]["type"] == name


def test_project_and_subject_add_to_an_agents_search_and_narrow_a_persons(acme):
    places = {"general": {}, "shop": {"project": "webshop"}, "ann": {"subject": "ann"}}
    for word, place in places.items():
        session = acme.support.start(**place)
        write(session, f"topics/{word}.md", f"Pallet {word}")
        ok(session.post("tasks", title=f"Pallet {word}"))
        say(session, turn(f"Pallet {word}", "assistant"))

    def seen(api, **place):
        return sorted(text.split()[1] for text in found(api, "pallet", types=TYPES, **place))

    assert seen(acme.support) == ["general"] * 3
    assert seen(acme.admin.api) == sorted([*places] * 3)
    for word in ("shop", "ann"):
        assert seen(acme.support, **places[word]) == sorted(["general", word] * 3)
        assert seen(acme.admin.api, **places[word]) == [word] * 3


def test_a_long_document_is_one_hit_by_its_best_passage(acme):
    parts = [f"Pallet row {n}. " + "Nothing else is here. " * 40 for n in range(4)]
    parts[2] = "Pallet wrap is blue. " + "It is kept dry. " * 50
    write(acme.support.start(), "topics/yard.md", "\n\n".join(parts))

    [hit] = hits(acme.support, "pallet wrap")

    assert "Pallet wrap is blue." in hit["snippet"]
    assert "row 0" not in hit["text"]


def test_an_answer_is_found_through_its_question_but_never_across_sessions(acme):
    first, second = acme.support.start(), acme.support.start()
    say(first, "Hello.", "One.", "Two.", QUESTION)
    say(second, "Other.", "Talk.", "Entirely.", "Here.", "Too.")
    say(first, turn(ANSWER, "assistant"), "Three.", "Four.")

    results = hits(acme.support, "carrier for pallets", types=["message"])

    assert texts(results)[:2] == [QUESTION, ANSWER]
    assert set(each(results, "session")) == {first.session}
    assert not {"Hello.", "Four."} & set(texts(results))
    assert results[1]["explain"]["matched"] == []
    assert results[1]["explain"]["parts"]["neighbours"] > 0


def test_a_neighbour_is_never_a_message_that_the_reader_may_not_have(acme):
    say(acme.support.start(), QUESTION, turn(ANSWER, outside=True))
    say(acme.sales.start(), QUESTION, "For sales only.")
    say(acme.support.start(subject="ann"), QUESTION, turn("For Ann only.", "assistant"))

    assert said(acme.support, "carrier") == [QUESTION]
    assert said(acme.support, "Nordfrakt") == []
    assert said(acme.support.start(subject="bob"), "carrier") == [QUESTION, ANSWER]


def test_naming_a_speaker_puts_their_words_above_words_about_them(acme):
    say(acme.support.start(), turn("The boiler leaks, Omar.", speaker="Dana"))
    say(acme.support.start(), turn("The boiler leaks, Dana.", speaker="Omar"))

    for name in ("Dana", "Omar"):
        best = hits(acme.support, f"What did {name} say of the boiler?", types=["message"])[0]
        assert best["speaker"] == name


def test_a_time_in_the_query_counts_from_now_in_the_companys_time_zone(acme):
    # In Auckland these fall on 9, 10 and 11 March, and it is now the 11th.
    times = {"ninth": "03-09T05:00", "tenth": "03-09T20:00", "eleventh": "03-10T12:00"}
    for word, at in {"january": "01-15T00:00", **times}.items():
        say(acme.support.start(), turn(f"Delivery {word}", at=f"2025-{at}:00Z"))
    asked = {"types": ["message"], "now": "2025-03-10T20:00:00Z", "explain": True}

    def read(query):
        result = search(acme.support, query, **asked)
        return result["explain"]["period"]["spans"][0], texts(result["results"])

    assert read("delivery yesterday")[0] == ["2025-03-09", "2025-03-09"]
    companies.update(actor=acme.admin.actor, fields={"time_zone": "Pacific/Auckland"})
    span, order = read("delivery yesterday")
    assert (span, order[0], len(order)) == (["2025-03-10", "2025-03-10"], "Delivery tenth", 4)
    assert read("delivery in January")[1][0] == "Delivery january"
    assert read("what happened on 9 March?")[1][0] == "Delivery ninth"


def test_odd_dates_give_results_or_a_400(acme):
    stock(acme, ["Pallet"])
    companies.update(actor=acme.admin.actor, fields={"time_zone": "Pacific/Kiritimati"})
    moments = ["0001-01-01", "1000-01-01", "1900-01-01", "9000-06-30", "9999-12-31"]

    for moment in (f"{day}T23:59:59Z" for day in moments):
        for words in ("999 years ago", "past 999 years", "this year", "29 feb"):
            response = acme.support.post("search", query=f"pallet {words}", now=moment)
            if response.status_code != 400:
                assert texts(ok(response)["results"]) == ["Pallet"], (moment, words)
        response = acme.support.post("search", query="pallet", since=moment, until=moment)
        assert response.status_code == 400 or ok(response)["results"] == []


def test_explain_gives_parts_that_sum_to_the_score_and_changes_no_rank(acme, embedder):
    one_of_each(acme)
    say(acme.support.start(), QUESTION, ANSWER)
    run_jobs()
    query = "Dana's pallet today"

    plain = search(acme.support, query, types=TYPES)
    explained = search(acme.support, query, types=TYPES, explain=True)

    assert "explain" not in plain.keys() | plain["results"][0].keys()
    assert each(plain["results"], "id") == each(explained["results"], "id")
    assert {"dana", "pallet"} <= set(explained["explain"]["terms"])
    used = set()
    for hit in explained["results"]:
        parts = hit["explain"]["parts"]
        assert sum(parts.values()) == pytest.approx(hit["score"])
        assert 0 <= hit["score"] <= 1 + 1e-9
        assert ("pallet" in hit["explain"]["matched"]) == ("pallet" in hit["text"].lower())
        assert hit["explain"]["similarity"] is not None
        used |= {name for name in parts if parts[name]}
    assert used == {"keyword", "meaning", "neighbours", "coverage", "named", "time", "phrasing"}


def test_a_row_without_its_vector_leads_many_that_match_less_well(acme, embedder):
    stock(acme, [f"Forklift {n}" for n in range(60)] + [f"Battery {n}" for n in range(60)])
    run_jobs()
    stock(acme, ["Forklift battery"], newest=datetime(2020, 1, 1, tzinfo=UTC))

    best = hits(acme.support, "forklift battery")[0]

    assert (best["text"], best["explain"]["similarity"]) == ("Forklift battery", None)


def prefer_the_shed(handler):
    body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
    results = [
        {"index": index, "relevance_score": 0.999 if "shed" in text else 0.001}
        for index, text in enumerate(body["documents"])
    ]
    handler.send(200, json.dumps({"results": results}).encode())


def test_rerank_lifts_a_hit_from_below_the_limit_or_falls_back_and_says_so(
    acme, settings, monkeypatch
):
    monkeypatch.setattr(rerankers, "_rerankers", {})
    stock(acme, ["Pallet one", "Pallet two", "Pallet six", "Pallet shed"])
    asked = {"limit": 2, "rerank": True, "explain": True}

    with LoopbackServer(prefer_the_shed) as server:
        settings.MINUTEBOOK_RERANKER = f"{server.url}/rerank"
        plain = search(acme.support, "pallet", limit=2)
        result = search(acme.support, "pallet", **asked)
        assert search(acme.support, "nothing", **asked)["results"] == []

    assert (plain["reranked"], result["reranked"]) == (False, True)
    assert texts(result["results"]) == ["Pallet shed", "Pallet one"]
    best = result["results"][0]
    assert best["explain"]["parts"]["rerank"] > 0
    assert sum(best["explain"]["parts"].values()) == pytest.approx(best["score"])
    for settings.MINUTEBOOK_RERANKER in (f"{server.url}/rerank", "off"):
        result = search(acme.support, "pallet", **asked)
        assert fields_of(result, "reranked", "mode") == (False, "keyword")
        assert texts(result["results"]) == texts(plain["results"])
        assert "weren't reranked" in result["notice"]
        assert "keyword matches only" in result["notice"]
