import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingestion.lessons.excerpt import corrective_sentences


@pytest.mark.parametrize(
    ("said", "excerpt"),
    [
        (["Hi team. Great work! Add the tax. Thanks again."], "Add the tax."),
        (["Thanks, but the total is wrong."], "Thanks, but the total is wrong."),
        (["Add the tax.", "Add the tax. Sign it."], "Add the tax. Sign it."),
        (["The cap is 1.5 kg."], "The cap is 1.5 kg."),
        (["Die Steuer fehlt. Bitte ergänzen."], "Die Steuer fehlt. Bitte ergänzen."),
        (["Thanks!"], "Thanks!"),
    ],
)
def test_courtesies_and_repeats_go_and_the_rest_stays_in_order(said, excerpt):
    assert corrective_sentences(said, 300) == excerpt


def test_when_space_is_short_the_sentence_that_asks_for_something_wins():
    said = "The client rang on Monday about it. Always add the tax."

    assert corrective_sentences([said], 40) == "Always add the tax."


def test_one_overlong_sentence_is_cut_between_words_and_shows_it():
    assert corrective_sentences(["Always add the tax to every quote"], 20) == "Always add the tax…"


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("ab 税.。!\n", max_size=80).map("x".__add__), min_size=1, max_size=3))
def test_an_excerpt_is_never_empty_and_never_too_long(said):
    assert 0 < len(corrective_sentences(said, 30)) <= 30
