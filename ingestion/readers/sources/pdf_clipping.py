"""The part of a PDF page that drawing is confined to."""

from math import inf
from typing import NamedTuple

from pdfminer.utils import Point, get_bound


class Clip(NamedTuple):
    """The box around a clipping path, measured from the foot of the page as pdfminer does."""

    left: float = -inf
    bottom: float = -inf
    right: float = inf
    top: float = inf
    # The path may not fill its box.
    is_shaped: bool = False

    def within(self, corners: list[Point]) -> "Clip":
        left, bottom, right, top = get_bound(corners)
        is_shaped = any(len({round(one[axis], 1) for one in corners}) > 2 for axis in (0, 1))
        return Clip(
            max(left, self.left),
            max(bottom, self.bottom),
            min(right, self.right),
            min(top, self.top),
            is_shaped or self.is_shaped,
        )

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top
