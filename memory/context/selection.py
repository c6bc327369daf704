"""Chooses what fits in the budget."""

from collections.abc import Iterable
from itertools import chain, zip_longest

from memory.context import rendering
from memory.context.items import Item, Pool, Section, Size

# A long note that doesn't fit shouldn't end the filling, but a run of misses means "full".
MOST_MISSES = 20


def select(pool: Pool, budget: Size) -> list[Item]:
    """Trusted rules always, then lessons in half of what is left, then each list in turn."""
    basket = _Basket()
    basket.fill(pool.always, Size(float("inf"), float("inf")))
    basket.fill(pool.lessons, basket.size.halfway_to(budget))
    turns = chain.from_iterable(zip_longest(*pool.in_turn))
    basket.fill((item for item in turns if item), budget)
    return list(basket.items.values())


class _Basket:
    def __init__(self) -> None:
        self.items: dict[str, Item] = {}
        self.sections: set[Section] = set()
        self.size = Size(0, 0)

    def fill(self, items: Iterable[Item], limit: Size) -> None:
        misses = 0
        for item in items:
            if item.id in self.items:
                continue
            section = item.section
            size = self.size.plus(Size.of(rendering.entry(item)))
            if section not in self.sections:
                size = size.plus(Size.of(rendering.frame(section, self.sections)))
            if size.within(limit):
                self.items[item.id] = item
                self.sections.add(section)
                self.size = size
                misses = 0
            elif (misses := misses + 1) == MOST_MISSES:
                return
