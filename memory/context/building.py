"""What an agent reads when it starts."""

from dataclasses import dataclass

from memory.context import loading, rendering, selection
from memory.context.items import Item, Size
from memory.context.working import Assignment
from memory.scope import Scope


@dataclass(frozen=True)
class Context:
    text: str
    instructions: str
    information: str
    items: list[Item]
    tokens: int
    over_budget: bool
    left_out: int


def build(scope: Scope, assignment: Assignment, budget: Size) -> Context:
    pool, total = loading.load(scope, assignment, budget)
    items = rendering.in_order(selection.select(pool, budget))
    instructions, information = rendering.render(items)
    text = rendering.joined(instructions, information)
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
