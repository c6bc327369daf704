import pytest
from hypothesis import given

from memory.text.cleaning import clean, clean_json, fingerprint, lesson_fingerprint
from tests.memory.text.strategies import seeded, texts


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("dock\0 3", "dock 3"),
        ("done \ud83d", "done \ufffd"),
        ("\ude00\ud83d\ude00", "\ufffd😀"),
        ("a\r\nb\rc", "a\nb\nc"),
        ("  👩\u200d💻 e\u0301\t\n", "  👩\u200d💻 e\u0301\t\n"),
    ],
)
def test_cleaning_changes_only_what_cannot_be_stored_and_line_breaks(raw, cleaned):
    assert clean(raw) == cleaned


@seeded
@given(texts)
def test_cleaned_text_is_storable_and_stays_as_it_is(text):
    cleaned = clean(text)
    assert b"\0" not in cleaned.encode()
    assert clean(cleaned) == cleaned


def test_json_is_cleaned_at_every_depth_and_in_keys():
    assert clean_json({"a\0": [{"b": "\ud83d"}, 1, None]}) == {"a": [{"b": "\ufffd"}, 1, None]}


def test_a_fingerprint_ignores_spacing_and_accent_encoding_but_not_case():
    assert fingerprint(" Café\n opens ") == fingerprint("Cafe\u0301 opens")
    assert fingerprint("Café") != fingerprint("café")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Add VAT.", "add  vat"),
        ("Add VAT !?\n", "Add VAT…"),
        ("税込で書く。", "税込で書く"),
        ("कर जोड़ें।", "कर जोड़ें"),
    ],
)
def test_a_lesson_fingerprint_also_ignores_case_and_final_punctuation(a, b):
    assert lesson_fingerprint(a) == lesson_fingerprint(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Refunds need approval", "Refunds need no approval"),
        ("Cap is 1.5 kg", "Cap is 15 kg"),
        ("Billing reports to Ops", "Ops reports to Billing"),
        ("Use C", "Use C++"),
        ("Use C", "Use C#"),
        ("Add 5", "Add 5%"),
        ("10⁵ rows", "105 rows"),
    ],
)
def test_texts_that_differ_in_meaning_keep_different_fingerprints(a, b):
    assert fingerprint(a) != fingerprint(b)
    assert lesson_fingerprint(a) != lesson_fingerprint(b)
