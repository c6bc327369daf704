import json
import math
import threading
from contextlib import ExitStack

import pytest
from django.core.exceptions import ImproperlyConfigured

from memory.search import rerankers
from memory.search.rerankers import RerankerUnavailable, local, remote, score
from tests.loopback import LoopbackServer


@pytest.fixture(autouse=True)
def afresh(monkeypatch):
    monkeypatch.setattr(rerankers, "_rerankers", {})


@pytest.fixture
def serve(settings):
    """Starts an endpoint that calls `respond(handler, body)`, and gives the bodies that it gets."""

    def start(respond):
        bodies = []

        def record(handler):
            bodies.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
            respond(handler, bodies[-1])

        settings.MINUTEBOOK_RERANKER = servers.enter_context(LoopbackServer(record)).url + "/rerank"
        return bodies

    with ExitStack() as servers:
        yield start


def ranked(texts, field):
    """Each text is its own score. Servers send the best first."""
    items = [{"index": index, field: float(text)} for index, text in enumerate(texts)]
    return sorted(items, key=lambda item: -item[field])


def cohere(handler, body):
    results = ranked(body["documents"], "relevance_score")[: body["top_n"]]
    handler.send(200, json.dumps({"results": results}).encode())


def tei(handler, body):
    if "texts" not in body or len(body["texts"]) > 32:
        handler.send(422)
    else:
        handler.send(200, json.dumps(ranked(body["texts"], "score")).encode())


@pytest.mark.parametrize(
    ("choice", "name"),
    [
        ("local", "cross-encoder/ms-marco-MiniLM-L6-v2"),
        ("off", None),
        ("folder:models/ranker", "folder"),
        ("https://rerank.invalid/v1/rerank", "endpoint"),
    ],
)
def test_the_setting_names_the_reranker_and_loads_nothing(settings, choice, name):
    settings.MINUTEBOOK_RERANKER = choice
    assert rerankers.name() == name
    assert not rerankers._rerankers


@pytest.mark.parametrize("choice", ["on", "folder:", "http://", "http://[", "http://a.invalid:x"])
def test_an_unknown_setting_is_refused(settings, choice):
    settings.MINUTEBOOK_RERANKER = choice
    with pytest.raises(ImproperlyConfigured, match="MINUTEBOOK_RERANKER"):
        rerankers.name()


def test_nothing_is_scored_when_reranking_is_off(settings):
    settings.MINUTEBOOK_RERANKER = "off"
    with pytest.raises(RerankerUnavailable, match="off"):
        score("returns", ["Bay 4"])


def test_the_local_model_scores_an_answer_highest_whatever_else_it_scores(settings, tmp_path):
    settings.MINUTEBOOK_MODEL_CACHE = tmp_path
    settings.MINUTEBOOK_RERANKER = "local"
    query = "Who approves refunds?"
    texts = ["Refunds are paid on Fridays.", "Dana approves all refunds.", "", "\ud83d\0 a " * 5000]
    rerankers.prepare()
    near, answer, *others = score(query, texts)
    assert answer > 0 > max(others)
    assert answer > near > max(others)
    assert score(query, texts[1:2]) == [answer]
    assert score(query, []) == []

    # The example on the model's card, with the scores that it gives for full precision.
    berlin = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert score("How many people live in Berlin?", berlin) == pytest.approx([8.61, -4.32], abs=0.4)


def test_a_search_stops_waiting_for_a_download_that_goes_on(settings, monkeypatch):
    release, downloads = threading.Event(), []

    def download(repository, name):
        downloads.append(name)
        release.wait(30)
        raise OSError("No network.")

    settings.MINUTEBOOK_RERANKER = "local"
    monkeypatch.setattr(local, "FIRST_WAIT_SECONDS", 0.05)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *args: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    for _ in range(3):
        with pytest.raises(RerankerUnavailable, match="still being downloaded"):
            score("returns", ["Bay 4"])
    release.set()
    with pytest.raises(RerankerUnavailable, match="couldn't be downloaded"):
        rerankers.prepare()
    with pytest.raises(RerankerUnavailable, match="couldn't be downloaded"):
        score("returns", ["Bay 4"])
    assert len(downloads) == 1


def test_an_endpoint_gets_the_model_and_key_and_its_scores_keep_their_order(serve, settings):
    seen = []

    def respond(handler, body):
        seen.append((handler.path, handler.headers["Authorization"], body["model"]))
        cohere(handler, body)

    serve(respond)
    settings.MINUTEBOOK_RERANKER_MODEL, settings.MINUTEBOOK_RERANKER_KEY = "bge", "key\n"
    assert score("returns", ["-3", "7.5", "0.5"]) == [-3, 7.5, 0.5]
    assert seen == [("/rerank", "Bearer key", "bge")]
    assert rerankers.name() == "bge"


def test_probabilities_become_log_odds(serve):
    serve(cohere)
    none, even, likely, sure = score("returns", ["0", "0.5", "0.9", "1"])
    assert (even, likely) == pytest.approx((0, math.log(9)))
    assert -math.inf < none < even < likely < sure < math.inf


def test_text_embeddings_inference_is_recognised_once(serve):
    bodies = serve(tei)
    for _ in range(2):
        assert score("returns", [str(n) for n in range(40)]) == list(range(40))
    assert ["documents" in body for body in bodies] == [True, False, False, False, False]


@pytest.mark.parametrize(
    "body",
    [
        b"<html>",
        b"7",
        b'{"results": []}',
        b'[{"index": 1, "score": 1}]',
        b'[{"index": 0, "score": NaN}]',
        b'[{"index": 0, "score": null}]',
    ],
)
def test_a_malformed_answer_is_a_failure(serve, body):
    serve(lambda handler, _: handler.send(200, body))
    with pytest.raises(RerankerUnavailable):
        score("returns", ["Bay 4"])


@pytest.mark.parametrize(("status", "requests"), [(503, 1), (401, 1), (400, 2)])
def test_a_failed_endpoint_is_skipped_unless_it_refused_that_search(serve, status, requests):
    bodies = serve(lambda handler, _: handler.send(status))
    for _ in range(2):
        with pytest.raises(RerankerUnavailable, match=rf"^[\w ]+ HTTP {status}\.$"):
            score("returns", ["Bay 4"])
    assert len(bodies) == requests


def test_an_error_gives_the_endpoints_words_without_the_query_or_the_texts(serve):
    said = {"message": "Could not score Okafor against Leeds"}
    serve(lambda handler, _: handler.send(503, json.dumps(said).encode()))

    with pytest.raises(RerankerUnavailable, match=r"It said: “Could not score … against …”$"):
        score("Okafor", ["Leeds"])
    # The next search may be another company's.
    with pytest.raises(RerankerUnavailable, match=r"503\.$"):
        score("returns", ["Bay 4"])


def test_texts_that_are_too_long_for_the_endpoint_are_cut(serve):
    def respond(handler, body):
        return handler.send(500) if len(body["documents"][0]) > 500 else cohere(handler, body)

    serve(respond)
    assert score("returns", ["7." + "0" * 2000, "2"]) == [7, 2]


def test_preparing_tries_the_endpoint(serve):
    serve(lambda handler, _: handler.send(401))
    with pytest.raises(RerankerUnavailable, match="401"):
        rerankers.prepare()


def test_a_search_gives_up_on_a_dripping_endpoint(serve, monkeypatch):
    monkeypatch.setattr(remote, "SCORE_SECONDS", 0.1)
    serve(lambda handler, _: handler.trickle())
    with pytest.raises(RerankerUnavailable, match="too long"):
        score("returns", ["Bay 4"])


def test_an_azure_address_keeps_its_query(serve, settings):
    asked = []

    def respond(handler, body):
        asked.append((handler.path, handler.headers["api-key"]))
        cohere(handler, body)

    serve(respond)
    settings.MINUTEBOOK_RERANKER += "?api-version=2024-05-01-preview"
    settings.MINUTEBOOK_RERANKER_KEY = "azure-key"
    assert score("tea", ["2", "3"]) == [2, 3]
    assert asked == [("/rerank?api-version=2024-05-01-preview", "azure-key")]
