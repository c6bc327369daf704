"""Replies that end for want of tokens, in the ways that llama.cpp's server ends them."""

import json

import pytest

from tests.lib.llm.test_chat import GOOD, ask, failure


def cut_off(model, text, tokens):
    model.reply(text, finish_reason="length", usage={"completion_tokens": tokens})


def allowances(model):
    return [request.body["max_tokens"] for request in model.requests]


@pytest.mark.parametrize(("spent", "too_long"), [([36, 9, 9], True), ([2000, 4000, 8000], False)])
def test_a_reply_that_stops_short_of_its_allowance_met_the_window(model, spent, too_long):
    for tokens in spent:
        cut_off(model, '{"lesson": "Add', tokens)
    assert failure(model.url).too_long is too_long


def test_a_model_that_goes_round_in_circles_gets_no_more_room(model):
    for _ in range(3):
        cut_off(model, '{"lesson": "' + "We will also be offering a refund. " * 40, 1500)
    error = failure(model.url)
    assert "repeated itself" in str(error)
    assert not error.too_long
    assert allowances(model) == [2000, 2000, 2000]


def test_a_long_list_is_not_taken_for_a_loop(model):
    people = [{"quote": "works in sales", "name": f"Person {n}"} for n in range(80)]
    cut_off(model, json.dumps({"people": people}, indent=4)[:-30], 2000)
    model.reply(GOOD)
    ask(model.url)
    assert allowances(model) == [2000, 4000]
