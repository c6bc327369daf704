"""What an agent reads when it starts."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from memory.context import loading, overlapping, rendering, selection
from memory.context.items import Assignment, Item, Notice, Size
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
    notices: Sequence[Notice] = ()
    # The notes that it lacks because it has another that says the same.
    repeats: Collection[str] = ()
    # How many of the lessons that a person approved didn't fit.
    lessons_left_out: int = 0
    # The receipt that giving it to an agent left.
    receipt: UUID | None = None


def build(scope: Scope, assignment: Assignment, budget: Size) -> Context:
    pool, total, approved_lessons, may_overlap = loading.load(scope, assignment, budget)
    if may_overlap:
        pool = overlapping.arranged(scope, assignment, pool)
    items = selection.select(pool, budget)
    given = {item.id for item in items}
    repeats = {id_ for id_, stand_in in pool.repeats.items() if stand_in.id in given}
    # Earlier messages and outdated values are extras, which nobody is told that they lack.
    counted = sum(item.type != "message" and not item.has_ended for item in items) + len(repeats)
    return replace(
        rendered(items, budget, left_out=max(0, total - counted)),
        repeats=repeats,
        lessons_left_out=len({*approved_lessons} - given - repeats),
    )


def rendered(
    chosen: Iterable[Item], budget: Size, *, left_out: int, notices: Sequence[Notice] = ()
) -> Context:
    items = rendering.in_order(chosen)
    instructions, information = rendering.render(items)
    information = rendering.joined(rendering.changes(notices), information)
    text = rendering.joined(instructions, information)
    size = Size.of(text)
    return Context(
        text=text,
        instructions=instructions,
        information=information,
        items=items,
        tokens=int(size.tokens),
        over_budget=not size.within(budget),
        left_out=left_out,
        notices=notices,
    )
