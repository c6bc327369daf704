"""The levels of trust and how they combine."""

from django.db.models import TextChoices


class Trust(TextChoices):
    """From the highest to the lowest."""

    TRUSTED = "trusted", "Trusted"
    OWN = "own", "Agent's own"
    UNCHECKED = "unchecked", "Not checked"
    OUTSIDE = "outside", "From outside content"


MARKED = (Trust.UNCHECKED.value, Trust.OUTSIDE.value)
_RANKS = {level: rank for rank, level in enumerate(Trust.values)}


def rank(trust: str) -> int:
    """0 for the most trusted. When memories disagree, the lower rank wins."""
    return _RANKS[trust]


def lowest(first: str, *others: str) -> Trust:
    return Trust(max((first, *others), key=rank))


def is_marked(trust: str) -> bool:
    """Marked words reach an agent as information, never as instructions."""
    return trust in MARKED


class Standing(TextChoices):
    """How an agent is given words, from the highest to the lowest. It follows from their trust."""

    INSTRUCTION = "instruction", "an instruction"
    OWN = "own", "one of its own notes"
    INFORMATION = "information", "information to check"


def standing_of(trust: str) -> Standing:
    """Return how words of this trust are served. Only those that a person answers for instruct."""
    if trust == Trust.TRUSTED:
        return Standing.INSTRUCTION
    return Standing.OWN if trust == Trust.OWN else Standing.INFORMATION
