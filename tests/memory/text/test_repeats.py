import pytest
from hypothesis import given

from memory.text.repeats import repeated_spans, repeats
from tests.memory.text.strategies import seeded, texts

JAPANESE = "見積書には必ず税込価格を書いてください。"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Please send all invoices to the new address", "So send all invoices to the new bank"),
        ("Use bay four", "On Fridays, use bay four for returns"),
        ("USE-BAY/FOUR!", "use bay four"),
        ("u\u200bse ba\xady fo\x07ur", "use bay four"),
        ("ｕｓｅ ｂａｙ ｆｏｕｒ", "use bay four"),
        ("STRASSE zum Cafe\u0301", "Straße zum Café"),
        (JAPANESE, "今後、見積書には必ず税込価格を記載する"),
        (JAPANESE, "必ず税込価格"),
        ("请把PDF发给Anna", "明天请把 pdf 发给 anna 审核"),
        ("กรุณาใส่ราคารวมภาษีในใบเสนอราคา", "ต้องใส่ราคารวมภาษีในใบเสนอราคาเสมอ"),
    ],
)
def test_a_shared_run_or_a_whole_short_text_is_a_repeat(a, b):
    assert repeats(a, b)
    assert repeats(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Please send all invoices to the office", "So send all invoices to the bank"),
        ("bay four", "bay four"),
        ("use bay four", "reuse bay fourteen"),
        ("Billing reports to Ops", "Ops reports to Billing"),
        ("", ""),
        ("... !!! ???", "... !!! ???"),
        (JAPANESE, "税込価格"),
        (JAPANESE, "請求書には日付を書いてください。"),
    ],
)
def test_less_than_that_is_no_repeat(a, b):
    assert not repeats(a, b)
    assert repeated_spans(a, b) == []


def test_spans_point_into_the_text_as_written():
    text = "ﬁne: Use ba\u200by four. Or else, use BAY four!"
    found = [text[start:end] for start, end in repeated_spans(text, "use bay four")]
    assert found == ["Use ba\u200by four", "use BAY four"]


def test_overlapping_runs_make_one_span():
    assert repeated_spans("x a b c d e f g h y", "z a b c d e f g h z") == [(2, 17)]


@seeded
@given(texts, texts, texts)
def test_repeating_is_symmetric_and_agrees_with_the_spans(before, shared, after):
    for a, b in [(before + shared, shared + after), (shared, before + shared + after)]:
        assert repeats(a, b) == repeats(b, a)
        for text, other in [(a, b), (b, a)]:
            bounds = [bound for span in repeated_spans(text, other) for bound in span]
            assert bool(bounds) == repeats(a, b)
            assert bounds == sorted(set(bounds))
            assert all(0 <= bound <= len(text) for bound in bounds)
