from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.paragraphs import join, split, split_edited
from tests.memory.text.strategies import seeded

LINES = ["", "", " ", "Ship it.", "  more ", "# Title", "#tag", "- a", "- ", "  - b", "1. c", "---"]
FENCES = ["```", "```py", "````", "~~~", "``` a ` b"]
markdown = st.lists(st.sampled_from(LINES + FENCES), max_size=14).map("\n".join)


def test_a_heading_an_item_a_paragraph_and_a_whole_fence_are_one_piece_each():
    pieces = ["# Steps", "One\nand two.", "- a\n  - under a", "2) b", "```\n# x\n\n- y\n```"]
    assert split("# Steps\nOne\nand two.\n- a\n  - under a\n2) b\n \n" + pieces[-1]) == pieces


def test_an_unclosed_fence_swallows_nothing():
    assert split("````\n\nOne.\n\n```\n\nTwo.") == ["````", "One.", "```", "Two."]


@settings(seeded, max_examples=150)
@given(markdown)
def test_pieces_hold_every_word_and_survive_being_joined(text):
    pieces = split(text)
    assert all(piece.strip() and piece in text for piece in pieces)
    assert " ".join(pieces).split() == text.split()
    assert split(join(pieces)) == pieces


@settings(seeded, max_examples=150)
@given(st.lists(markdown, max_size=4))
def test_pieces_that_were_appended_apart_stay_apart_through_an_edit(additions):
    pieces = [piece for added in additions for piece in split(added)]
    assert split_edited(f"First.\n\n{join(pieces)}\n\nLast.", pieces) == [
        "First.",
        *pieces,
        "Last.",
    ]
