import pytest
from hypothesis import given

from memory.text.hidden import hidden_positions, without_hidden
from tests.memory.text.strategies import seeded, texts


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


@pytest.mark.parametrize(
    "character",
    list("\u200b\u200c\u200d\u200e\u202e\u2066\u2060\ufeff\xad\x1b\x85\u3164\ufe0f\U000e0041"),
    ids=ascii,
)
def test_an_invisible_character_in_english_is_hidden(character):
    assert hidden_positions(f"pay{character}me") == [3]
    assert without_hidden(f"pay{character}me") == "payme"


@pytest.mark.parametrize(
    "text",
    [
        "tabs\tand\nlines\r\n",
        "👨\u200d👩\u200d👧 👩🏽\u200d💻 ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 ⚠\ufe0f 🏃\u200d♀\ufe0f",
        "1\ufe0f\u20e3 #\ufe0f\u20e3 ™\ufe0f",
        "🏴" + tags("gbsct\x7f"),
        "می\u200cخواهم PDF\u200cها",
        "क्\u200dष ශ්\u200dරී",
        "שלום\u200f (ABC)\u200e",
        "葛\U000e0100城",
        "ที่\u200bนี่",
    ],
)
def test_what_emoji_and_scripts_need_is_not_hidden(text):
    assert hidden_positions(text) == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("🏴" + tags("obey\x7f"), "🏴"),
        ("❤\ufe0f\ufe0f\ufe01", "❤\ufe0f"),
        ("می\u200c\u200d\u200cخواهم", "می\u200cخواهم"),
        ("שלום\u200f\u200e\u202e", "שלום\u200f"),
    ],
)
def test_nothing_rides_along_with_a_needed_character(text, shown):
    assert without_hidden(text) == shown


@seeded
@given(texts)
def test_removing_hidden_characters_leaves_none(text):
    assert hidden_positions(without_hidden(text)) == []
