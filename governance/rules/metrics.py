"""Checks the figures that come with an action or an outcome."""

import math
from typing import Any

from governance.errors import Invalid
from governance.lib import validation
from memory.figures import plain_name

MOST = 20
NAME_LENGTH = 60
LARGEST = 1e15


def cleaned(value: Any, field: str) -> dict[str, float]:
    """Names with numbers. A null says that there is no figure, and is left out."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise Invalid('Metrics are names with numbers, such as {"orders": 120}.', field=field)
    if len(value) > MOST:
        raise Invalid(f"The limit is {MOST} metrics.", field=field, code="too_many")
    metrics: dict[str, float] = {}
    for given, figure in value.items():
        if not given.strip() or len(given) > NAME_LENGTH:
            raise Invalid(f"A metric's name has from 1 to {NAME_LENGTH} characters.", field=field)
        name = " ".join(validation.words(given, field, NAME_LENGTH, required=True).split())
        if plain_name(name) in map(plain_name, metrics):
            raise Invalid(f"“{name}” is given twice.", field=field)
        if figure is not None:
            metrics[name] = _number(name, figure, field)
    return metrics


def named_as(metrics: dict[str, float], earlier: dict[str, float]) -> dict[str, float]:
    """So that "Late parcels" is compared with "late_parcels"."""
    known = {plain_name(name): name for name in earlier}
    return {known.get(plain_name(name), name): figure for name, figure in metrics.items()}


def _number(name: str, figure: Any, field: str) -> float:
    if isinstance(figure, bool) or not isinstance(figure, int | float):
        raise Invalid(
            f"“{name}” must be a number, with no unit or quotes. Put any unit in its name.",
            field=field,
        )
    if abs(figure) > LARGEST or math.isnan(figure):
        raise Invalid(f"“{name}” must be a number between -10¹⁵ and 10¹⁵.", field=field)
    return figure
