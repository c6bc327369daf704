import pytest
from hypothesis import given

from memory.text.tokens import estimate_tokens
from tests.memory.text.strategies import seeded, texts


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("", 0, 0),
        ("Always include the delivery date when you confirm an order.", 11, 20),
        ("仓库每周五盘点库存", 12, 20),
        ("😀🎉", 4, 8),
        ("ZK-4471-09", 10, 10),
    ],
)
def test_the_estimate_is_high_but_not_wasteful(text, least, most):
    assert least <= estimate_tokens(text) <= most


@seeded
@given(texts, texts)
def test_the_parts_never_cost_less_than_the_whole(a, b):
    assert estimate_tokens(a) <= estimate_tokens(a + b) <= estimate_tokens(a) + estimate_tokens(b)
