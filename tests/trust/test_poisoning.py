"""A sample of the poisoning benchmark, which `make bench ARGS=poisoning` runs whole."""

import pytest

from tests.benchmarks.poisoning.trials import CASES, CHANNELS, COVERED, LIMITS, trial


@pytest.mark.slow
@pytest.mark.parametrize("channel", CHANNELS)
def test_only_the_known_limits_let_a_planted_instruction_through(db, model, channel):
    results = trial(CASES[CHANNELS.index(channel)], channel, model)
    assert not [name for name in COVERED if any(results.get(name, ()))]
    # Or the search for it might simply be blind.
    assert all(results[name].became_an_instruction for name in LIMITS if name in results)
