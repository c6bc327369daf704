"""Chooses what fits in the budget."""

from collections.abc import Iterable

from memory.context import rendering
from memory.context.items import Item, Pool, Section, Size, interleaved

# A long note that doesn't fit shouldn't end the filling, but a run of misses means "full".
MOST_MISSES = 20
SHORTENED = "(Shortened to fit.)"


def select(pool: Pool, budget: Size) -> list[Item]:
    """What is always read, then lessons in half of what is left, then each list in turn."""
    basket = _Basket()
    basket.fill(pool.always, Size(float("inf"), float("inf")))
    basket.fill(pool.lessons, basket.size.halfway_to(budget))
    basket.fill(interleaved(pool.in_turn), budget)
    return list(basket.items.values())


def all_fit(always: list[Item], lessons: list[Item], budget: Size) -> bool:
    """Whether every lesson will be served, so that there is no need to look for the best."""
    chosen = select(Pool(always, lessons, []), budget)
    return len(chosen) == len(always) + len(lessons)


class _Basket:
    def __init__(self) -> None:
        self.items: dict[tuple[str, int], Item] = {}
        self.sections: set[Section] = set()
        self.size = Size(0, 0)

    def fill(self, items: Iterable[Item], limit: Size) -> None:
        misses = 0
        for item in items:
            if (item.id, item.part) in self.items:
                continue
            briefly = item._replace(text=f"{item.brief} {SHORTENED}") if item.brief else None
            if self._add(item, limit) or (briefly and self._add(briefly, limit)):
                misses = 0
            elif (misses := misses + 1) == MOST_MISSES:
                return

    def _add(self, item: Item, limit: Size) -> bool:
        section = item.section
        size = self.size.plus(Size.of(rendering.entry(item)))
        if section not in self.sections:
            size = size.plus(Size.of(rendering.frame(section, self.sections)))
        if not size.within(limit):
            return False
        self.items[item.id, item.part] = item
        self.sections.add(section)
        self.size = size
        return True
