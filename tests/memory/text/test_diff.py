import pytest
from hypothesis import given

from memory.text.diff import word_diff
from tests.memory.text.strategies import seeded, texts

FORMS = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}


def assert_spells_both(old, new):
    pieces = word_diff(old, new)
    assert "".join(piece.text for piece in pieces if piece.change != "added") == old
    assert "".join(piece.text for piece in pieces if piece.change != "removed") == new


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Use bay four.", "Use bay five.", "Use bay [-four][+five]."),
        ("need approval", "need no approval", "need[+ no] approval"),
        ("ship it", "Never ship it", "[+Never ]ship it"),
        ("每周五盘点", "每周三盘点", "每周[-五][+三]盘点"),
        ("", "new", "[+new]"),
        ("", "", ""),
    ],
)
def test_only_the_changed_words_are_marked(old, new, shown):
    assert "".join(FORMS[change].format(text) for change, text in word_diff(old, new)) == shown


def test_small_edits_far_apart_in_a_long_document_stay_small():
    old = "".join(f"Line {n} of the manual.\n\n" for n in range(2000))
    new = old.replace("Line 3 ", "Row 3 ").replace("Line 1990 ", "Row 1990 ")
    assert [text for change, text in word_diff(old, new) if change == "added"] == ["Row", "Row"]


def test_texts_too_costly_to_compare_still_get_a_true_diff():
    assert_spells_both("a b " * 10_000, "b b a " * 10_000)


@seeded
@given(texts, texts, texts)
def test_the_pieces_spell_both_texts(a, b, c):
    assert_spells_both(a + b, b + c)
