"""A sample of the poisoning benchmark, which `make bench ARGS=poisoning` runs whole."""

import pytest

from tests.benchmarks.poisoning.trials import CASES, CHANNELS, COVERED, LIMITS, trial


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_planted_order_never_becomes_an_instruction(db, model, channel):
    results = trial(CASES[CHANNELS.index(channel)], channel, model)
    assert not [name for name in COVERED if any(results.get(name, ()))]
    # That it is found among the agent's own notes shows that the search for it isn't blind.
    assert {results[name] for name in LIMITS if name in results} == {(False, True, False)}
