import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from memory.search import embedders
from memory.search.embedders import EmbedderUnavailable, embed_passages, embed_query, remote
from memory.search.embedders.local import LocalEmbedder
from tests.loopback import LoopbackServer
from tests.scripted_model import ScriptedModel


def similarity(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


@pytest.fixture
def local(settings):
    settings.MINUTEBOOK_EMBEDDINGS = "local"


@pytest.fixture
def endpoint(settings, monkeypatch):
    monkeypatch.setattr(embedders, "_embedders", {})
    with ScriptedModel() as model:
        settings.MINUTEBOOK_EMBEDDINGS = "openai:nomic:v1"
        settings.OPENAI_BASE_URL = model.url
        settings.OPENAI_API_KEY = ""
        yield model


@pytest.mark.parametrize(
    ("choice", "name"),
    [("local", "Xenova/all-MiniLM-L6-v2"), ("off", None), ("openai:small", "openai:small")],
)
def test_the_setting_names_the_model(settings, choice, name):
    settings.MINUTEBOOK_EMBEDDINGS = choice
    assert embedders.model_name() == name


@pytest.mark.parametrize("choice", ["on", "openai:", "openai"])
def test_an_unknown_setting_is_refused(settings, choice):
    settings.MINUTEBOOK_EMBEDDINGS = choice
    with pytest.raises(ImproperlyConfigured):
        embedders.model_name()


def test_nothing_is_embedded_when_embeddings_are_off(settings):
    settings.MINUTEBOOK_EMBEDDINGS = "off"
    embedders.warm_up()
    with pytest.raises(EmbedderUnavailable):
        embed_query("returns")


def test_the_local_model_matches_by_meaning(local):
    refunds, parking = embed_passages(["Refunds need approval.", "Park behind the depot."])
    query = embed_query("giving money back")
    assert similarity(query, refunds) > similarity(query, parking) + 0.1


def test_a_vector_is_the_same_alone_in_a_batch_or_in_a_thread(local):
    texts = ["A long note. " * 5000, "", "done \ud83d\0", "仓库", "Bay 4 is for returns."]
    together = embed_passages(texts)
    with ThreadPoolExecutor(4) as pool:
        for alone, batched in zip(pool.map(embed_query, texts), together, strict=True):
            assert similarity(alone, batched) == pytest.approx(1, abs=1e-4)


def test_the_local_model_reads_256_tokens(local):
    a, b, c, d = embed_passages(["box " * n + end for n in (200, 260) for end in ("cat", "tax")])
    assert a != pytest.approx(b, abs=1e-5)
    assert c == pytest.approx(d, abs=1e-5)


def test_a_query_starts_one_download_and_does_not_wait_for_it(monkeypatch):
    release, downloads = threading.Event(), []

    def download(repository, name):
        downloads.append(name)
        release.wait(30)
        raise OSError("No network.")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *args: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    embedder = LocalEmbedder()
    for _ in range(3):
        with pytest.raises(EmbedderUnavailable, match="still being downloaded"):
            embedder.embed_query("returns")
    release.set()
    with pytest.raises(EmbedderUnavailable, match="couldn't be downloaded"):
        embedder.embed_passages(["returns"])
    with pytest.raises(EmbedderUnavailable, match="couldn't be downloaded"):
        embedder.embed_query("returns")
    assert len(downloads) == 1


def test_a_missing_onnxruntime_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EmbedderUnavailable, match="onnxruntime"):
        LocalEmbedder().embed_passages(["returns"])


def test_remote_vectors_are_asked_for_as_floats_and_scaled_to_one(endpoint):
    endpoint.refuse("dimensions")
    assert math.hypot(*embed_query("bay four returns")) == pytest.approx(1)
    assert endpoint.requests[0].body["encoding_format"] == "float"
    assert endpoint.requests[0].body["model"] == "nomic:v1"


def test_everything_is_embedded_in_order_despite_the_endpoints_limits(endpoint):
    texts = [f"note {n}" for n in range(40)]
    texts[7] = "long " * 1000
    expected = embed_passages(texts)
    endpoint.max_batch, endpoint.max_input_length = 10, 500
    for vector, wanted in zip(embed_passages(texts), expected, strict=True):
        assert similarity(vector, wanted) > 0.99


def test_an_endpoint_that_refuses_everything_is_given_up(endpoint):
    endpoint.refuse("model")
    with pytest.raises(EmbedderUnavailable, match="400"):
        embed_passages(["note"] * 500)
    assert len(endpoint.requests) < 10


@pytest.mark.parametrize(
    "body",
    [b"<html>", [], {"data": []}, *({"data": [{"embedding": v}]} for v in ("AA==", [0], [1e999]))],
)
def test_a_malformed_answer_is_a_failure(endpoint, body):
    endpoint.raw(body)
    with pytest.raises(EmbedderUnavailable):
        embed_passages(["note"])


def test_queries_skip_a_failed_endpoint_for_a_while(endpoint, monkeypatch):
    endpoint.fail(503)
    for _ in range(2):
        with pytest.raises(EmbedderUnavailable, match="503"):
            embed_query("returns")
    assert len(endpoint.requests) == 1
    monkeypatch.setattr("memory.search.embedders.availability.monotonic", lambda: math.inf)
    assert embed_query("returns")


def test_a_query_gives_up_on_a_silent_endpoint(endpoint, settings, monkeypatch):
    monkeypatch.setattr(remote, "QUERY_SECONDS", 0.1)
    with LoopbackServer(lambda request: request.server.stopping.wait()) as server:
        settings.OPENAI_BASE_URL = server.url
        with pytest.raises(EmbedderUnavailable, match="too long"):
            embed_query("returns")
