"""Passages as ranking sees them: one array, with a field for each thing that it needs to know."""

from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory import item_types

# In PostgreSQL's own binary forms.
PACKED = np.dtype(
    [
        ("id", ">i8"),
        ("item_id", "V16"),
        # A message's turn in the low `TURN_BITS`, under its session's hash. Anything else has 0.
        ("place", ">i8"),
        # Microseconds since `EPOCH`.
        ("at", ">i8"),
        # How many different words it has.
        ("length", ">i4"),
        # A bit for each of the query's terms that it has, and the four bits below.
        ("terms", ">i4"),
        ("embedded", "?"),
        # The place of its type in `TYPES`.
        ("type", "u1"),
    ]
)
# Set if the query names the passage's speaker, or a word of its path.
NAMED_BIT = 30
# Set if it has an end, and held at the time that the query names.
HELD_THEN_BIT = 29
MARKED_BIT, TRUSTED_BIT = 28, 27
TURN_BITS = 24
EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
# A passage's type goes by its place here.
TYPES = list(item_types.SEARCHED)

Rows = NDArray[Any]
# The fields `id` and `cosine`.
Similarities = NDArray[Any]
Numbers = NDArray[Any]


def merged(*parts: NDArray[Any]) -> NDArray[Any]:
    """Return each passage once, in order of id."""
    # As bytes, which numpy copies many times faster than fields.
    layout = parts[0].dtype
    joined = np.concatenate([part.view(f"V{layout.itemsize}") for part in parts])
    return joined[np.unique(joined.view(layout)["id"], return_index=True)[1]].view(layout)


def has_terms(bits: Numbers, count: int) -> Numbers:
    """A row of ones and zeros for each passage, with a column for each term."""
    return (bits[:, None] >> np.arange(count)) & 1


def places_of(wanted: Numbers, among: Numbers) -> tuple[Numbers, Numbers]:
    """Where each wanted value stands in a sorted array, and whether it is there at all."""
    if not len(among):
        return np.zeros(len(wanted), int), np.zeros(len(wanted), bool)
    places = np.minimum(np.searchsorted(among, wanted), len(among) - 1)
    return places, among[places] == wanted
