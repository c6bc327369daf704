"""A provider's errors: which are tried again, and what is shown of them."""

import json

import pytest

from governance.llm import chat
from memory.search.inference.quoting import SHOWN_LENGTH, quotable
from tests.lib.llm.test_chat import GOOD, KEY, ask, failure
from tests.loopback import LoopbackServer
from tests.scripted_model import completion, skip_pauses

DOWN = {"code": 502, "message": "Upstream is overloaded"}
BROKEN_OFF = completion('{"les', "error")
WITH_A_REASON = BROKEN_OFF | {"choices": [BROKEN_OFF["choices"][0] | {"error": DOWN}]}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    return skip_pauses(monkeypatch)


@pytest.mark.parametrize(
    ("body", "metered"),
    [
        ({"error": DOWN}, 1),
        ({"error": DOWN | {"code": 429}}, 1),
        ({"error": "Upstream is overloaded"}, 1),
        (BROKEN_OFF, 2),
        (WITH_A_REASON, 2),
    ],
)
def test_an_error_inside_a_200_is_tried_again_after_a_pause(model, pauses, body, metered):
    usage = []
    model.raw(body)
    model.reply(GOOD)
    assert ask(model.url, usage=usage) == GOOD
    assert (len(pauses), len(usage)) == (1, metered)


@pytest.mark.parametrize("body", [{"error": DOWN}, WITH_A_REASON])
def test_an_error_inside_a_200_that_lasts_is_left_to_the_queue_in_the_providers_words(model, body):
    for _ in range(3):
        model.raw(body)
    error = failure(model.url)
    assert error.retryable
    assert str(error).endswith("(inside its reply). It said: “Upstream is overloaded”")


def test_a_rejected_reply_inside_an_error_does_not_decide_what_kind_of_error_it_is(model):
    reply = '{"lesson": "Check the credit balance, and keep within the context window'
    model.raw({"error": {"message": "Not valid.", "failed_generation": reply}}, status=400)
    error = failure(model.url)
    assert "refused the request" in str(error) and not error.too_long


def test_a_text_that_is_too_long_is_known_inside_a_200_too(model):
    model.raw({"error": {"message": "Too much.", "code": "context_length_exceeded"}})
    assert failure(model.url).too_long
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "No such key.", "type": "invalid_request_error"}},
        [{"error": {"code": 400, "message": "No such key.", "status": "INVALID_ARGUMENT"}}],
        {"type": "error", "error": {"type": "invalid_request_error", "message": "No such key."}},
        {"object": "error", "message": "No such key.", "code": 400},
        {"error": "No such key."},
        {"detail": [{"msg": "No such key.", "input": "private"}]},
        {"error": {"metadata": {"raw": json.dumps({"error": {"message": "No such key."}})}}},
        b"No such key.\n",
    ],
)
def test_a_400_is_shown_in_the_providers_words_whatever_its_shape(model, body):
    model.raw(body, status=400)
    assert str(failure(model.url)) == (
        "The model's server refused the request (HTTP 400). It said: “No such key.”"
    )


@pytest.mark.parametrize("body", [b"", b"<html>Bad</html>", b"[" * 5000 + b"]" * 5000, [], 7])
def test_an_error_of_no_use_is_still_a_plain_and_short_failure(model, body):
    model.raw(body, status=400)
    said = str(failure(model.url))
    assert "HTTP 400" in said and "<html>" not in said and len(said) < 2 * SHOWN_LENGTH


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (429, {"message": "Check your plan.", "type": "insufficient_quota"}),
        (429, {"message": "Check your plan.", "code": "project_spend_limit_exceeded"}),
        (400, {"message": "Your credit balance is too low. Check your plan."}),
        (402, {"message": "Check your plan."}),
        (200, {"message": "Check your plan.", "code": 402}),
    ],
)
def test_no_credit_is_said_so_and_not_tried_again(model, status, error):
    model.raw({"error": error}, status=status)
    failed = failure(model.url)
    assert (len(model.requests), failed.retryable) == (1, False)
    assert "out of credit" in str(failed) and "Check your plan." in str(failed)


def test_a_rate_limit_that_speaks_of_quota_and_billing_is_still_waited_out(model):
    model.fail(429, "You exceeded your current quota, please check your plan and billing details.")
    model.reply(GOOD)
    assert ask(model.url) == GOOD


def test_a_wait_that_outlasts_the_deadline_still_shows_the_error(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(chat, "MAX_SECONDS", 3)
    with LoopbackServer(lambda one: one.send(429, b"Slow down.", {"Retry-After": 100})) as server:
        assert "Slow down." in str(failure(server.url))


@pytest.mark.parametrize(
    "said", ["prompt is too long: 9 tokens > 8 maximum", "The input token count (9) exceeds 8."]
)
def test_each_providers_words_for_a_long_text_are_known(model, said):
    model.fail(400, said)
    assert failure(model.url).too_long


def test_neither_the_key_nor_a_secret_in_the_address_nor_the_prompt_is_shown(model):
    model.fail(400, f"No: {KEY} at /v1?api-version=preview&sig=hush-hush for “Add the tax.”")
    error = failure(f"{model.url}?api-version=preview&sig=hush-hush")
    assert str(error).endswith("It said: “No: [redacted] at [redacted] for “….””")


@pytest.mark.parametrize(
    "secret",
    [
        "walnut-fig-quince-plum",
        "'walnut-fig...'",
        "wal*******um",
        "...plum",
        "org-AbCdEfGhIjKlMnOpQrStUvWx",
        "gsk_" + "a1" * 20,
    ],
)
def test_no_part_of_a_key_is_quoted(secret):
    quoted = quotable(f"Key {secret} is wrong for gpt-4o-mini.", ["walnut-fig-quince-plum"])
    assert quoted == "Key [redacted] is wrong for gpt-4o-mini."


@pytest.mark.parametrize(
    "echo",
    [
        "Zofia",
        "ZOFIA has diabe",
        r"note:\nZofia",
        r"Zo\u00eb",
        "糖尿病",
        "note%3A%0AZofia%20has%20diabetes",
        "%E7%B3%96%E5%B0%BF%E7%97%85",
        r"Zo\xc3\xab",
        "07700 900123",
        "do not use the key in the text",
    ],
)
def test_no_word_that_tells_of_the_prompt_is_quoted(echo):
    prompt = "A note:\nZofia has diabetes, as has Zoë. 糖尿病です。07700 900123. "
    prompt += "Please do not use the key in the text. Your credit is low."
    quoted = quotable(f"Your credit is too low. Flagged <{echo}>", [], [prompt])
    said, _, echoed = quoted.partition("<")
    assert said == "Your credit is too low. Flagged "
    assert not any(map(str.isalnum, echoed.replace("has", "")))


def test_what_is_quoted_is_one_short_line_that_can_be_stored():
    quoted = quotable("One\x00\n\u202etwo \ud800" + " more" * 10_000, [])
    assert quoted.startswith("One two \ufffd more") and len(quoted) == SHOWN_LENGTH + 1
