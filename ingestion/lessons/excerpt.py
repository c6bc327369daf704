"""The draft when there is no model: the feedback's own corrective sentences."""

import re
from collections.abc import Sequence

from memory.text.hidden import without_hidden
from memory.text.sentences import sentences

# Only what is surely a courtesy is dropped, so feedback in any other language stays whole.
_COURTESY = re.compile(
    r"""(?:(?:
        hi|hello|hey|dear|thanks|thank\ you|many|cheers|best|kind|regards|sorry|ok|okay
        |good|great|nice|fine|lovely|well\ done|looks?|really|very|so|much|a\ lot|overall|otherwise
        |job|work|start|effort|draft|first|morning|afternoon|there|team|all|again
        |for|the|this|that|is|was|quick|fast|reply|help|your
    )\b[\s,.!:;-]*)+""",
    re.IGNORECASE | re.VERBOSE,
)
_CORRECTIVE = re.compile(
    r"\b(?:always|never|please|should|shouldn.t|must|need|needs|don.t|do not|instead|next time"
    r"|avoid|stop|make sure|use|wrong|too)\b",
    re.IGNORECASE,
)


def corrective_sentences(texts: Sequence[str], most: int) -> str:
    """Whole sentences in their order. If they don't all fit, those that ask for something win."""
    said = [
        sentence
        for sentence in dict.fromkeys(part for text in texts for part in sentences(text))
        if without_hidden(sentence).strip()
    ]
    wanted = [part for part in said if len(part) > 80 or not _COURTESY.fullmatch(part)] or said
    by_weight = sorted(wanted, key=lambda part: not _CORRECTIVE.search(part))
    if len(by_weight[0]) > most:
        start = by_weight[0][: most - 1]
        return (start.rpartition(" ")[0] or start) + "…"
    chosen: list[str] = []
    for sentence in by_weight:
        if len(" ".join([*chosen, sentence])) <= most:
            chosen.append(sentence)
    return " ".join(sentence for sentence in wanted if sentence in chosen)
