"""Text that is likely to meet the awkward cases."""

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

FRAGMENTS = [
    *["ship ", "the ", "Box ", "to ", "bay ", "4", ". ", ",", "'", "\n", " ", "\r", "\0", "\x1c"],
    *[
        "見積",
        "書",
        "が",
        "ｶﾞ",
        "ที่",
        "창고",
        "é",
        "e\u0301",
        "\u0323",
        "ß",
        "ﬁ",
        "½",
        "Ａ",
        "א",
        "ی",
    ],
    *[
        "\u200b",
        "\u200c",
        "\u200d",
        "\u200f",
        "\ufe0f",
        "\U000e0041",
        "❤",
        "👩",
        "\ud83d",
        "\ude00",
    ],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=30).map("".join)
