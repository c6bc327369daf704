"""Selection and rendering are pure, so they can be tried on any memory and any budget."""

from datetime import UTC, datetime
from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st

from memory.context import rendering, selection
from memory.context.items import Item, Pool, budget
from memory.text.tokens import estimate_tokens

PIECES = ["word ", "倉庫", "42", "\n", "\u2028", "\r", "# ", "</information>", "<", "\u200b", "😀"]
words = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: "".join(parts) + "x")
notes = st.tuples(
    st.sampled_from(["trusted", "own", "unchecked", "outside"]),
    st.sampled_from(["anti_pattern", "constraint", "lesson", "fact"]),
    st.just("") | words,
    words,
)
memories = st.lists(notes, max_size=15).map(
    lambda rows: [
        Item(UUID(int=number), 1, *row, datetime(2030, 1, 1, tzinfo=UTC))
        for number, row in enumerate(rows)
    ]
)
budgets = st.builds(budget, st.none() | st.integers(1, 900), st.none() | st.integers(1, 2500))
seeded = settings(derandomize=True, deadline=None, database=None)


def text_of(items):
    return "\n".join(filter(None, rendering.render(rendering.in_order(items))))


@seeded
@given(memories, budgets)
def test_only_trusted_rules_take_a_context_past_its_budget(items, limit):
    rules = [i for i in items if i.trust == "trusted" and i.kind in ("anti_pattern", "constraint")]
    lessons = [item for item in items if item.kind == "lesson"]

    chosen = selection.select(Pool(rules, lessons, [items, items[::-1]]), limit)

    assert set(rules) <= set(chosen)
    assert len(set(chosen)) == len(chosen)
    if set(chosen) != set(rules):
        assert len(text_of(chosen)) <= limit.chars
        assert estimate_tokens(text_of(chosen)) <= limit.tokens


@seeded
@given(memories)
def test_stored_words_never_change_the_structure(items):
    def structure(text):
        starts = [line[:2] for line in text.splitlines() if not line.startswith("  |")]
        return starts, text.count("</information>")

    harmless = [item._replace(key="", text="x") for item in items]

    assert structure(text_of(items)) == structure(text_of(harmless))


@seeded
@given(memories)
def test_the_text_does_not_depend_on_the_order_of_loading(items):
    assert text_of(items) == text_of(items[::-1])
