"""What an embedder makes of a text."""

from collections.abc import Sequence
from typing import NamedTuple


class Meaning(NamedTuple):
    # Of unit length.
    vector: list[float]
    # A bit for each dimension of each token's own vector, in whole 64-bit words a token. An
    # endpoint gives none.
    signs: bytes = b""
    # For a query, the word that each of those tokens is a piece of.
    words: Sequence[str] = ()
