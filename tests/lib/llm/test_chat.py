import traceback

import pytest

from governance.llm import chat
from governance.llm.chat import BadReply, Endpoint, ModelFailure
from tests.loopback import LoopbackServer
from tests.scripted_model import ScriptedModel, skip_pauses

KEY = "test-" + "key-1234"
SCHEMA = {"type": "object", "properties": {"lesson": {"type": "string"}}}
GOOD = {"lesson": "税込で書く"}


@pytest.fixture
def model():
    with ScriptedModel() as model:
        model.answer = lambda body: GOOD
        yield model


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    return skip_pauses(monkeypatch)


def parse(reply):
    if "lesson" not in reply:
        raise BadReply(f"{reply} has no lesson.")
    return reply


def ask(url, *, key=KEY, from_operator=True, usage=None, schema=SCHEMA, **options):
    usage = [] if usage is None else usage
    return chat.ask(
        Endpoint("small", url, key, from_operator),
        system="Draft a lesson.",
        user="Add the tax.",
        schema_name="lesson",
        schema=schema,
        parse=parse,
        on_usage=lambda *tokens: usage.append(tokens),
        **options,
    )


def failure(url, **options):
    with pytest.raises(ModelFailure) as caught:
        ask(url, **options)
    return caught.value


def test_a_reply_is_asked_for_by_schema_and_metered(model):
    usage = []
    assert ask(model.url, usage=usage) == GOOD
    [request] = model.requests
    assert request.body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert usage == [(100, 20)]


@pytest.mark.parametrize("reported", [None, {"prompt_tokens": "many", "completion_tokens": -1}])
def test_missing_usage_is_estimated(model, reported):
    usage = []
    model.reply(GOOD, usage=reported)
    ask(model.url, usage=usage)
    assert min(usage[0]) > 0


def test_nothing_from_the_environment_reaches_an_endpoint(model, monkeypatch):
    for name in ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]:
        monkeypatch.setenv(f"OPENAI_{name}", "operators-own")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: operators-own")
    assert ask(model.url, key="") == GOOD
    assert "operators-own" not in str(model.requests)
    assert "authorization" not in model.requests[0].headers


@pytest.mark.parametrize(
    "refused",
    [
        ["max_tokens"],
        ["max_completion_tokens"],
        ["temperature"],
        ["response_format"],
        ["max_tokens", "max_completion_tokens", "temperature", "response_format"],
    ],
)
def test_only_refused_parameters_are_dropped(model, refused):
    model.refuse(*refused)
    assert ask(model.url) == GOOD
    last = model.requests[-1]
    assert ("temperature" in last.body) == ("temperature" not in refused)
    assert ("response_format" in last.body) == ("response_format" not in refused)
    assert (last.body.get("max_completion_tokens") == 2000) == (refused == ["max_tokens"])


def test_a_broken_rule_is_told_to_the_model(model):
    model.reply({"moral": "x"})
    assert ask(model.url) == GOOD
    assert "has no lesson" in model.requests[1].prompt


def test_an_endpoint_that_ignores_response_format_is_paid_once(model):
    model.answer = lambda body: GOOD if '"lesson":{' in body["messages"][0]["content"] else "Sure!"
    assert ask(model.url) == GOOD
    assert len(model.requests) == 1


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_an_azure_address_keeps_its_query_and_gets_the_key_as_azure_reads_it(model, path):
    assert ask(f"{model.url}{path}?api-version=2024-10-21") == GOOD
    [request] = model.requests
    assert request.path == "/v1/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY


@pytest.mark.parametrize(
    ("reported", "metered"),
    [
        ({"prompt_tokens": 900, "completion_tokens": 50, "total_tokens": 3000}, (900, 2100)),
        ({"prompt_tokens": 900, "total_tokens": 3000}, (900, 2100)),
        ({"completion_tokens": 50, "total_tokens": 3000}, (2950, 50)),
        ({"prompt_tokens": 900, "completion_tokens": 50, "total_tokens": 900}, (900, 50)),
    ],
)
def test_tokens_that_show_only_in_the_total_are_metered(model, reported, metered):
    usage = []
    model.reply(GOOD, usage=reported)
    ask(model.url, usage=usage)
    assert usage == [metered]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda model: model.reply(None), "empty"),
        (lambda model: model.reply({"marzipan": 1}), "rules"),
        (lambda model: model.raw(b"<html>marzipan\xff"), "base URL"),
        (lambda model: model.raw({"choices": "marzipan", "usage": []}), "base URL"),
        (lambda model: model.raw([]), "base URL"),
    ],
)
def test_three_bad_replies_are_metered_and_fail_for_good(model, script, cause):
    usage = []
    for _ in range(3):
        script(model)
    error = failure(model.url, usage=usage)
    assert cause in str(error)
    assert "marzipan" not in str(error)
    assert not error.retryable
    assert len(usage) == len(model.requests) == 3


@pytest.mark.parametrize(
    ("choice", "quoted"),
    [
        ({"finish_reason": "content_filter"}, ""),
        ({"message": {"content": None, "refusal": "Sorry, I can't."}}, "Sorry, I can't."),
    ],
)
def test_a_refusal_of_the_content_is_paid_for_once(model, choice, quoted):
    usage = []
    model.raw({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 2}})
    error = failure(model.url, usage=usage)
    assert "because of what the text says" in str(error) and quoted in str(error)
    assert usage == [(9, 2)] and not (error.retryable or error.blames_settings)


@pytest.mark.parametrize("is_public", [False, True])
def test_an_unusable_reply_is_quoted_only_if_the_question_holds_no_memory(model, is_public):
    model.answer = lambda body: "Hello there!"
    assert ("Hello there!" in str(failure(model.url, is_public=is_public))) is is_public


def test_retry_after_is_honoured(model, pauses):
    model.fail(429, retry_after="7")
    assert ask(model.url) == GOOD
    assert pauses == [pytest.approx(7, abs=1)]


def test_a_long_retry_after_is_left_to_the_queue(model, pauses):
    model.fail(429, retry_after=3600)
    assert failure(model.url).retryable
    assert pauses == []


@pytest.mark.parametrize(
    ("status", "tries"), [(429, 3), (500, 3), (503, 3), (400, 1), (401, 1), (404, 1)]
)
def test_an_error_is_retried_only_if_it_may_pass_and_never_shows_the_key(model, status, tries):
    model.fail(status, f"Bad key {KEY}", times=5)
    error = failure(model.url)
    assert (len(model.requests), error.retryable) == (tries, tries > 1)
    assert str(status) in str(error)
    assert KEY not in "".join(traceback.format_exception(error))


def test_a_dropped_connection_is_retryable():
    with LoopbackServer(lambda request: None) as server:
        assert failure(server.url).retryable


def test_a_reply_that_never_ends_times_out(monkeypatch):
    monkeypatch.setattr(chat, "MAX_SECONDS", 0.3)
    with LoopbackServer(lambda request: request.trickle()) as server:
        error = failure(server.url)
    assert error.retryable
    assert "too long" in str(error)


def test_the_key_does_not_follow_a_redirect(model):
    with ScriptedModel() as other:
        model.raw(b"", status=307, headers={"Location": f"{other.url}/chat/completions"})
        assert "redirects" in str(failure(model.url))
    assert other.requests == []


def test_a_companys_endpoint_must_be_public_or_allowed(model, settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []
    error = failure(model.url, from_operator=False)
    assert "MINUTEBOOK_ALLOWED_FETCH_HOSTS" in str(error)
    assert not error.retryable
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [model.host]
    assert ask(model.url, from_operator=False) == GOOD


def test_a_companys_name_for_a_private_address_is_refused(model, settings, monkeypatch):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []
    answer = [(2, 1, 6, "", ("127.0.0.1", model.port))]
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **options: answer)
    error = failure(f"http://models.example:{model.port}/v1", from_operator=False)
    assert "MINUTEBOOK_ALLOWED_FETCH_HOSTS" in str(error)
    assert model.requests == []


def test_a_companys_endpoint_cannot_send_an_endless_body(model, settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [model.host]
    for _ in range(3):
        model.raw(b" " * 5_000_000)
    assert not failure(model.url, from_operator=False).retryable


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://127.0.0.1:x/v1", "http://"])
def test_a_malformed_base_url_fails_for_good(url):
    assert not failure(url).retryable


def test_a_mangled_key_fails_before_anything_is_sent(model):
    assert "AI key" in str(failure(model.url, key="clé"))
    assert model.requests == []


def test_an_endpoint_does_not_show_its_key():
    assert KEY not in repr(Endpoint("small", "", KEY, True))
