import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest
from django.core.exceptions import ImproperlyConfigured

from memory.search import embedders
from memory.search.embedders import EmbedderUnavailable, embed_passages, embed_query, remote
from memory.search.inference import loader
from tests.loopback import LoopbackServer
from tests.running import wait_for
from tests.scripted_model import ScriptedModel


def similarity(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


@pytest.fixture
def local(settings):
    settings.MINUTEBOOK_EMBEDDINGS = "local"


@pytest.fixture
def unloaded(local, monkeypatch):
    monkeypatch.setattr(embedders, "_embedders", {})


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
    [
        ("local", "Xenova/all-MiniLM-L6-v2"),
        ("multilingual", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        ("off", None),
        ("openai:small", "openai:small"),
    ],
)
def test_the_setting_names_the_model(settings, choice, name):
    settings.MINUTEBOOK_EMBEDDINGS = choice
    assert embedders.model_name() == name


@pytest.mark.parametrize("choice", ["on", "openai:", "openai", "folder:"])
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
        apart = pool.map(lambda text: embed_passages([text])[0], texts)
        for alone, batched in zip(apart, together, strict=True):
            assert similarity(alone, batched) == pytest.approx(1, abs=1e-4)
        assert [*pool.map(embed_query, texts)] == [*map(embed_query, texts)]


def test_a_query_in_int8_is_near_its_passage(local):
    [passage] = embed_passages([text := "Which bay takes the returns on a Friday?"])
    assert similarity(embed_query(text), passage) > 0.98


@pytest.mark.parametrize("network", ["refuses", "hangs"])
def test_a_machine_with_only_the_full_model_searches_at_once(local, monkeypatch, network):
    def download(*_):
        given_up.wait(30 if network == "hangs" else 0)
        raise OSError("No network.")

    given_up = threading.Event()
    [passage] = embed_passages([text := "Which bay takes the returns?"])
    monkeypatch.setattr(embedders, "_embedders", {})
    cached = huggingface_hub.try_to_load_from_cache
    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache",
        lambda repository, name: None if "quantized" in name else cached(repository, name),
    )
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    embedders.warm_up()

    assert similarity(embed_query(text), passage) == pytest.approx(1, abs=1e-4)
    given_up.set()


def refusal_of_query():
    try:
        embed_query("returns")
    except EmbedderUnavailable as error:
        return str(error)
    return ""


def test_the_local_model_reads_256_tokens(local):
    a, b, c, d = embed_passages(["box " * n + end for n in (200, 260) for end in ("cat", "tax")])
    assert a != pytest.approx(b, abs=1e-5)
    assert c == pytest.approx(d, abs=1e-5)


def test_a_query_starts_one_download_and_does_not_wait_for_it(unloaded, monkeypatch):
    release, downloads = threading.Event(), []

    def download(repository, name):
        downloads.append(name)
        release.wait(30)
        raise OSError("No network.")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *args: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    for _ in range(3):
        with pytest.raises(EmbedderUnavailable, match="still being downloaded"):
            embed_query("returns")
    release.set()
    wait_for(lambda: "couldn't be downloaded" in refusal_of_query())
    assert len(downloads) == 1
    with pytest.raises(EmbedderUnavailable, match="couldn't be downloaded"):
        embed_passages(["returns"])


def test_a_missing_onnxruntime_is_named(unloaded, monkeypatch):
    for module in ("embedders.sentence_model", "inference.network"):
        monkeypatch.delitem(sys.modules, f"memory.search.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EmbedderUnavailable, match="onnxruntime"):
        embed_passages(["returns"])


@pytest.mark.parametrize("keep", [False, True])
def test_an_idle_model_is_let_go_unless_it_is_to_be_kept(monkeypatch, keep):
    monkeypatch.setattr(loader, "IDLE_SECONDS", 0.01)
    before = set(threading.enumerate())
    models = loader.Loader("model", lambda fetch: object, keep=keep)
    first = models.wait()
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
    assert (models.wait() is first) == keep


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


def test_an_endpoint_that_refuses_encoding_format_is_asked_without_it(endpoint):
    endpoint.refuse("encoding_format", "dimensions")
    assert embed_query("returns")
    endpoint.requests.clear()
    assert all(embed_passages(["a", "b"]))
    assert len(endpoint.requests) == 1

    embedders._embedders.clear()
    assert all(embed_passages(["a", "b"]))


def refuse_word(endpoint, word, response):
    usual = endpoint._embeddings
    endpoint._embeddings = lambda texts: response if word in str(texts) else usual(texts)


@pytest.mark.parametrize(
    "response",
    [*((status, {}, {}) for status in (400, 403, 500)), (200, {"data": [{"embedding": [0]}]}, {})],
)
def test_a_text_that_is_always_refused_blocks_no_other(endpoint, response):
    texts = [f"note {n}" for n in range(12)]
    expected = embed_passages(texts)
    texts[5], expected[5] = "poison " * 30, None
    refuse_word(endpoint, "poison", response)
    assert embed_passages(texts) == expected
    assert embed_passages(["poison"]) == [None]


def test_a_refused_query_costs_the_next_one_nothing(endpoint):
    refuse_word(endpoint, "poison", (400, {}, {}))
    with pytest.raises(EmbedderUnavailable, match="refused this text"):
        embed_query("poison")
    assert embed_query("returns")


def test_a_passing_fault_neither_cuts_nor_drops_a_text(endpoint):
    text = " ".join(f"word{n}" for n in range(50))
    expected = embed_passages([text])
    endpoint.fail(500)
    assert embed_passages([text]) == expected


def test_no_text_is_blamed_when_the_endpoint_breaks_midway(endpoint):
    endpoint.fail(400)
    endpoint.raw({"data": [{"embedding": [1]}]})
    endpoint.fail(400, times=10)
    with pytest.raises(EmbedderUnavailable, match="400"):
        embed_passages(["note"])


def test_a_batch_that_took_too_long_is_smaller_the_next_time(endpoint, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(remote, "BATCH_SECONDS", 0.05)
        patch.setattr(endpoint._server, "respond", lambda request: request.trickle())
        with pytest.raises(EmbedderUnavailable, match="too long"):
            embed_passages(["early"] * 40)
    assert all(embed_passages(["late"] * 40))
    inputs = [request.body["input"] for request in endpoint.requests]
    assert next(len(batch) for batch in inputs if "late" in batch) == 10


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
    for _ in range(3):
        endpoint.raw(body)
    with pytest.raises(EmbedderUnavailable):
        embed_passages(["note"])


def test_an_error_gives_the_endpoints_words_without_secrets_or_the_text(endpoint, settings):
    settings.OPENAI_API_KEY = "plain-tulip-key"
    settings.OPENAI_BASE_URL = endpoint.url.replace("://", "://dana:walnut@") + "?code=falcon"
    endpoint.fail(401, "Unknown plain-tulip-key or walnut or falcon for Okafor")

    with pytest.raises(EmbedderUnavailable) as failure:
        embed_query("Okafor")
    assert str(failure.value) == (
        "The embedding endpoint answered HTTP 401. "
        "It said: “Unknown [redacted] or [redacted] or [redacted] for …”"
    )
    # The next search may be another company's.
    assert refusal_of_query() == "The embedding endpoint answered HTTP 401."


@pytest.mark.parametrize("status", [200, 400])
def test_an_endpoint_that_refuses_every_text_is_quoted(endpoint, status):
    for _ in range(3):
        endpoint.raw({"error": {"message": "Pull the model first."}}, status=status)

    with pytest.raises(EmbedderUnavailable, match="It said: “Pull the model first"):
        embed_passages(["note"])


def test_queries_skip_a_failed_endpoint_for_a_while(endpoint, monkeypatch):
    endpoint.fail(503)
    for _ in range(2):
        with pytest.raises(EmbedderUnavailable, match="503"):
            embed_query("returns")
    assert len(endpoint.requests) == 1
    monkeypatch.setattr("memory.search.inference.availability.monotonic", lambda: math.inf)
    assert embed_query("returns")


def test_a_query_gives_up_on_a_silent_endpoint(endpoint, settings, monkeypatch):
    monkeypatch.setattr(remote, "QUERY_SECONDS", 0.1)
    with LoopbackServer(lambda request: request.server.stopping.wait()) as server:
        settings.OPENAI_BASE_URL = server.url
        with pytest.raises(EmbedderUnavailable, match="too long"):
            embed_query("returns")


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow: a"])
def test_a_query_hangs_up_on_a_dripping_endpoint(endpoint, settings, monkeypatch, start):
    hung_up = threading.Event()

    def drip(request):
        try:
            request.trickle(start)
        finally:
            hung_up.set()

    monkeypatch.setattr(remote, "QUERY_SECONDS", 0.5)
    with LoopbackServer(drip) as server:
        settings.OPENAI_BASE_URL = server.url
        embedders.warm_up()
        with pytest.raises(EmbedderUnavailable, match="too long"):
            embed_query("returns")
        assert hung_up.wait(10)


def test_a_stopped_endpoint_is_reported(endpoint, settings):
    with LoopbackServer(None) as server:
        settings.OPENAI_BASE_URL = server.url
    with pytest.raises(EmbedderUnavailable, match="couldn't be reached"):
        embed_query("returns")


def test_an_unusable_proxy_setting_is_named_and_stops_no_start(endpoint, monkeypatch):
    monkeypatch.setenv("http_proxy", endpoint.url.replace("http:", "odd:"))
    embedders.warm_up()
    with pytest.raises(EmbedderUnavailable, match="proxy"):
        embed_query("returns")


@pytest.mark.parametrize("path", ["", "/", "/embeddings"])
def test_an_azure_address_keeps_its_query(endpoint, settings, path):
    settings.OPENAI_BASE_URL = f"{endpoint.url}{path}?api-version=2024-10-21"
    settings.OPENAI_API_KEY = "azure-key"
    assert embed_query("tea")
    assert endpoint.requests[0].path == "/v1/embeddings?api-version=2024-10-21"
    assert endpoint.requests[0].headers["api-key"] == "azure-key"


def test_an_azure_key_does_not_follow_a_redirect(endpoint, settings):
    settings.OPENAI_BASE_URL = f"{endpoint.url}?api-version=2024-10-21"
    settings.OPENAI_API_KEY = "azure-key"
    with ScriptedModel() as other, pytest.raises(EmbedderUnavailable, match="307"):
        endpoint.raw(b"", status=307, headers={"Location": f"{other.url}/embeddings"})
        embed_query("tea")
    assert other.requests == []


def test_a_key_that_cant_be_sent_is_named_but_not_quoted(endpoint, settings):
    settings.OPENAI_API_KEY = "sécret"
    with pytest.raises(EmbedderUnavailable, match=r"^The key for the embedding endpoint [\w ]+\.$"):
        embed_query("returns")
