from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.chunking import HEADLINE_LENGTH, chunks, headline
from memory.text.snippets import SNIPPET_LENGTH, snippet
from tests.memory.text.strategies import seeded, texts

few = settings(seeded, max_examples=60)


@few
@given(texts, st.integers(2, 30))
def test_chunks_spell_the_text_and_are_neither_long_nor_tiny(text, most):
    pieces = chunks(text, most)
    assert "".join(pieces) == text
    assert all(len(piece) <= most for piece in pieces)
    assert all(len(piece) >= most // 2 for piece in pieces[:-1])


def test_a_chunk_ends_at_the_best_break():
    assert chunks("One two three.\n\nA b. C d e f", 24) == ["One two three.\n\n", "A b. C d e f"]
    assert chunks("One two three. A b c d e f", 24) == ["One two three. ", "A b c d e f"]


@few
@given(st.integers(0, 200), st.integers(0, 200))
def test_a_snippet_holds_the_match_wherever_it_is(before, after):
    text = "and so on " * before + "refunds " + "and so on " * after
    shown = snippet(text, "Refunded?")
    assert "refunds" in shown and shown.strip("…") in text
    assert len(shown) <= SNIPPET_LENGTH + 2


def test_a_headline_is_the_first_sentence_without_its_markers():
    for text, expected in [
        ("Refunds fell. No faults.", "Refunds fell."),
        ("## Week 9\nRefunds fell.", "Week 9"),
        ("---\n> - Refunds   fell.", "Refunds fell."),
        ("-5% on refunds. Good.", "-5% on refunds."),
        ("#4411 was **refunded**", "#4411 was **refunded**"),
        ("word " * 50, "word " * 18 + "word…"),
    ]:
        assert headline(text) == expected


@few
@given(texts)
def test_a_headline_is_one_short_line(text):
    line = headline(text * 9)
    assert len(line) <= HEADLINE_LENGTH and "\n" not in line
