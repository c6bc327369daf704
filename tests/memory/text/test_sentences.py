import pytest
from hypothesis import given

from memory.text.sentences import sentences
from tests.memory.text.strategies import seeded, texts


@pytest.mark.parametrize(
    "expected",
    [
        ["Wrong.", "add the tax!", "Why not?"],
        ["Cap is 1.5 kg.", "Use a box, e.g. A4 size."],
        ["See https://example.com/a.b?c=d!e.", "Then call Dr. Lee or J. Smith."],
        ["Add tax, fees etc. to it.", "Add pens etc.", "Then send it."],
        ['Say "thanks."', 'Ask "why?" first.'],
        ["1. Check the total.", "It was 40.", "Fix it."],
        ["No.", "Use order No. 5 at 9 a.m. today."],
        ["यह गलत है।", "कर जोड़ें।"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_scripts_without_spaces_are_split_too():
    assert sentences("違います。１．５kgです！はい") == ["違います。", "１．５kgです！", "はい"]


def test_a_line_break_ends_a_sentence():
    assert sentences(" one\n\n- two \n") == ["one", "- two"]


@seeded
@given(texts)
def test_nothing_but_white_space_is_lost(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
