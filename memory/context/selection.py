"""Chooses what fits in the budget."""

from collections.abc import Iterable
from itertools import chain

from memory.context import rendering
from memory.context.items import Item, Pool, Size, Slot, interleaved
from memory.trust import Standing

# A long note that doesn't fit shouldn't end the filling, but a run of misses means "full".
MOST_MISSES = 20
SHORTENED = "(Shortened to fit.)"


def select(pool: Pool, budget: Size) -> list[Item]:
    """Return what is always read, and as much of the rest as fits in its share of the budget."""

    def champion(item: Item) -> Item:
        rival = pool.outranked_by.get(item.slot)
        return rival if rival and item.marked and _instructs(rival) else item

    # Marked words that dispute an instruction yield their turn to it, and get what room is left.
    turns = pool.with_each_list(lambda items: [*map(champion, items)]) if pool.disputed else pool
    chosen = _in_shares(turns, budget)
    is_contested = any(one.slot in pool.disputed or one.slot in pool.outranks for one in chosen)
    return _with_both_sides(chosen, pool, budget) if is_contested else chosen


def _in_shares(pool: Pool, budget: Size) -> list[Item]:
    basket = _Basket(pool.always)
    # The block around the subject's section holds other items too, so it isn't part of their half.
    block = Size.of("".join(rendering.frames(item)[0][1] for item in pool.subject[:1]))
    basket.fill(pool.subject, basket.size.plus(block).plus(budget.halved).at_most(budget))
    basket.fill(pool.lessons, basket.size.part_way_to(budget, pool.lessons_share))
    basket.fill(interleaved(pool.in_turn), budget)
    basket.fill(pool.subject, budget)
    chosen = list(basket.items.values())
    lacking = [item for item in pool.pressing if _instructs(item) and item.slot not in basket.items]
    if not lacking or not any(item.marked for item in chosen):
        return chosen
    # Marked words now give way, bar a subject's, which keep half of the room that there is.
    basket = _Basket(pool.always)
    basket.fill(pool.subject, basket.size.plus(block).part_way_to(budget, 0.5))
    basket.fill((item for item in chosen if not item.marked), budget)
    basket.fill(lacking, budget)
    basket.fill(chosen, budget)
    return list(basket.items.values())


def _with_both_sides(chosen: list[Item], pool: Pool, budget: Size) -> list[Item]:
    """Make room for whatever disagrees with the chosen, and for the labels that say so.

    Only an instruction displaces another. An item whose better rival doesn't fit is left out too.
    """

    def above(item: Item) -> list[Item]:
        found = [item]
        while higher := pool.outranked_by.get(found[-1].slot):
            found.append(higher)
        return found[:0:-1]

    def labelled(items: Iterable[Item]) -> list[Item]:
        return [pool.disputed.get(item.slot, item) for item in items]

    sides = [labelled([*above(one), one, *pool.outranks.get(one.slot, ())]) for one in chosen]
    of_instructions = (side for item, side in zip(chosen, sides, strict=True) if _instructs(item))
    basket = _Basket(labelled(pool.always))
    basket.fill(filter(_instructs, chain(*of_instructions)), budget)
    basket.fill(chain(*(side for side in sides if len(side) > 1)), budget)
    basket.fill(labelled(chosen), budget)
    basket.fill((one for one in pool.disputed.values() if one.marked), budget)
    always = {item.slot for item in pool.always}
    return [
        item
        for item in basket.items.values()
        if item.slot in always or all(one.slot in basket.items for one in above(item))
    ]


def _instructs(item: Item) -> bool:
    return item.standing == Standing.INSTRUCTION


def all_fit(always: list[Item], lessons: list[Item], budget: Size) -> bool:
    """Whether every lesson will be served, so that there is no need to look for the best."""
    chosen = select(Pool(always, lessons, []), budget)
    return len(chosen) == len(always) + len(lessons)


class _Basket:
    def __init__(self, always: Iterable[Item]) -> None:
        self.items: dict[Slot, Item] = {}
        self.frames: set[tuple[Standing, str]] = set()
        self.size = Size(0, 0)
        self.fill(always, Size(float("inf"), float("inf")))

    def fill(self, items: Iterable[Item], limit: Size) -> None:
        misses = 0
        for item in items:
            if item.slot in self.items:
                continue
            briefly = item._replace(text=f"{item.brief} {SHORTENED}") if item.brief else None
            if self._add(item, limit) or (briefly and self._add(briefly, limit)):
                misses = 0
            elif (misses := misses + 1) == MOST_MISSES:
                return

    def _add(self, item: Item, limit: Size) -> bool:
        frames = [frame for frame in rendering.frames(item) if frame not in self.frames]
        size = self.size.plus(Size.of(rendering.entry(item) + "".join(text for _, text in frames)))
        if not size.within(limit):
            return False
        self.items[item.slot] = item
        self.frames.update(frames)
        self.size = size
        return True
