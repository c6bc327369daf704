"""What an agent reads when it starts."""

from dataclasses import dataclass

from memory.context import loading, rendering, selection
from memory.context.items import Item, Size
from memory.scope import Scope
from memory.search.query import Query


@dataclass(frozen=True)
class Context:
    text: str
    instructions: str
    information: str
    items: list[Item]
    tokens: int
    over_budget: bool
    left_out: int


def build(scope: Scope, work: str, budget: Size) -> Context:
    pool, total = loading.load(scope, Query(work) if work.strip() else None, budget)
    items = rendering.in_order(selection.select(pool, budget))
    instructions, information = rendering.render(items)
    text = "\n".join(part for part in (instructions, information) if part)
    size = Size.of(text)
    return Context(
        text=text,
        instructions=instructions,
        information=information,
        items=items,
        tokens=int(size.tokens),
        over_budget=not size.within(budget),
        left_out=total - len(items),
    )
