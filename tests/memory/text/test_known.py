from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.repeats import Known, repeats
from tests.memory.text.strategies import seeded

UNITS = ["ship ", "Box ", "to ", "4, ", "é ", "見積", "書", "ที่", "\u200b", "\x1c"]


@settings(seeded, max_examples=100)
@given(
    st.lists(st.sampled_from(UNITS), min_size=20, max_size=20),
    st.lists(st.tuples(st.integers(0, 19), st.integers(0, 14)), min_size=2, max_size=8),
)
def test_the_index_finds_exactly_the_texts_that_are_repeated(units, cuts):
    # Stretches of one text, so that many overlap.
    stretches = ["".join(units[start : start + length]) for start, length in cuts]
    known = Known(enumerate(stretches))
    for text in [*stretches, *(f"So {stretch} then" for stretch in stretches)]:
        expected = {at for at, other in enumerate(stretches) if repeats(text, other)}
        assert known.repeated_in(text) == expected
