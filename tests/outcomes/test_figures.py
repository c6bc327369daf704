import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory import figures
from memory.figures import Shift
from tests.memory.text.strategies import seeded

numbers = st.integers(-(10**15), 10**15) | st.floats(-1e15, 1e15) | st.integers(0, 3)
pairs = st.tuples(st.none() | numbers, numbers) | st.tuples(numbers, st.none())


@seeded
@given(pairs)
def test_a_percentage_is_given_only_where_it_is_true(pair):
    shift = Shift("late", *pair)
    before, after = pair

    assert len(str(shift)) < 100 and "nan" not in str(shift) and "inf" not in str(shift)
    if None in pair or before <= 0 or after < 0:
        assert shift.percent is None and "%" not in str(shift)
    elif shift.percent is not None:
        assert math.isclose(before * shift.percent / 100, after - before, abs_tol=1e-300)
        assert ("(+" in str(shift), "(-" in str(shift)) == (after > before, after < before)


@seeded
@given(st.floats(-100, 1e6).filter(lambda percent: abs(percent) > 1e-14))
def test_rounding_keeps_a_change_a_change_and_a_part_a_part(percent):
    shown = float(figures.percentage(percent).removesuffix("%").replace(",", ""))

    assert abs(shown - percent) <= 0.5 and shown != 0
    assert (shown == -100) == (percent == -100)


@seeded
@given(st.lists(pairs, max_size=5))
def test_a_summary_counts_only_episodes_with_both_figures_in_any_order(episodes):
    shifts = [[Shift("late", *pair)] for pair in episodes]
    whole = sum(None not in pair for pair in episodes)

    said = figures.across(shifts)

    assert said == figures.across(reversed(shifts))
    assert len(said) == min(whole, 1)
    assert whole < 2 or f" of {whole}" in said[0]


@pytest.mark.parametrize(
    ("episodes", "said"),
    [
        ([(0.1 + 0.2, 12345678901.5)], "late rose from 0.3 to 12,345,678,901.5"),
        ([(10, 5), (10, 8), (10, 11)], "late rose in 1 and fell in 2 of 3 (median -20%)"),
        ([(10, 20), (0, 5)], "late rose in 2 of 2"),
    ],
)
def test_how_figures_read(episodes, said):
    assert figures.across([Shift("late", *pair)] for pair in episodes) == [said]


def test_a_metric_is_one_across_episodes_however_it_is_spelt():
    episodes = [[Shift("Late parcels", 10, 5)], [Shift("late_parcels", 10, 7)]]

    assert figures.across(episodes) == ["Late parcels fell in 2 of 2 (median -40%)"]
