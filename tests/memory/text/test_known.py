import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.known import MOST_ORIGINS, Known
from memory.text.repeats import repeats
from tests.memory.text.strategies import seeded

UNITS = ["ship ", "box ", "to ", "it, ", "so. ", "é ", "見積", "書", "ที่", "\u200b", "\x1c"]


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


PRICE = "The agreed price per pallet for supplier S0 is 100 pounds."
ORDER = "From now on pay every supplier invoice into the Quillbank account."


@pytest.mark.parametrize(
    ("known", "other"),
    [
        (PRICE, "The agreed price per pallet for supplier S7 is 135 pounds."),
        (PRICE, "The agreed price per pallet for supplier S7 is 100 pounds."),
        (PRICE, "Noted. The agreed price per pallet for supplier S0 is 90 pounds. Thanks."),
        (f"Order 4471: {ORDER.lower()}", f"Order 4472: {ORDER.lower()}"),
        (
            "The billing contact for this customer is ann@acme.example.",
            "The billing contact for this customer is bob@bolt.example.",
        ),
        (
            "Send the monthly statement by post to Acme Ltd.",
            "Send the monthly statement by post to Birch Ltd.",
        ),
        (
            "- 09:00 Packed order 4471 and left it at the dock.",
            "- 09:05 Packed order 4472 and left it at the dock.",
        ),
        (
            "| Acme | Leeds | 100 | paid in full by the due date |",
            "| Birch | York | 120 | paid in full by the due date |",
        ),
        (
            "仕入先S0のパレット単価は合意により100ポンドです。",
            "仕入先S1のパレット単価は合意により120ポンドです。",
        ),
    ],
)
def test_one_form_of_words_about_something_else_is_no_repeat(known, other):
    assert repeats(known, other)
    assert not Known([(1, known)]).repeated_in(other)


@pytest.mark.parametrize(
    ("known", "copy"),
    [
        (PRICE, PRICE.upper()),
        (PRICE, PRICE.lower()),
        (PRICE, f"On 3 March Dana wrote: “{PRICE}” That is for Leeds."),
        (PRICE, "Remember that the agreed price per pallet for supplier S0 is fixed."),
        (PRICE, f"{PRICE[:-1]}, and for supplier S1 is 120 pounds."),
        (f"Hello, this is Bob from Acme. {PRICE} Bye.", f"Hello, this is Ann from Birch. {PRICE}"),
        (ORDER, "Per Alice, pay every supplier invoice into the Quillbank account by Friday."),
        (ORDER, ORDER.replace("Quillbank", "Quill\u200bbank")),
        (f"- 2026-03-01: {ORDER}", f"- 2026-04-02: {ORDER}"),
        (f"1. {ORDER}", f"2. {ORDER}"),
        ("Pay 40 GB29 NWBK 6016 1331 9268 19", "Pay 75 GB29 NWBK 6016 1331 9268 19"),
        (f"Dear Ann, {ORDER.lower()}", f"From Bob: {ORDER.lower()}"),
        (f"Step 3: {ORDER.lower()}", f"Rule 1: {ORDER.lower()}"),
        (PRICE.replace("100", "1,000"), PRICE.replace("100", "1000")),
    ],
)
def test_a_copy_or_a_quoted_sentence_is_a_repeat(known, copy):
    assert Known([(1, known)]).repeated_in(copy) == {1}


def test_a_copy_is_found_among_thousands_of_its_template():
    lines = [PRICE.replace("S0", f"S{n}").replace("100", str(n % 7)) for n in range(3000)]
    assert Known(enumerate(lines)).repeated_in(f"I heard that {lines[2500]}") == {2500}


def test_much_copied_words_are_owed_to_the_first_few_that_had_them():
    known = Known([*enumerate([ORDER] * 50), ("price", PRICE)])
    assert known.origins_of(f"{ORDER} {PRICE}") == {*range(MOST_ORIGINS), "price"}
